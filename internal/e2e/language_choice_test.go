package e2e

import (
	"strings"
	"testing"

	"gradestream/internal/testkit"
)

const (
	pyPyLine = "#!/usr/bin/env pypy3\n"
	pyEcho   = "input()\nprint(input())\n"
)

func wantLanguages(t *testing.T, records map[string]runRecord, want map[string]string) {
	t.Helper()
	for submission, language := range want {
		if got := records[submission].Language; got != language {
			t.Errorf("%s is in %q, want %s", submission, got, language)
		}
	}
}

func TestAnOptionalLanguageWithoutItsToolchainIsUngraded(t *testing.T) {
	site := programSite(t, "python3")
	site.Setenv("PATH", testkit.PathWith(t, "python3", "sh"))
	testkit.Files{"class/a.rs": "fn main() {}", "class/b/Sum.kt": "", "class/c.py": pyPyLine + pyEcho}.Write(t, site.Dir)
	grade := []string{"grade", rolling, "class", "--data", "x.in", "--time-limit", "20s", "--format", "csv"}
	wantTexts(t, site.Submit(grade...).Exits(3).Stdout.String(),
		"a.rs,rolling-table,UNGRADED", "apt install rustc", "b,rolling-table,UNGRADED", "Sum.kt is source code in Kotlin",
		"c.py,rolling-table,AC", "c.py asks for PyPy 3, but was run with Python 3")
	wantTexts(t, site.Submit(append(grade, "--prefer", "pypy")...).Exits(3).Stdout.String(), "c.py,rolling-table,UNGRADED", "apt install pypy3")
	site.Submit(append(grade, "--prefer", "pipi")...).Exits(2).Says(`--prefer: "pipi" is not a known language`)
}

func TestStrayScriptsDoNotChangeTheProgram(t *testing.T) {
	site := programSite(t, "python3", "ruby")
	class := []handIn{
		{"ana/sum.py", pyEcho, "AC", ""},
		{"ana/main.js", "require('fs').readFileSync(0)", "AC", ""},
		{"ana/web/chart.js", "draw()", "AC", ""},
		{"bo/sum.py", pyEcho, "AC", ""},
		{"bo/main.rb", "gets\nputs gets", "AC", ""},
		{"cy/sum.rb", "gets\nputs gets", "AC", ""},
	}
	wantLanguages(t, gradeRoomy(t, site, class), map[string]string{"ana": "python", "bo": "python", "cy": "ruby"})
	wantLanguages(t, gradeRoomy(t, site, class, "--main", "main.rb"), map[string]string{"ana": "python", "bo": "ruby", "cy": "ruby"})
}

func TestPyPyIsPythonToAPackage(t *testing.T) {
	site := packageSite(t, doubling.With(fileTree{
		"problem.yaml":                   newFormat + "languages: [python3numpy]\nlimits: {time_limit: 20}",
		"include/python3/twice.py":       "def twice(n): return 2 * n",
		"include/python3numpy/twice.py":  "import numpy",
		"submissions/accepted/asks.py":   pyPyLine + "import __pypy__, twice\nprint(twice.twice(int(input())))",
		"submissions/accepted/plain.py":  "#!/usr/bin/python3\nimport twice\nprint(twice.twice(int(input())))",
		"submissions/accepted/second.py": "#!/usr/bin/pypy2\nprint 2",
	}), "python3", "pypy3")
	for flags, want := range map[string]string{"": "pypy pypy python python", "--prefer pypy": "pypy pypy pypy pypy"} {
		verify := site.Submit(append([]string{"verify", "p", "--format", "jsonl"}, strings.Fields(flags)...)...)
		var languages []string
		for _, r := range testkit.JSONLines[runRecord](t, verify.Exits(0).Says("second.py is not run: it is written in Python 2").Stdout.String()) {
			languages = append(languages, r.Language)
		}
		testkit.SameText(t, strings.Join(languages, " "), want)
	}
}

func TestUnitTestsRunUnderPyPy(t *testing.T) {
	site := programSite(t, "pypy3")
	site.Write("test_sum.py", "import unittest\nfrom total import add\nclass Sum(unittest.TestCase):\n  def test_add(self): self.assertEqual(add(3, 4), 7)\n")
	site.Write("total.py", "def add(a, b): return a + b\n")
	if r := runRecords(t, site, 0, "test_sum.py", "total.py", "--prefer", "pypy", "--time-limit", "20s")[0]; r.Verdict != "AC" || r.Language != "pypy" {
		t.Errorf("got %s in %s: %s", r.Verdict, r.Language, r.Message)
	}
}

func TestPyPyIsSuggestedWhereCPythonIsSlow(t *testing.T) {
	const advice = "--prefer pypy"
	site := packageSite(t, doubling.With(fileTree{
		"problem.yaml":                           newFormat + "limits: {time_resolution: 0.1}",
		"submissions/accepted/slow.py":           "import time\nwhile time.process_time() < 0.2: pass\nprint(2 * int(input()))",
		"submissions/time_limit_exceeded/all.py": "while True: pass",
	}), "python3")
	stderr := site.Submit("verify", "p").Exits(0).Says("comes from accepted/slow.py under CPython", advice).Stderr.String()
	if strings.Count(stderr, advice) != 1 {
		t.Errorf("a promised TLE needs no advice: %s", stderr)
	}
	site.Submit("verify", "p", "--time-limit", "0.1s").Exits(3).Says("breaks 1 promise, first that of accepted/slow.py", advice)
}

func TestBatchesOfTheReleaseWithFewerLanguagesResume(t *testing.T) {
	site := programSite(t, "python3", "pypy3", "ruby")
	old := site.WithBin(testkit.ReleasedBin(t))
	doubling.With(fileTree{
		"include/ruby/more.rb":      "",
		"submissions/accepted/a.py": pyPyLine + "print(2 * int(input()))",
		"submissions/accepted/b.rb": "puts 2 * gets.to_i",
	}).Write(t, site.Dir+"/p")
	for command, exit := range map[string]int{"verify p --batch verify": 0, "grade p p/submissions/accepted --batch grade": 3} {
		args := append(strings.Fields(command), "--format", "jsonl")
		printed := old.Submit(args...).Exits(exit).Stdout.String()
		wantOldFields(t, site.Submit(args...).Exits(exit).Stdout.String(), printed)
	}
}
