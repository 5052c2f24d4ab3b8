package judge_test

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/judge"
	"gradestream/internal/plan"
	"gradestream/internal/problem/builtin"
	"gradestream/internal/solver"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func files(name, content string) []intake.File {
	return []intake.File{{Path: name, Origin: name, Open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(content)), nil }}}
}

func newSpool(t *testing.T) *blob.Spool {
	t.Helper()
	spool, err := blob.NewSpool()
	must(t, err)
	t.Cleanup(spool.Close)
	return spool
}

func planGrading(t *testing.T, dataset string, handIn []intake.File) judge.Request {
	t.Helper()
	spool := newSpool(t)
	poker, _ := solver.Find("poker-shuffle")
	loaded, err := builtin.ForGrading(poker, files("a.in", dataset), false, spool)
	must(t, err)
	planned := plan.New(spool, nil, loaded)
	must(t, planned.Add(&intake.HandIn{Name: "ana", Files: handIn}, 0))
	return judge.Request{Batch: "id", Manifest: &planned.Manifest, Blobs: spool}
}

func judgeAll(t *testing.T, task judge.Request) []grading.Record {
	t.Helper()
	var records []grading.Record
	j := judge.New(nil)
	for task.Index = range task.Manifest.Tasks {
		result, err := j.Judge(t.Context(), task)
		must(t, err)
		must(t, result.Validate())
		if !task.Manifest.Covers(task.Index, result.Spans) {
			t.Fatalf("the result of task %d does not cover it", task.Index)
		}
		records = slices.AppendSeq(records, result.Records())
	}
	return records
}

const deal = "1 1 1 2 2\n"

func TestSolveSkipsInvalidCasesButCountsThem(t *testing.T) {
	spool := newSpool(t)
	poker, _ := solver.Find("poker-shuffle")
	loaded, err := builtin.ForSolving(poker, files("a.in", "3\n"+deal+"1 3 1 2 2\n2 1 1 4 2\n"), spool)
	must(t, err)
	var got []string
	for _, r := range judgeAll(t, judge.Request{Manifest: plan.Solve(loaded), Blobs: spool}) {
		got = append(got, fmt.Sprintf("%s %s%s", r.Verdict, r.Output, r.Message))
	}
	if want := []string{"OK Case 1: Yes\n", "INVALID line 3: A = 3 is out of bounds (1 to 2^1)", "OK Case 3: No\n"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestVerdictsDoNotDependOnTheCut(t *testing.T) {
	const cases = 15_000
	dataset := fmt.Sprintln(cases) + strings.Repeat(deal, cases)
	cut := planGrading(t, dataset, nil).Manifest.Problems[0].Datasets[0].Slices
	if len(cut) < 3 {
		t.Fatalf("the dataset makes only %d slices", len(cut))
	}
	var right []string
	for i := range cases {
		right = append(right, fmt.Sprintf("Case %d: Yes\n", i+1))
	}
	run := func(verdict grading.Verdict, from, to int) map[int]grading.Verdict {
		verdicts := map[int]grading.Verdict{}
		for ; from <= to; from++ {
			verdicts[from] = verdict
		}
		return verdicts
	}
	for _, at := range []int{1, cut[1].FirstCase - 1, cut[1].FirstCase, cut[2].FirstCase + 1, cases - 1} {
		before, line, after := strings.Join(right[:at-1], ""), right[at-1], strings.Join(right[at:], "")
		spaced := before + " " + line + after
		spacedAndSurplus := run(grading.WA, at, at)
		spacedAndSurplus[cases] = grading.WA
		for name, test := range map[string]struct {
			answer string
			want   map[int]grading.Verdict
		}{
			"saved otherwise":    {"\ufeff" + before + strings.ReplaceAll(line+after, "\n", " \r\n") + "\r\n", nil},
			"wrong":              {before + "No\n" + after, run(grading.WA, at, at)},
			"line left out":      {before + after, run(grading.WA, at, cases)},
			"ends early":         {before, run(grading.WA, at, cases)},
			"indented":           {spaced, run(grading.PE, at, at)},
			"empty line":         {before + "\n" + line + after, run(grading.PE, at, cases)},
			"indented, too long": {spaced + "more\n", spacedAndSurplus},
		} {
			got := map[int]grading.Verdict{}
			records := judgeAll(t, planGrading(t, dataset, files("a.out", test.answer)))
			for _, record := range records {
				if record.Verdict != grading.AC {
					got[record.Case] = record.Verdict
				}
			}
			if len(records) != cases || !maps.Equal(got, test.want) {
				t.Errorf("%s at case %d (%s there): %d of %d are not AC, want %d", name, at, got[at], len(got), len(records), len(test.want))
			}
		}
	}
}

func TestWrongCaseShowsInputExpectedAndGot(t *testing.T) {
	r := judgeAll(t, planGrading(t, "2\n"+deal+"+2 01 1 4 2\n", files("a.out", "Case 1: Yes\n\xff\n")))[1]
	if r.Verdict != grading.WA || r.Input != "2 1 1 4 2\n" || *r.Expected != "Case 2: No\n" || *r.Got != `\xff`+"\n" {
		t.Errorf("got %+v", r)
	}
}

func TestHandInsThatAreNotCompared(t *testing.T) {
	for want, handIn := range map[grading.Verdict][]intake.File{
		grading.OLE:      files("a.out", strings.Repeat("x", 8<<20+1)),
		grading.Ungraded: files("essay.pdf", "%PDF"),
	} {
		if got := judgeAll(t, planGrading(t, "1\n"+deal, handIn)); len(got) != 1 || got[0].Verdict != want || got[0].Message == "" {
			t.Errorf("got %+v, want one %s with a message", got, want)
		}
	}
}

func TestLostBlobIsAnErrorNotAVerdict(t *testing.T) {
	task := planGrading(t, "1\n"+deal, files("a.out", "Case 1: No\n"))
	task.Manifest.Submissions[0].Answers[0].Pieces[0] = blob.Of([]byte("never stored"))
	if result, err := judge.New(nil).Judge(t.Context(), task); err == nil {
		t.Errorf("got %+v", result)
	}
}
