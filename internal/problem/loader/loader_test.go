package loader

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/language"
	"gradestream/internal/problem"
	"gradestream/internal/score"
	"gradestream/internal/testkit"
)

type tree = testkit.Files

const newFormat = "problem_format_version: 2025-09\n"

var smallest = tree{"problem.yaml": "", "data/secret/1.in": "1\n", "data/secret/1.ans": "1\n"}

// testLoader is a loader in an empty working folder, with the warnings that it gave.
type testLoader struct {
	Loader
	t        *testing.T
	warnings string
}

func newTestLoader(t *testing.T) *testLoader {
	t.Helper()
	t.Chdir(t.TempDir())
	d := &testLoader{t: t}
	spool, err := blob.NewSpool()
	d.must(err)
	t.Cleanup(spool.Close)
	languages, err := language.Load("")
	d.must(err)
	d.Env = problem.Env{Languages: languages, Env: intake.Env{Spool: spool, Warn: func(warning string) { d.warnings += warning + "\n" }}}
	return d
}

func (d *testLoader) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d *testLoader) load(files tree) *problem.Problem {
	d.t.Helper()
	files.Write(d.t, "p")
	loaded, err := d.Load("p")
	d.must(err)
	return loaded
}

func (d *testLoader) content(ref blob.Ref) string {
	d.t.Helper()
	r, err := d.Spool.Open(d.t.Context(), ref)
	d.must(err)
	data, err := io.ReadAll(r)
	d.must(err)
	return string(data)
}

// tests has a line for each test: its name, input, answer and arguments.
func (d *testLoader) tests(loaded *problem.Problem) (lines string) {
	for _, dataset := range loaded.Datasets {
		test := dataset.Test
		lines += fmt.Sprintf("%s %q %q %v %v\n", dataset.Name, d.content(test.Input), d.content(test.Answer), loaded.ValidatorArgsFor(test), test.Args)
	}
	return lines
}

func TestTestsAreOrderedCleanedAndInheritArguments(t *testing.T) {
	files := tree{
		"problem.yaml":     "validator_flags: case_sensitive",
		"data/sample/1.in": "\ufeff1\r\n2", "data/sample/1.ans": "\ufeff3\r\n\x1a",
		"data/secret/testdata.yaml": "output_validator_flags: float_tolerance 1",
		"data/secret/g/10.in":       "-> ../../sample/1.in", "data/secret/g/10.ans": "\xff\xfea\x00",
		"data/secret/g/9.in": "\x00\r", "data/secret/g/9.ans": "", "data/secret/g/9.yaml": "args: [a, 2]",
		"data/secret/g-h/1.in": "x", "data/secret/g-h/1.out": "y",
		"data/secret/g-h/test_group.yaml": "output_validator_args: [space_change_sensitive]",
		"data/invalid_input/1.in":         "",
	}
	d := newTestLoader(t)
	tree{"p.zip": files.Zip(t)}.Write(t, ".")
	zipped, err := d.Load("p.zip")
	d.must(err)
	for _, loaded := range []*problem.Problem{d.load(files), zipped} {
		testkit.SameText(t, d.tests(loaded)+d.warnings, `sample/1 "1\n2\n" "3\n" [case_sensitive] []
secret/g/10 "1\n2\n" "a" [case_sensitive float_tolerance 1] []
secret/g/9 "\x00\r" "" [case_sensitive float_tolerance 1] [a 2]
secret/g-h/1 "x" "y" [case_sensitive space_change_sensitive] []
`)
	}
}

func TestOtherDataKeepsTheArguments(t *testing.T) {
	d := newTestLoader(t)
	d.Data = []string{"fixed"}
	tree{"secret/1.in": "2\n", "secret/1.ans": "3\n"}.Write(t, "fixed")
	loaded := d.load(smallest.With(tree{"problem.yaml": "validator_flags: case_sensitive", "data/secret/1.yaml": "args: [a]"}))
	testkit.SameText(t, d.tests(loaded), `secret/1 "2\n" "3\n" [case_sensitive] [a]`+"\n")
}

func TestTimeLimitComesFromTheFirstSource(t *testing.T) {
	dotFile := smallest.With(tree{".timelimit": "4\r\n"})
	ini := dotFile.With(tree{"domjudge-problem.ini": "name = x\r\nTimeLimit = '3' ; seconds\r\n"})
	all := ini.With(tree{"problem.yaml": "limits: {time_limit: 1.5}"})
	for _, test := range []struct {
		files      tree
		flag, want time.Duration
	}{
		{all, time.Minute, time.Minute},
		{all, 0, 1500 * time.Millisecond},
		{ini, 0, 3 * time.Second},
		{dotFile, 0, 4 * time.Second},
		{smallest, 0, 0},
		{tree{"a.in": "", "a.out": ""}, 0, 2 * time.Second},
	} {
		d := newTestLoader(t)
		d.Overrides.Time = test.flag
		if got := d.load(test.files); got.Limits.Time != test.want {
			t.Errorf("got %s %s, want %s", got.Limits.Time, got.TimeOrigin, test.want)
		}
	}
}

func TestInferredLimitGoesByTheSlowestThatPasses(t *testing.T) {
	run := func(verdict grading.Verdict, millis int64) grading.Span {
		return grading.Span{Verdict: verdict, Run: grading.Run{Usage: &grading.Usage{CPUMillis: millis}}}
	}
	var timings score.Timings
	for _, spans := range [][]grading.Span{{run(grading.AC, 610)}, {run(grading.AC, 9000), run(grading.WA, 1)}, {run(grading.AC, 5)}} {
		timings.Add(spans)
	}
	for settings, want := range map[string]string{
		"": "4s", "limits: {time_multiplier: 10}": "7s", newFormat: "2s",
		newFormat + "limits: {time_resolution: 0.25, time_multipliers: {ac_to_time_limit: 3}}": "2s",
		newFormat + "limits: {time_resolution: 0.1}":                                           "1.3s",
	} {
		loaded := newTestLoader(t).load(smallest.With(tree{"problem.yaml": settings}))
		loaded.InferTimeLimit(timings.Slowest)
		if loaded.Limits.Time.String() != want {
			t.Errorf("%q: got %s, want %s", settings, loaded.Limits.Time, want)
		}
	}
}

func TestBadPackagesNameTheFileAndTheCause(t *testing.T) {
	for _, test := range []struct{ file, content, says string }{
		{"data/secret/2.in", "", "it has no answer: expected 2.ans or 2.out"},
		{"data/secret/1.ans", "-> ../../../outside", "a link that leaves"},
		{"data/secret/1.ans", "-> absent", "a link that leads nowhere"},
		{"problem.yaml", "name: a\nlimits: a: b\n", "line 2: "},
		{"problem.yaml", "limits:\n  time_limit: 2s", "line 2: expected a number"},
		{"problem.yaml", "limits:\n\tmemory: 1", "line 2: found character that cannot start any token (line 2 has a tab"},
		{"problem.yaml", "- a", "line 1: expected keys with values"},
		{"problem.yaml", "type: [pass-fail, multi-pass]", "line 1: the problem needs its own validator"},
		{"problem.yaml", "type: submit-answer interactive", "line 1: a submit-answer problem runs no program"},
		{"problem.yaml", "validation: custom", "line 1: the problem needs its own validator"},
		{"problem.yaml", "validator_flags: sloppy", `line 1: "sloppy" is not a flag`},
		{"data/testdata.yaml", "\noutput_validator_flags: float_tolerance", "line 2: expected a number"},
		{"domjudge-problem.ini", "name = a\ntimelimit = 1,5", `line 2: expected a time limit in seconds, found "1,5"`},
		{"submissions/submissions.yaml", "accepted:\n  permitted: [FINE]", `line 2: expected AC, WA, TLE or RTE, found "FINE"`},
	} {
		d := newTestLoader(t)
		files := smallest.With(tree{test.file: test.content, "submissions/accepted/a.c": ""})
		files.Write(t, "p")
		tree{"p.zip": files.Zip(t), "outside": ""}.Write(t, ".")
		for _, name := range []string{"p", "p.zip"} {
			want := filepath.Join(name, test.file) + ": " + test.says
			if _, err := d.Load(name); err == nil || !strings.HasPrefix(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
	}
}

func TestBentPackagesAreLoadedWithAWarning(t *testing.T) {
	for want, files := range map[string]tree{
		"the key colour is not known":   {"problem.yaml": "license: mit\ncolour: red"},
		"is read as 2025-09":            {"problem.yaml": "problem_format_version: 2031-01"},
		"it has no .in file":            {"data/secret/2.ans": ""},
		"are not used":                  {"data/extra/1.in": ""},
		"the default validator is used": {"output_validators/v.py": ""},
	} {
		d := newTestLoader(t)
		d.load(smallest.With(files))
		if !strings.Contains(d.warnings, want) || strings.Count(d.warnings, "\n") != 1 {
			t.Errorf("got %q, want %q", d.warnings, want)
		}
	}
}

func TestValidatorLayouts(t *testing.T) {
	for want, files := range map[string]tree{
		"cpp: v.cpp v.h;":             {"output_validators/v/v.cpp": "", "output_validators/v/v.h": ""},
		"cpp: v.cc testlib.h;":        {"output_validators/v.cc": "", "output_validators/testlib.h": ""},
		"python: a.py;python: b.py;":  {"output_validators/a.py": "", "output_validators/b.py": ""},
		"python: __main__.py lib.py;": {"output_validator/__main__.py": "", "output_validator/lib.py": ""},
		"script: build v.cpp;":        {"output_validator/v/build": "", "output_validator/v/v.cpp": ""},
	} {
		got := ""
		for _, program := range newTestLoader(t).load(smallest.With(files).With(tree{"problem.yaml": "validation: custom"})).Validator.Programs {
			got += program.Language + ":"
			for _, file := range program.Files {
				got += " " + file.Path
			}
			got += ";"
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestPromises(t *testing.T) {
	for _, test := range []struct{ settings, expectations, path, source, want string }{
		{"", "", "accepted/a.c", "", "AC [{[] [AC] []}] []"},
		{"", "", "time_limit_exceeded/a.c", "", "TLE [{[] [AC WA TLE] [TLE]}] [TLE]"},
		{newFormat, "", "time_limit_exceeded/a.c", "", "TLE [{[] [AC TLE] [TLE]}] []"},
		{"", "", "runtime_error/a/main.c", "", "RTE [{[] [] [RTE]}] [RTE]"},
		{"", "", "slow_accepted/a.c", "", "- [{[] [] []}] []"},
		{"", "", "mixed/a.c", "// @EXPECTED_RESULTS@: WRONG-ANSWER, TIMELIMIT\n", "WA/TLE [{[] [AC WA TLE] [WA TLE]}] []"},
		{newFormat, "accepted: {permitted: [AC, TLE]}", "accepted/a.c", "", "AC/TLE [{[] [AC TLE] []}] []"},
		{newFormat, "'*/{a,b}.c': {secret: {required: [WA]}}", "x/a.c", "", "WA [{[] [] []} {[] [] []} {[0] [] [WA]}] []"},
		{newFormat, "x/a: {required: [WA]}", "x/ab.c", "", "- [{[] [] []}] []"},
	} {
		files := tree{"problem.yaml": test.settings, "submissions/submissions.yaml": test.expectations, "submissions/" + test.path: test.source}
		promise := newTestLoader(t).load(smallest.With(files)).Solutions[0].Promise
		if got := fmt.Sprintf("%s %v %v", promise.Label, promise.Rules, promise.StopAt); got != test.want {
			t.Errorf("%s: got %s, want %s", test.path, got, test.want)
		}
	}
}
