package loader

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/problem"
)

const (
	yamlFile      = "gradestream.yaml"
	classroomFile = ".github/classroom/autograding.json"
)

func expectEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func (d *testLoader) expectWarning(part string) {
	d.t.Helper()
	if !strings.Contains(d.warnings, part) {
		d.t.Errorf("expected a warning with %q, got %q", part, d.warnings)
	}
}

// each describes every test of a problem.
func each[T any](p *problem.Problem, describe func(*grading.Test) T) map[string]T {
	described := map[string]T{}
	for _, dataset := range p.Datasets {
		described[dataset.Name] = describe(dataset.Test)
	}
	return described
}

func (d *testLoader) data(test *grading.Test) string {
	return d.content(test.Input) + ">" + d.content(test.Answer)
}

func pointsOf(test *grading.Test) float64 { return test.Points }

func pathsOf(files []grading.SourceFile) string {
	var paths []string
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	return strings.Join(paths, " ")
}

func oneTestWith(more tree) tree {
	files := tree{"1.in": "i\n", "1.ans": "a\n"}
	maps.Copy(files, more)
	return files
}

func TestFolderLayouts(t *testing.T) {
	// Each has an input, an answer and the test's name.
	for _, layout := range []string{
		"1.in 1.ans 1", "1.IN 1.Out 1", "1.in 1.a 1", "1.in 1.expected 1", "01 01.a 01", "a/t.txt a/t.out a/t", "1.input 1.output 1",
		"x.stdin x.stdout x", "1.in.txt 1.out.txt 1", "input1.txt output1.txt 1", "in1.txt out1.txt 1", "Input_001.txt Output_001.txt 001",
		"input/input00.txt output/output00.txt 00", "in/1.in out/1.out 1", "in/1.txt out/1.txt 1", "a/inputs/x a/expected/x a/x",
		"t1_in.txt t1_out.txt t1", "input.1 output.1 1", "case1/input.txt case1/expected_output.txt case1", "input.txt output.txt input",
		"input1.in output1.out 1", "in/1.in in/1.out in/1", "input1.in input1.out input1", "sign_in.in sign_in.ans sign_in",
		"in/time_out.txt out/time_out.txt time", "in/1.csv out/1.json 1", "1.in out/1.txt 1",
	} {
		t.Run(layout, func(t *testing.T) {
			d, names := newTestLoader(t), strings.Fields(layout)
			loaded := d.load(tree{names[0]: "i", names[1]: "a\r\n", "README.md": "", "main.c": ""})
			expectEqual(t, each(loaded, d.data), map[string]string{names[2]: "i\n>a\n"})
			expectEqual(t, d.warnings, "")
		})
	}
}

// Stored batches resume only if a folder of .in files reads as a package's data does.
func TestFolderReadsInFilesAsPackagesDo(t *testing.T) {
	files := tree{"a/testdata.yaml": "output_validator_flags: space_change_sensitive", "a/1.yaml": "args: [x]", "a/1.files/in/1.in": "\r\n"}
	for name := range strings.FieldsSeq("10 2 a/1 a-b a.b in/1 out/1 input1 output1 x_in 1.2") {
		files[name+".in"], files[name+".out"] = name+"\r\n.", "\xef\xbb\xbf"+name
	}
	d := newTestLoader(t)
	asFolder := d.load(files)
	packaged := tree{"problem.yaml": ""}
	for name, content := range files {
		packaged["data/"+name] = content
	}
	packaged.Write(t, "q")
	asPackage, err := d.Load("q")
	d.must(err)
	expectEqual(t, asFolder.Datasets, asPackage.Datasets)
}

func TestFolderRefusals(t *testing.T) {
	for want, more := range map[string]tree{
		"2.in: it has no answer":               {"2.in": ""},
		"nothing says which counts":            {"input2.txt": "", "output2.txt": "a", "expected2.txt": "b"},
		"1.rc: expected an exit code":          {"1.rc": "-1"},
		"1.args: a quote":                      {"1.args": `"a`},
		"1.args: < needs a shell":              {"1.args": "< a"},
		"1.args: the test has a .run file too": {"1.args": "a", "1.run": "b"},
		"rename it":                            {"gradestream.yml": ""},
		"only an exercise has settings":        {"a/" + yamlFile: ""},
		"yaml: line 2: timelimit is not a known key; did you mean time_li": {yamlFile: "\ntimelimit: 2s"},
		"line 3: outpt is not a known key; did you mean output?":           {yamlFile: "tests:\n- name: a\n  outpt: b"},
		"line 2: match is given on line 1 too":                             {yamlFile: "match: lines\nmatch: exact"},
		`line 1: points: "b/*" matches no test`:                            {yamlFile: `points: {"b/*": 1}`},
		`line 1: visible: "b" matches no test`:                             {yamlFile: "visible: b"},
		"line 1: flags: ":                                                  {yamlFile: "flags: {cobol: [a]}"},
		"line 1: error parsing regexp":                                     {yamlFile: "tests: [{output: '(', match: regex}]"},
		"1.ans: error parsing regexp":                                      {yamlFile: "match: regex", "1.ans": "("},
		"checks nothing":                                                   {yamlFile: "tests: [{input: a}]"},
		"two tests are named 1":                                            {yamlFile: "tests: [{name: 1, output: a}]"},
		"would hand students an answer, 1.ans":                             {yamlFile: "with: ['1.*']"},
		"would hand students the solution":                                 {yamlFile: "with: ['*.c']\nsolution: a.c", "a.c": ""},
		"would hand students the settings":                                 {yamlFile: "with: ['*.yaml']"},
		"with: the folder has no a.c":                                      {yamlFile: "with: a.c"},
		"solution: the folder has no a.c":                                  {yamlFile: "solution: a.c"},
		"belongs to no exercise":                                           {yamlFile: "exercises: [a]", "a/1.in": "", "a/1.ans": ""},
		"config.yaml: line 2: checker_type could change verdicts":          {"config.yaml": "time: 5s\nchecker_type: testlib"},
		"config.yaml: line 1: subtasks in Hydro's":                         {"config.yaml": "subtasks: [{score: 1}]"},
		"batched tests are subtasks":                                       {"init.yml": "test_cases: [{batched: []}]"},
		"task.yaml: line 1: score_type":                                    {"task.yaml": "score_type: GroupMin"},
		"VPL's cases":                                                      {"vpl_evaluate.cases": "case = a"},
		"checker.cpp: it looks like":                                       {"checker.cpp": ""},
		"autograding.json: line 2":                                         {classroomFile: "{\n,"},
		"test a: error parsing regexp":                                     {classroomFile: `{"tests": [{"name": "a", "run": "b", "output": "(?=a)", "comparison": "regex"}]}`},
	} {
		t.Run(want, func(t *testing.T) {
			d := newTestLoader(t)
			oneTestWith(more).Write(t, "p")
			if _, err := d.Load("p"); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestFolderWarnings(t *testing.T) {
	for want, more := range map[string]tree{
		"1.out: it differs from 1.ans":         {"1.out": "b"},
		"input.txt: it has no answer":          {"input.txt": ""},
		"output2.txt: it has no .in file":      {"output2.txt": ""},
		"2.files is not used":                  {"2.files/a": ""},
		"*.desc, *.err are not used":           {"1.err": "", "1.desc": ""},
		"config.yaml: it holds no settings":    {"config.yaml": "theme: dark"},
		"chk.cc: it looks like":                {"chk.cc": "", yamlFile: ""},
		"1.ans: a test names it, but programs": {"1.run": "diff - 1.ans"},
	} {
		t.Run(want, func(t *testing.T) {
			d := newTestLoader(t)
			loaded := d.load(oneTestWith(more))
			expectEqual(t, each(loaded, d.data), map[string]string{"1": "i\n>a\n"})
			expectEqual(t, pathsOf(loaded.Datasets[0].Test.Files), "")
			d.expectWarning(want)
		})
	}
}

func TestFolderCommands(t *testing.T) {
	d := newTestLoader(t)
	loaded := d.load(tree{
		"1.run": "./grep a tests/1.in\n", "1.in": "i", "1.out": "", "1.rc": "0\n", "1.pre": "touch x",
		"2.run": "cat tests/2.in.* | ./grep", "2.in.a": "", "2.in.b": "", "2.out": "", "2.rc": "1",
		"3.args": `-n "a b" '' c\ d --file=words.in` + "\r\n", "3.out": "", "words.in": "", "3.files/sub/x": "",
	})
	expectEqual(t, each(loaded, func(test *grading.Test) string {
		return fmt.Sprintf("%s;%s;%q;%d;%s", test.Setup, test.Run, test.Args, test.Exit, pathsOf(test.Files))
	}), map[string]string{
		"1": "touch x;./grep a tests/1.in;[];0;tests/1.in",
		"2": ";cat tests/2.in.* | ./grep;[];1;tests/2.in.a tests/2.in.b",
		"3": `;;["-n" "a b" "" "c d" "--file=words.in"];0;sub/x words.in`,
	})
	expectEqual(t, loaded.Assignment, grading.Assignment{AllowFiles: true, AllowProcesses: true})
	d.expectWarning("matched exactly")
	expectEqual(t, strings.Count(d.warnings, "\n"), 1)
}

func TestFolderSettings(t *testing.T) {
	d := newTestLoader(t)
	loaded := d.load(tree{
		"easy/1.in": "1", "easy/2.in": "2", "easy/2.ans": "two", "hard/x/1.in": "3", "ref.c": "",
		"driver.c": "\xef\xbb\xbfint a;\r\n", "lib/input.txt": "a\r\n", yamlFile: `
time_limit: 3s
memory_limit: 64MiB
match: lines
float_tolerance: 1e-6
solution: ref.c
main: sum.py
with: [driver.c, lib]
flags: {c: [-Wall]}
output_file: cows.out
points: {"easy/*": 30, "hard/*": 70}
visible: [easy]
tests: [{name: raw, input: "a\r\n\xe9", output: 007, points: 5, match: exact}]`,
	})
	expectEqual(t, each(loaded, d.data), map[string]string{"easy/1": "1\n>", "easy/2": "2\n>two", "hard/x/1": "3\n>", "raw": "a\r\né>007"})
	expectEqual(t, each(loaded, func(test *grading.Test) string { return fmt.Sprint(test.Points, test.Visible, test.Match) }),
		map[string]string{"easy/1": "15 truelines", "easy/2": "15 truelines", "hard/x/1": "70 falselines", "raw": "5 falseexact"})
	expectEqual(t, loaded.Unanswered, []int{0, 2})
	expectEqual(t, loaded.Solution.Files[0].Path, "ref.c")
	expectEqual(t, fmt.Sprint(loaded.Limits.Time, loaded.Limits.Memory>>20, loaded.ValidatorArgs), "3s 64 [float_tolerance 1e-6]")
	with := loaded.Assignment.With
	expectEqual(t, pathsOf(with), "driver.c lib/input.txt")
	expectEqual(t, d.content(with[0].Content)+d.content(with[1].Content), "int a;\na\r\n")
	expectEqual(t, loaded.Assignment, grading.Assignment{
		With: with, Main: "sum.py", Flags: map[string][]string{"c": {"-Wall"}}, OutputFile: "cows.out", AllowFiles: true, ListsVisible: true,
	})
	expectEqual(t, d.warnings, "")
}

func TestFolderFlagsGoFirst(t *testing.T) {
	d := newTestLoader(t)
	d.Match, d.Overrides.Match, d.Solution = grading.MatchExact, grading.MatchExact, &intake.HandIn{Name: "flag"}
	loaded := d.load(tree{"1.in": "\xe9t\xe9\r\n.", "1.ans": "\xe9t\xe9\r\n", "input2.txt": "b", "a.c": "", yamlFile: "solution: a.c\nmatch: lines"})
	expectEqual(t, each(loaded, d.data), map[string]string{"1": "\xe9t\xe9\r\n.>\xe9t\xe9\r\n", "2": "b>"})
	expectEqual(t, loaded.Datasets[0].Test.Decoded, nil)
	expectEqual(t, loaded.Solution.Name, "flag")
}

func TestFolderDataKeepsPointsAndMatch(t *testing.T) {
	d := newTestLoader(t)
	tree{"input1.txt": "new", "output1.txt": "", "2.in": "", "2.ans": ""}.Write(t, "data")
	d.Data = []string{"data"}
	loaded := d.load(tree{"1.in": "", "a.c": "", yamlFile: "match: lines\npoints: {1: 4}\nsolution: a.c"})
	expectEqual(t, loaded.Unanswered, nil)
	expectEqual(t, each(loaded, pointsOf), map[string]float64{"1": 4, "2": 0})
	expectEqual(t, loaded.Datasets[1].Test.Match, grading.MatchLines)
	d.expectWarning("test 2 is new and has no points")
}

func TestFolderExercises(t *testing.T) {
	files := tree{"a/1.in": "", "a/1.ans": "", "a/2.in": "", "a/2.ans": "", "b/in/1.txt": "", "b/out/1.txt": ""}
	d := newTestLoader(t)
	expectEqual(t, len(d.load(files).Datasets), 3)
	d.AreExercises = func(names []string) bool { return slices.Equal(names, []string{"a", "b"}) }
	expectEqual(t, len(d.load(files).Exercises), 2)
	expectEqual(t, len(d.load(oneTestWith(files)).Datasets), 4)

	d = newTestLoader(t)
	maps.Copy(files, tree{
		yamlFile: "exercises: [b, a]\ntime_limit: 5s\nwith: lib.c\npoints: {a: 10, b: 3}", "lib.c": "",
		"b/" + yamlFile: "time_limit: 1s\nwith: own.c\npoints: {1: 7}", "b/own.c": "", "c/1.in": "",
	})
	loaded := d.load(files)
	var got []string
	for _, p := range loaded.Exercises {
		got = append(got, fmt.Sprintln(p.Name, p.Assignment.ExerciseOf, p.Limits.Time, pathsOf(p.Assignment.With), each(p, pointsOf)))
	}
	expectEqual(t, got, []string{"b p 1s own.c map[1:7]\n", "a p 5s lib.c map[1:5 2:5]\n"})
	expectEqual(t, len(loaded.Datasets), 0)
	d.expectWarning("c is not listed")
	d.Data = []string{"p/a"}
	if _, err := d.Load("p"); err == nil || !strings.Contains(err.Error(), "this has exercises") {
		t.Errorf("with --data, got %v", err)
	}
}

func TestFolderOtherJudges(t *testing.T) {
	for want, more := range map[string]tree{
		"5s 64 a.in a.out [] lines 0":             {"config.yaml": "type: default\ntime: 5000\nmemory: 64m\nfilename: a"},
		"1.5s 32  output.txt [case_sensitive]  0": {"task.yaml": "name: a\ntime_limit: 1.5\nmemory_limit: 32\ninfile: ''"},
		"2s 2048   [case_sensitive]  9":           {"init.yml": "test_cases:\n- {in: 1.in, out: 1.ans, points: 9}"},
	} {
		d := newTestLoader(t)
		p := d.load(oneTestWith(more))
		test := p.Datasets[0].Test
		expectEqual(t, fmt.Sprintf("%s %d %s %s %v %s %g", p.Limits.Time, p.Limits.Memory>>20, p.Assignment.InputFile, p.Assignment.OutputFile,
			p.ValidatorArgs, test.Match, test.Points), want)
		d.expectWarning("read as")
	}
}

func TestFolderClassroom(t *testing.T) {
	d := newTestLoader(t)
	tree{
		"main.c": "stub", "Makefile": "all:", "tests/a.c": "", "CalcTest.java": "", "words.txt": "a", "contest.c": "", "README.md": "",
		"run.sh": "diff - want.txt", "want.txt": "a", "hello.sh": "echo", classroomFile: `{"tests": [
		{"name": "a", "setup": "make main.c", "run": "./main words.txt", "input": "1", "output": " hi\r\n", "timeout": 2, "points": 5},
		{"name": "a", "run": "sh run.sh; sh hello.sh", "output": "1+1\r\n2\n", "comparison": "exact", "points": null},
		{"name": "r", "setup": "sudo pip3 install x", "run": "b", "output": "^[^$]\\$$", "comparison": "regex", "points": "2"},
		{"name": "code", "setup": "c", "run": "d", "comparison": "exact"}]}`,
	}.Write(t, "p")
	for _, name := range []string{"p", "p/" + classroomFile} {
		loaded, err := d.Load(name)
		d.must(err)
		expectEqual(t, each(loaded, d.data), map[string]string{"a": "1>hi", "a (2)": `>\A\s*1\+1\r?\n2\s*\z`, "r": `>\A\s*[^$]\$\s*\z`, "code": ">"})
		expectEqual(t, each(loaded, func(test *grading.Test) grading.TestRules { return test.TestRules }), map[string]grading.TestRules{
			"a":     {Match: grading.MatchContains, Setup: "make main.c", Run: "./main words.txt", Time: 2 * time.Minute},
			"a (2)": {Match: grading.MatchRegex, Setup: "(make main.c\n) || true", Run: "sh run.sh; sh hello.sh", Time: time.Minute},
			"r":     {Match: grading.MatchRegex, Setup: "sudo pip3 install x", Run: "b", Time: time.Minute},
			"code":  {AnyOutput: true, Setup: "c", Run: "d", Time: time.Minute},
		})
		expectEqual(t, each(loaded, pointsOf), map[string]float64{"a": 5, "a (2)": 0, "r": 2, "code": 0})
		expectEqual(t, pathsOf(loaded.Assignment.With), "CalcTest.java GNUmakefile Makefile run.sh tests/a.c want.txt words.txt")
		expectEqual(t, loaded.Name, "p")
	}
	d.expectWarning("starter code: hello.sh, main.c")
	d.expectWarning("no network")
	expectEqual(t, pathsOf(d.load(tree{yamlFile: "with: [run.sh]"}).Assignment.With), "run.sh")
}
