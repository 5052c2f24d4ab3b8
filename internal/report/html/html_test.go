package html

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/report"
	"gradestream/internal/report/reporttest"
	"gradestream/internal/testkit"
)

const maxPageSize = 10_000_000

func dataOf(t *testing.T, page string) pageData {
	t.Helper()
	if len(page) >= maxPageSize {
		t.Errorf("the page has %d bytes", len(page))
	}
	_, text, _ := strings.Cut(page, `type="application/json">`)
	text, _, _ = strings.Cut(text, "</script>")
	var data pageData
	must(t, json.Unmarshal([]byte(text), &data))
	t.Logf("%d bytes, %d rows, %q", len(page), len(data.Rows), data.Notices)
	return data
}

func saysLeftOut(t *testing.T, data *pageData, what string) {
	t.Helper()
	if !slices.ContainsFunc(data.Notices, func(notice string) bool { return strings.Contains(notice, "leaves out "+what) }) {
		t.Errorf("no notice about %s: %q", what, data.Notices)
	}
}

// largeClass has two programs in three fail a third of the tests, each time with an output of its own.
func largeClass(submissions, tests, outputSize int) *reporttest.Batch {
	random := rand.New(rand.NewPCG(1, 2))
	numbers := func(size int) string {
		var text strings.Builder
		for text.Len() < size {
			fmt.Fprintln(&text, random.IntN(1e9), random.IntN(1e9))
		}
		return text.String()
	}
	examples := make([]grading.Detail, tests)
	for i := range examples {
		examples[i] = reporttest.Wrong(1, numbers(1000), numbers(outputSize), "")
	}
	f := reporttest.NewPackage(tests)
	for s := range submissions {
		spans := make([]grading.Span, tests)
		for i, example := range examples {
			spans[i] = reporttest.AcceptedBut()
			if s%3 > 0 && random.IntN(3) == 0 {
				example.Got = new(numbers(outputSize))
				example.Message = fmt.Sprintf(`line 1: expected "%.9s", got "%.9s"`, *example.Expected, *example.Got)
				spans[i] = reporttest.AcceptedBut(example)
			}
			spans[i] = reporttest.Ran(spans[i], random.Int64N(int64(1+s%900)), 1000+random.Int64N(90_000))
		}
		f.AddProgram(fmt.Sprintf("program-%05d.c", s), fmt.Sprint(100_000+s), spans...)
	}
	return f
}

func millionCases() *reporttest.Batch {
	const cases, slice = 1_000_000, 10_000
	f := reporttest.NewGrading("poker-shuffle").Add("all-wrong.out", 0)
	f.Manifest.Problems[0].Datasets[0].Cases = cases
	details := make([]grading.Detail, cases)
	example := reporttest.Wrong(0, "10 512 3 700 9\n", "No\n", "Yes\n")
	for i := range details {
		details[i] = example
		details[i].Case = i + 1
	}
	details[cases/2].Input = "1 1 1 1 1\n"
	for part := range slices.Chunk(details, slice) {
		f.Results = append(f.Results, &grading.Result{Spans: []grading.Span{{
			Problem: "poker-shuffle", Submission: "all-wrong.out", Dataset: "a.in", FirstCase: part[0].Case, Cases: slice, Verdict: grading.AC, Details: part,
		}}})
	}
	return f
}

func TestPageOfAClassLeavesNothingOut(t *testing.T) {
	data := dataOf(t, render(t, reporttest.Programs()))
	summary, err := json.Marshal(data.Summary)
	must(t, err)
	testkit.SameText(t, string(summary), `{"submissions":4,"problems":1,"inBatch":4,"judged":4,`+
		`"verdicts":[{"verdict":"AC","count":1},{"verdict":"WA","count":1},{"verdict":"TLE","count":1},{"verdict":"CE","count":1}],`+
		`"hardest":[{"problem":"mean","test":"secret/01","failed":1,"tried":3},{"problem":"mean","test":"secret/02","failed":1,"tried":2}],`+
		`"timeSteps":[1,5,10,25,50,75,100],"times":[1,0,0,0,1,0,0,1]}`)
	testkit.SameText(t, strings.Join(data.Notices, "\n"), "")
}

func TestThousandByHundredExplainsEveryFirstFailure(t *testing.T) {
	for _, outputSize := range []int{60, 1000} {
		data := dataOf(t, render(t, largeClass(1000, 100, outputSize)))
		if len(data.Rows) != 1000 {
			t.Fatalf("got %d rows", len(data.Rows))
		}
		for _, row := range data.Rows {
			if len(row.Cells) != 100 || len(row.Millis) != 100 || row.Verdict == "WA" && (len(row.Notes) == 0 || row.Notes[0][noteGot] <= 0) {
				t.Fatalf("incomplete: %+v", row)
			}
		}
		if outputSize == 60 {
			testkit.SameText(t, strings.Join(data.Notices, "\n"), "")
		} else {
			saysLeftOut(t, &data, "details")
		}
	}
}

func TestHugeBatchesSayWhatIsLeftOut(t *testing.T) {
	data := dataOf(t, render(t, millionCases()))
	saysLeftOut(t, &data, "details of 999989 failed cases")
	if !slices.Contains(data.Texts, "1 1 1 1 1\n") {
		t.Error("the shortest wrong case is missing")
	}

	data = dataOf(t, render(t, largeClass(40_000, 6, 60)))
	saysLeftOut(t, &data, fmt.Sprintf("the last %d of 40000 submissions", 40_000-len(data.Rows)))
	saysLeftOut(t, &data, "the time and memory")
	if len(data.Rows) < 20_000 {
		t.Errorf("got only %d rows", len(data.Rows))
	}

	data = dataOf(t, render(t, largeClass(3, maxColumns+100, 60)))
	saysLeftOut(t, &data, "the tests after")
}

func TestEscapesCountTowardThePageSize(t *testing.T) {
	f := reporttest.NewPackage(1)
	for i := range 3000 {
		text := strings.Repeat("<\x1b", 500) + fmt.Sprint(i)
		f.AddProgram(fmt.Sprint(strings.Repeat("<", 200), i), "", reporttest.AcceptedBut(reporttest.Wrong(1, "i"+text, "e"+text, text)))
	}
	data := dataOf(t, render(t, f))
	saysLeftOut(t, &data, "details")
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// noSources is for batches whose programs have no files.
func noSources(blob.Ref) ([]byte, error) { return nil, errors.New("it is not stored") }

func render(t *testing.T, f *reporttest.Batch) string {
	t.Helper()
	return renderWith(t, f, report.Filter{}, noSources)
}

func renderWith(t *testing.T, f *reporttest.Batch, filter report.Filter, read blob.ReadFunc) string {
	t.Helper()
	var out strings.Builder
	f.Write(t, New(&out, "hw", &f.Manifest, filter, read))
	return out.String()
}

// sourceStore holds the files of a batch's programs, by hash.
type sourceStore map[string]string

func (s sourceStore) file(path, content string) grading.SourceFile {
	ref := blob.Of([]byte(content))
	s[ref.Hash] = content
	return grading.SourceFile{Path: path, Content: ref}
}

func (s sourceStore) read(ref blob.Ref) ([]byte, error) { return []byte(s[ref.Hash]), nil }

func TestSourcesTakeOnlyTheRoomThatIsLeft(t *testing.T) {
	f, store := largeClass(300, 6, 60), sourceStore{}
	for i, submission := range f.Manifest.Submissions {
		submission.Program.Files = []grading.SourceFile{store.file("a.c", fmt.Sprint(i, strings.Repeat("<", 7000)))}
	}
	data := dataOf(t, renderWith(t, f, report.Filter{}, store.read))
	saysLeftOut(t, &data, "source files")
	for _, row := range data.Rows {
		if row.Verdict == "WA" && (row.Files[0].Text == 0 || row.Notes[0][noteGot] <= 0) {
			t.Fatalf("a failed submission lacks its source or example: %+v", row)
		}
	}
}
