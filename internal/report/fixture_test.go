package report

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"gradestream/internal/grading"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name+".golden")
	if *update {
		must(t, os.WriteFile(path, []byte(got), 0o600))
	}
	want, err := os.ReadFile(path)
	must(t, err)
	equal(t, got, string(want))
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// fixture is a batch with its results.
type fixture struct {
	manifest grading.Manifest
	results  []*grading.Result
}

func (f *fixture) render(t *testing.T, opts Options) string {
	t.Helper()
	var out bytes.Buffer
	w := New(&out, "hw", &f.manifest, opts)
	for _, result := range f.results {
		must(t, w.Write(result))
	}
	must(t, w.Close())
	return out.String()
}

// newGrading has problems of six cases each.
func newGrading(problems ...string) *fixture {
	f := &fixture{manifest: grading.Manifest{Kind: grading.Grade}}
	for _, name := range problems {
		f.manifest.Problems = append(f.manifest.Problems, grading.Problem{Name: name, Datasets: []grading.Dataset{{Name: "a.in", Cases: 6}}})
	}
	return f
}

// add gives a submission a result for each span. The spans share the six cases evenly.
func (f *fixture) add(name string, problem int, spans ...grading.Span) *fixture {
	f.manifest.Submissions = append(f.manifest.Submissions, grading.Submission{Name: name, Problem: problem})
	for i, span := range spans {
		span.Submission, span.Problem = name, f.manifest.Problems[problem].Name
		if span.Verdict != grading.Ungraded {
			span.Dataset, span.Cases, span.FirstCase = "a.in", 6/len(spans), 1+i*6/len(spans)
		}
		f.results = append(f.results, &grading.Result{Batch: "hw", Task: len(f.results), Spans: []grading.Span{span}})
	}
	return f
}

func all(verdict grading.Verdict, message string) grading.Span {
	return grading.Span{Verdict: verdict, Message: message}
}

func acceptedBut(details ...grading.Detail) grading.Span {
	return grading.Span{Verdict: grading.AC, Details: details}
}

func wrong(number int, input, expected, got string) grading.Detail {
	return grading.Detail{Case: number, Verdict: grading.WA, Input: input, Expected: &expected, Got: &got, Message: "the line differs"}
}

func class() *fixture {
	compiler := all(grading.CE, "main.c: In function 'main':\nmain.c:3:5: error: expected ';'\n    3 |   return 0\n")
	missing := all(grading.WA, "no answer file a.out")
	return newGrading("poker-shuffle").
		add("ana.out", 0, acceptedBut(), acceptedBut()).
		add("José O'Neil", 0,
			acceptedBut(wrong(2, "10 512 3 700 9\n", "Case 2: No\n", "Case 2: Yes\n")),
			acceptedBut(wrong(5, "1 1\n1 1 2\n", "Case 5: No\n", ""))).
		add("王小明", 0, compiler, compiler).
		add("=1+1", 0, missing, missing).
		add("essay", 0, all(grading.Ungraded, "nothing to grade: essay.pdf is not source code")).
		add("late", 0, acceptedBut(wrong(1, "1 1 1 1 1\n", "Case 1: Yes\n", "case 1: yes\n")), all(grading.Pending, "")).
		add("unlucky", 0, all(grading.TLE, ""), all(grading.JE, "the task failed 5 times"), all(grading.Pending, "")).
		add("novel", 0, all("NEW", "a verdict of a newer release"))
}

// newPackage has one problem, whose datasets are tests.
func newPackage(tests int) *fixture {
	problem := grading.Problem{Name: "mean", Limits: grading.Limits{Time: time.Second, Memory: 256 << 20}}
	for i := range tests {
		problem.Datasets = append(problem.Datasets, grading.Dataset{Name: fmt.Sprintf("secret/%02d", i+1), Cases: 1, Test: &grading.Test{}})
	}
	return &fixture{manifest: grading.Manifest{Kind: grading.Grade, Problems: []grading.Problem{problem}}}
}

// addProgram gives a C program one result, with a span for each test.
func (f *fixture) addProgram(name, id string, spans ...grading.Span) *fixture {
	problem := &f.manifest.Problems[0]
	f.manifest.Submissions = append(f.manifest.Submissions, grading.Submission{Name: name, ID: id, Program: &grading.Program{Language: "c"}})
	for i := range spans {
		span := &spans[i]
		span.Submission, span.Problem, span.Dataset, span.FirstCase, span.Cases = name, problem.Name, problem.Datasets[i].Name, 1, 1
		span.Language, span.Toolchain = "c", "gcc 12.2.0"
	}
	f.results = append(f.results, &grading.Result{Batch: "hw", Task: len(f.results), Spans: spans})
	return f
}

func ran(span grading.Span, millis, kib int64) grading.Span {
	span.Usage = &grading.Usage{CPUMillis: millis, MemoryKiB: kib, TimeLimitMillis: 1000, MemoryLimitKiB: 256 << 10}
	return span
}

func programs() *fixture {
	right, skipped := acceptedBut(), all(grading.Skipped, "not run after a failure")
	off := wrong(1, "2\n1 2\n", "1.5\n", "1\n")
	off.Message = `line 1: expected "1.5", got "1"`
	refused := all(grading.CE, "a.c:1:9: error: expected ‘;’")
	explained := refused
	explained.Details = []grading.Detail{{Case: 1, Verdict: grading.CE, Message: "a.c: In function ‘main’:\n" + refused.Message}}
	return newPackage(3).
		addProgram("right.c", "4711", ran(right, 0, 1400), ran(right, 12, 9000), ran(right, 340, 2000)).
		addProgram("rounds.c", "00123", ran(right, 0, 1400), ran(acceptedBut(off), 0, 1400), ran(right, 0, 1400)).
		addProgram("slow.c", "12345678901234567890", ran(all(grading.TLE, "the program used more than its 1s of CPU time"), 1004, 1400), skipped, skipped).
		addProgram("202600000000000017", "", explained, refused, refused)
}

func solving() *fixture {
	span := grading.Span{Problem: "rolling-table", Dataset: "a.in", FirstCase: 1, Cases: 3, Verdict: grading.OK}
	pending := span
	pending.FirstCase, pending.Verdict = 4, grading.Pending
	span.Details = []grading.Detail{{Case: 2, Verdict: grading.Invalid, Message: "n = 11 is above 10"}}
	return &fixture{
		manifest: grading.Manifest{Kind: grading.Solve},
		results: []*grading.Result{
			{Batch: "hw", Spans: []grading.Span{span}, Output: "=<\n\",\n\x1b\n", OutputLines: []int{2, 0, 1}},
			{Batch: "hw", Task: 1, Spans: []grading.Span{pending}},
		},
	}
}
