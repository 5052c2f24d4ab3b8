// Package reporttest builds batches with their results, for the tests of reports.
package reporttest

import (
	"fmt"
	"testing"
	"time"

	"gradestream/internal/grading"
)

// Batch is a batch with its results.
type Batch struct {
	Manifest grading.Manifest
	Results  []*grading.Result
}

// NewGrading has problems of six cases each.
func NewGrading(problems ...string) *Batch {
	f := &Batch{Manifest: grading.Manifest{Kind: grading.Grade}}
	for _, name := range problems {
		f.Manifest.Problems = append(f.Manifest.Problems, grading.Problem{Name: name, Datasets: []grading.Dataset{{Name: "a.in", Cases: 6}}})
	}
	return f
}

// Add gives a submission a result for each span. The spans share the six cases evenly.
func (f *Batch) Add(name string, problem int, spans ...grading.Span) *Batch {
	f.Manifest.Submissions = append(f.Manifest.Submissions, grading.Submission{Name: name, Problem: problem})
	for i, span := range spans {
		span.Submission, span.Problem = name, f.Manifest.Problems[problem].Name
		if span.Verdict != grading.Ungraded {
			span.Dataset, span.Cases, span.FirstCase = "a.in", 6/len(spans), 1+i*6/len(spans)
		}
		f.Results = append(f.Results, &grading.Result{Batch: "hw", Task: len(f.Results), Spans: []grading.Span{span}})
	}
	return f
}

// All is a span whose cases share a verdict.
func All(verdict grading.Verdict, message string) grading.Span {
	return grading.Span{Verdict: verdict, Message: message}
}

// AcceptedBut is an accepted span with exceptions.
func AcceptedBut(details ...grading.Detail) grading.Span {
	return grading.Span{Verdict: grading.AC, Details: details}
}

// Wrong is a wrong case with its example.
func Wrong(number int, input, expected, got string) grading.Detail {
	return grading.Detail{Case: number, Verdict: grading.WA, Input: input, Expected: &expected, Got: &got, Message: "the line differs"}
}

// Class is a grading of answer files, with every kind of row.
func Class() *Batch {
	compiler := All(grading.CE, "main.c: In function 'main':\nmain.c:3:5: error: expected ';'\n    3 |   return 0\n")
	missing := All(grading.WA, "no answer file a.out")
	return NewGrading("poker-shuffle").
		Add("ana.out", 0, AcceptedBut(), AcceptedBut()).
		Add("José O'Neil", 0,
			AcceptedBut(Wrong(2, "10 512 3 700 9\n", "Case 2: No\n", "Case 2: Yes\n")),
			AcceptedBut(Wrong(5, "1 1\n1 1 2\n", "Case 5: No\n", ""))).
		Add("王小明", 0, compiler, compiler).
		Add("=1+1", 0, missing, missing).
		Add("essay", 0, All(grading.Ungraded, "nothing to grade: essay.pdf is not source code")).
		Add("late", 0, AcceptedBut(Wrong(1, "1 1 1 1 1\n", "Case 1: Yes\n", "case 1: yes\n")), All(grading.Pending, "")).
		Add("unlucky", 0, All(grading.TLE, ""), All(grading.JE, "the task failed 5 times"), All(grading.Pending, "")).
		Add("novel", 0, All("NEW", "a verdict of a newer release"))
}

// NewPackage has one problem, whose datasets are tests.
func NewPackage(tests int) *Batch {
	problem := grading.Problem{Name: "mean", Limits: grading.Limits{Time: time.Second, Memory: 256 << 20}}
	for i := range tests {
		problem.Datasets = append(problem.Datasets, grading.Dataset{Name: fmt.Sprintf("secret/%02d", i+1), Cases: 1, Test: &grading.Test{}})
	}
	return &Batch{Manifest: grading.Manifest{Kind: grading.Grade, Problems: []grading.Problem{problem}}}
}

// AddProgram gives a C program one result, with a span for each test.
func (f *Batch) AddProgram(name, id string, spans ...grading.Span) *Batch {
	problem := &f.Manifest.Problems[0]
	f.Manifest.Submissions = append(f.Manifest.Submissions, grading.Submission{Kind: grading.ProgramPart, Name: name, ID: id, Program: &grading.Program{Language: "c"}})
	for i := range spans {
		span := &spans[i]
		span.Submission, span.Problem, span.Dataset, span.FirstCase, span.Cases = name, problem.Name, problem.Datasets[i].Name, 1, 1
		span.Language, span.Toolchain = "c", "gcc 12.2.0"
	}
	f.Results = append(f.Results, &grading.Result{Batch: "hw", Task: len(f.Results), Spans: spans})
	return f
}

// Ran adds what a run took to a span.
func Ran(span grading.Span, millis, kib int64) grading.Span {
	span.Usage = &grading.Usage{CPUMillis: millis, MemoryKiB: kib, TimeLimitMillis: 1000, MemoryLimitKiB: 256 << 10}
	return span
}

// Programs is a grading of programs on a package.
func Programs() *Batch {
	right, skipped := AcceptedBut(), All(grading.Skipped, "not run after a failure")
	off := Wrong(1, "2\n1 2\n", "1.5\n", "1\n")
	off.Message = `line 1: expected "1.5", got "1"`
	refused := All(grading.CE, "a.c:1:9: error: expected ‘;’")
	explained := refused
	explained.Details = []grading.Detail{{Case: 1, Verdict: grading.CE, Message: "a.c: In function ‘main’:\n" + refused.Message}}
	return NewPackage(3).
		AddProgram("right.c", "4711", Ran(right, 0, 1400), Ran(right, 12, 9000), Ran(right, 340, 2000)).
		AddProgram("rounds.c", "00123", Ran(right, 0, 1400), Ran(AcceptedBut(off), 0, 1400), Ran(right, 0, 1400)).
		AddProgram("slow.c", "12345678901234567890", Ran(All(grading.TLE, "the program used more than its 1s of CPU time"), 1004, 1400), skipped, skipped).
		AddProgram("202600000000000017", "", explained, refused, refused)
}

// Solving is an unfinished batch that solves.
func Solving() *Batch {
	span := grading.Span{Problem: "rolling-table", Dataset: "a.in", FirstCase: 1, Cases: 3, Verdict: grading.OK}
	pending := span
	pending.FirstCase, pending.Verdict = 4, grading.Pending
	span.Details = []grading.Detail{{Case: 2, Verdict: grading.Invalid, Message: "n = 11 is above 10"}}
	return &Batch{
		Manifest: grading.Manifest{Kind: grading.Solve},
		Results: []*grading.Result{
			{Batch: "hw", Spans: []grading.Span{span}, Output: "=<\n\",\n\x1b\n", OutputLines: []int{2, 0, 1}},
			{Batch: "hw", Task: 1, Spans: []grading.Span{pending}},
		},
	}
}

// Writer is the report under test.
type Writer interface {
	Write(*grading.Result) error
	Close() error
}

// Write gives a report all results, and closes it.
func (f *Batch) Write(t *testing.T, w Writer) {
	t.Helper()
	for _, result := range f.Results {
		if err := w.Write(result); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
}
