package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"gradestream/internal/grading"
	"gradestream/internal/report/reporttest"
)

var formats = []Format{Text, JSONL, CSV}

func TestGolden(t *testing.T) {
	for _, format := range formats {
		golden(t, "grade."+string(format), render(t, reporttest.Class(), Options{Format: format}))
		golden(t, "stream."+string(format), streamed(t, Options{Format: format}))
	}
	golden(t, "solve.csv", render(t, reporttest.Solving(), Options{Format: CSV}))
	golden(t, "solve.jsonl", render(t, reporttest.Solving(), Options{Format: JSONL}))

	var details string
	for _, name := range []string{"ana.out", "José O'Neil", "王小明", "essay", "unlucky", "nobody"} {
		details += "--- " + name + "\n" + render(t, reporttest.Class(), Options{Format: Text, Filter: Filter{Submission: name}})
	}
	golden(t, "submission.text", details)

	contest := reporttest.NewGrading("sum", "迷路").Add("ana", 0, reporttest.AcceptedBut()).Add("ana", 1, reporttest.All(grading.RTE, strings.Repeat("frame\n", 23)))
	golden(t, "problems.text", render(t, contest, Options{Format: Text}))
}

func TestProgramsGolden(t *testing.T) {
	f := reporttest.Programs()
	golden(t, "programs.text", render(t, f, Options{Format: Text}))
	golden(t, "programs.csv", render(t, f, Options{Format: CSV}))
	var details string
	for _, submission := range f.Manifest.Submissions {
		details += "--- " + submission.Name + "\n" + render(t, f, Options{Format: Text, Filter: Filter{Submission: submission.Name}})
	}
	golden(t, "program.text", details)
}

func TestLayoutIsExplainedByItsFirstCase(t *testing.T) {
	first, shifted := reporttest.Wrong(2, "a long input\n", "x\n", "\n"), reporttest.Wrong(3, "short\n", "y\n", "x\n")
	first.Verdict, shifted.Verdict = grading.PE, grading.PE
	if got := render(t, reporttest.NewGrading("sum").Add("ana", 0, reporttest.AcceptedBut(first, shifted)), Options{Format: Text}); !strings.Contains(got, "ana: PE on a.in case 2\n") {
		t.Error(got)
	}
}

func TestFailedRunIsToldOnce(t *testing.T) {
	crash := reporttest.All(grading.RTE, "the program exited with 1")
	crash.Details = []grading.Detail{{Case: 1, Verdict: grading.RTE, Message: crash.Message + "\nValueError"}}
	got := render(t, reporttest.NewGrading("sum").Add("ana", 0, crash), Options{Format: Text, Filter: Filter{Submission: "ana"}})
	equal(t, got, "RTE on a.in cases 1-6\n  the program exited with 1\n  ValueError\n\nana (sum): RTE, 0/6 passed\n")
}

func TestGradebookHasABOMOrIsASCII(t *testing.T) {
	compiler := reporttest.All(grading.CE, "error: ‘é’ undeclared…")
	for _, c := range []struct {
		name     string
		terminal bool
		start    string
		message  string
	}{
		{"ana", false, "submission,", `error: '\u00e9' undeclared...`},
		{"José", false, "\ufeffsubmission,", compiler.Message},
		{"José", true, "submission,", compiler.Message},
	} {
		got := render(t, reporttest.NewGrading("sum").Add(c.name, 0, compiler), Options{Format: CSV, Terminal: c.terminal})
		if !strings.HasPrefix(got, c.start) || !strings.Contains(got, c.message) {
			t.Errorf("%+v: %q", c, got)
		}
	}
}

func streamed(t *testing.T, opts Options) string {
	t.Helper()
	var out bytes.Buffer
	stream, cursor := NewStream(&out, opts), 0
	for _, result := range append(reporttest.Solving().Results, reporttest.Class().Results[2], reporttest.Class().Results[8]) {
		for record := range result.Records() {
			cursor++
			record.Cursor = fmt.Sprint("c", cursor)
			must(t, stream.Write(record))
		}
	}
	must(t, stream.Flush())
	return out.String()
}

func TestSolvedTextIsExactExceptOnATerminal(t *testing.T) {
	equal(t, render(t, reporttest.Solving(), Options{Format: Text}), "=<\n\",\n\x1b\n")
	equal(t, render(t, reporttest.Solving(), Options{Format: Text, Terminal: true}), "=<\n\",\n\\x1b\n")
}

func TestFilters(t *testing.T) {
	only := func(verdicts ...grading.Verdict) Filter { return Filter{Verdicts: verdicts} }
	const header = "submission,problem,verdict,passed,total,score,message,id,language,worst_cpu_ms,worst_memory_kib,points,max_points,late,main,notes\n"
	equal(t, render(t, reporttest.Class(), Options{Format: CSV, Filter: only(grading.TLE)}),
		"\ufeff"+header+"unlucky,poker-shuffle,JE,0,6,,a.in cases 3-4: the task failed 5 times,,,,,,6,,,\n")
	equal(t, render(t, reporttest.Class(), Options{Format: CSV, Filter: Filter{Submission: "ana.out"}}), header+"ana.out,poker-shuffle,AC,6,6,100,,,,,,6,6,,,\n")
	equal(t, render(t, reporttest.Class(), Options{Format: CSV, Filter: only(grading.MLE)}), "\ufeff"+header)
	equal(t, render(t, reporttest.Class(), Options{Format: Text, Filter: only(grading.MLE)}), noMatch+"\n")
	equal(t, render(t, reporttest.Solving(), Options{Format: Text, Filter: only(grading.Invalid)}), "")
	equal(t, render(t, reporttest.Solving(), Options{Format: Text, Filter: only(grading.OK)}), reporttest.Solving().Results[0].Output)

	both := Filter{Verdicts: []grading.Verdict{grading.WA}, Submission: "José O'Neil"}
	if got := render(t, reporttest.Class(), Options{Format: JSONL, Filter: both}); strings.Count(got, "\n") != 2 || strings.Count(got, `"WA"`) != 2 {
		t.Errorf("want the two wrong cases, got:\n%s", got)
	}
	if got := streamed(t, Options{Format: JSONL, Filter: both}); strings.Count(got, "\n") != 1 || !strings.Contains(got, `"cursor":"c8"`) {
		t.Errorf("want the one wrong case, got:\n%s", got)
	}
	if got := render(t, reporttest.Class(), Options{Format: Text, Filter: only(grading.WA)}); !strings.Contains(got, "3 of 8 submissions: 2 WA, 1 PENDING\n") {
		t.Errorf("want the submissions with a WA, got:\n%s", got)
	}
}

func TestRowAppearsWithItsLastResult(t *testing.T) {
	for _, format := range []Format{Text, CSV} {
		var out bytes.Buffer
		f := reporttest.Class()
		w := New(&out, "hw", &f.Manifest, Options{Format: format})
		for i, want := range []bool{false, true} {
			must(t, w.Write(f.Results[i]))
			if strings.Contains(out.String(), "ana.out") != want {
				t.Errorf("%s after result %d:\n%s", format, i, &out)
			}
		}
	}
}

func TestSubmissionCutShortIsPending(t *testing.T) {
	f := reporttest.Class()
	f.Results = f.Results[:1]
	if got := render(t, f, Options{Format: CSV}); !strings.HasSuffix(got, "ana.out,poker-shuffle,PENDING,3,6,,3 cases not judged yet,,,,,,6,,,\n") {
		t.Error(got)
	}
}

func TestManyFailuresGetOnePointer(t *testing.T) {
	f := reporttest.NewGrading("sum")
	for i := range maxShownFailures + 1 {
		got := render(t, f.Add(fmt.Sprint("s", i), 0, reporttest.All(grading.TLE, "")), Options{Format: Text})
		want := i + 1
		if i == maxShownFailures {
			want = 1
		}
		if strings.Count(got, "submit replay hw --submission s") != want {
			t.Errorf("want %d pointers in:\n%s", want, got)
		}
	}
}

func TestUsersTextCannotSteerATerminal(t *testing.T) {
	const text = "a\x1b[2J\r\u009b\u202e\x7f\xff"
	detail := reporttest.Wrong(1, text, text, text)
	detail.Message = text + "\n" + text
	f := reporttest.NewGrading(text, "other").Add(text, 0, reporttest.AcceptedBut(detail), reporttest.All(text, text))
	for _, opts := range []Options{
		{Format: Text},
		{Format: Text, Filter: Filter{Submission: text}},
		{Format: CSV, Terminal: true},
		{Format: JSONL, Terminal: true},
	} {
		if got := render(t, f, opts); !strings.Contains(got, "[2J") || PlainLines(got) != got {
			t.Errorf("%+v: %q", opts, got)
		}
	}
}

func TestColorOnlyAddsColor(t *testing.T) {
	colored := render(t, reporttest.Class(), Options{Format: Text, Color: true})
	if !strings.Contains(colored, "\x1b[32mAC\x1b[0m") || !strings.Contains(colored, "\x1b[31mWA\x1b[0m") {
		t.Errorf("no colour in %q", colored)
	}
	strip := strings.NewReplacer("\x1b[31m", "", "\x1b[32m", "", "\x1b[33m", "", "\x1b[0m", "")
	equal(t, strip.Replace(colored), render(t, reporttest.Class(), Options{Format: Text}))
}

func TestClosedPipeIsAnError(t *testing.T) {
	reader, out := io.Pipe()
	must(t, reader.Close())
	for _, format := range formats {
		for _, f := range []*reporttest.Batch{reporttest.Solving(), reporttest.NewGrading("sum").Add("ana", 0, reporttest.AcceptedBut())} {
			if err := New(out, "hw", &f.Manifest, Options{Format: format}).Write(f.Results[0]); !errors.Is(err, io.ErrClosedPipe) {
				t.Errorf("%s, %s: %v", f.Manifest.Kind, format, err)
			}
		}
	}
}

func TestParseFormat(t *testing.T) {
	for name, want := range map[string]Format{"text": Text, "JSONL": JSONL, "csv": CSV, "html": HTML, "pdf": "", "": ""} {
		if got, err := ParseFormat(name); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: %q, %v", name, got, err)
		}
	}
}
