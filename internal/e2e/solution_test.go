package e2e

import (
	"strings"
	"testing"

	"gradestream/internal/testkit"
)

func TestPointsExample(t *testing.T) {
	site := siteWithAssignment(t, "points")
	site.Submit("grade", "tests", "class", "--dry-run").Exits(0).Says("reference.py would give 3 answers")
	expectWords(t, site.Output("grade", "tests", "class", "--batch", "old"), "rounded.py python WA 2/3 30/100")
	expectMarks(t, site.Output("replay", "old", "--format", "csv"), "rounded.py tests WA 30/100 30", "whole.py tests AC 100/100 100")
	expectWords(t, site.Output("replay", "old", "--format", "html"), `"points":"30/100"`)

	site.Write("tests/gradestream.yaml", "solution: reference.py\nmatch: numbers\npoints: {\"easy/*\": 5, \"hard/*\": 3}\n")
	site.Submit("rejudge", "old", "--problem", "tests", "--batch", "new").Exits(0).Says("points in all: 100 -> 8", "30/100 -> 5/8")
	expectWords(t, site.Output("diff", "old", "new", "--format", "csv"), "old_points,new_points,old_max_points,new_max_points", ",30,5,100,8")
}

func TestASolutionsAnswersAreMadeOnce(t *testing.T) {
	testkit.Need(t, "python3")
	site := newSite(t)
	testkit.Files{
		"t/1.in": "1\n", "random.py": "import os\nprint(os.urandom(8).hex())\n", "a.py": "print(1)\n", "echo.py": "print(input())\n",
	}.Write(t, site.Dir)
	expected := func(args ...string) string {
		return testkit.JSONLines[record](t, site.Output(append(args, "--format", "jsonl")...))[0].Expected
	}
	first := expected("grade", "t", "a.py", "--solution", "random.py", "--batch", "old")
	if len(first) != 17 {
		t.Fatalf("the answer is %q", first)
	}
	for name := range site.Batches() {
		if strings.HasPrefix(name, "answers-") {
			site.Output("delete", name)
		}
	}
	resumed := expected("grade", "t", "a.py", "--solution", "random.py", "--batch", "old")
	site.Remove("random.py")
	site.Write("t/2.in", "2\n")
	for _, again := range []string{resumed, expected("rejudge", "old"), expected("rejudge", "old", "--problem", "t", "--time-limit", "3s")} {
		if again != first {
			t.Errorf("the answer %q became %q", first, again)
		}
	}
	run := site.Submit("rejudge", "old", "--solution", "echo.py", "--format", "csv").Exits(0).Says("solution: random.py -> echo.py")
	expectMarks(t, run.Stdout.String(), "a.py t AC 1/1 100")
}

func TestASolutionRunsAsAHandInDoes(t *testing.T) {
	testkit.Need(t, "python3")
	site := newSite(t)
	// More than the usual output limit and than one message holds, and not UTF-8.
	const program = "import sys\ndef f(): return bytes(range(256)) * 40_000 + sys.argv[1].encode()\n"
	testkit.Files{
		"t/gradestream.yaml": "match: exact\nwith: [driver.py]\noutput_file: out.bin\n",
		"t/driver.py":        "import work\nopen('out.bin', 'wb').write(work.f())\n", "t/1.in": "", "t/1.args": "a\n",
		"work.py": program, "class/right/work.py": program, "class/wrong/work.py": strings.ReplaceAll(program, "sys.argv[1]", "'b'"),
	}.Write(t, site.Dir)
	expectMarks(t, site.Output("grade", "t", "class", "--solution", "work.py", "--format", "csv"), "right t AC 1/1 100", "wrong t WA 0/1 0")
}

func TestASolutionThatFails(t *testing.T) {
	testkit.Need(t, "python3")
	site := newSite(t)
	testkit.Files{"t/1.in": "1\n", "t/1.out": "7\n", "t/2.in": "0\n", "divide.py": "print(1 // int(input()))\n", "echo.py": "print(input())\n", "notes.txt": "7"}.Write(t, site.Dir)
	site.Submit("grade", "t", "echo.py", "--solution", "divide.py").Exits(2).Says("divide.py is RTE on test 2", "ZeroDivisionError")
	site.Submit("grade", "t", "echo.py", "--solution", "notes.txt").Exits(2).Says("the solution notes.txt")
	site.Submit("grade", "t", "echo.py", "--solution", "echo.py", "--match", "regex").Exits(2).Says("a solution cannot give")
	if left := site.Batches(); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
	run := site.Submit("grade", "t", "echo.py", "--solution", "echo.py", "--format", "csv").Exits(0).Says("fails 1 test with an answer", "WA on 1")
	expectMarks(t, run.Stdout.String(), "echo.py t WA 1/2 50")
}
