package e2e

import (
	"path"
	"strings"
	"testing"

	"gradestream/internal/testkit"
)

const (
	cSum     = cAdd + cUseAdd
	makefile = "sum: sum.c\n\tcc -o sum sum.c\n"
)

func TestABuildCommandTakesThePlaceOfCompiling(t *testing.T) {
	site := sumSite(t, "gcc", "make")
	site.Write("tests/gradestream.yaml", "build: make\n")
	expectGrades(t, site, 3, map[string]gradedAs{
		"plain":   {testkit.Files{"Makefile": makefile, "sum.c": cSum}, "AC", ""},
		"windows": {testkit.Files{"hw/Makefile": strings.ReplaceAll(makefile, "\n", "\r\n"), "hw/sum.c": cSum, "report.pdf": ""}, "AC", ""},
		"stray":   {testkit.Files{"hw/Makefile": makefile, "hw/sum.c": cSum, "notes.txt": "", "try.py": ""}, "AC", ""},
		"folders": {testkit.Files{"Makefile": "all:\n\tcc -o bin/sum sum.c\n", "sum.c": cSum, "bin/.gitkeep": ""}, "AC", ""},
		"stale":   {testkit.Files{"Makefile": makefile, "sum.c": "int main(void) { return 0; }", "sum": "\x7fELF"}, "WA", ""},
		"broken":  {testkit.Files{"Makefile": makefile, "sum.c": "int main(void) { return missing; }"}, "CE", "missing"},
		"no-rule": {testkit.Files{"sum.c": cSum}, "CE", "makefile"},
		"two":     {testkit.Files{"Makefile": "all:\n\tcc -o x sum.c; cc -o y sum.c\n", "sum.c": cSum}, "JE", "made x, y"},
		"links":   {testkit.Files{"Makefile": makefile + "\tln -s ../../.. up\n", "sum.c": cSum}, "AC", ""},
	})
}

func TestACommandFindsTheProgramInAnyLanguage(t *testing.T) {
	site := programSite(t, "gcc", "python3")
	site.Write("tests/gradestream.yaml", "tests:\n  - {name: one, run: echo 3 4 | ./sum, output: '7'}\n")
	expectGrades(t, site, 0, map[string]gradedAs{
		"c":      {testkit.Files{"hw.c": cSum}, "AC", ""},
		"python": {testkit.Files{"hw.py": pySum}, "AC", ""},
		"broken": {testkit.Files{"hw.c": "int main("}, "CE", "hw.c"},
	})
}

func TestCommandsGradeShellScriptsAndExitCodes(t *testing.T) {
	site := programSite(t, "sh")
	site.Write("tests/gradestream.yaml", "tests:\n  - {name: one, run: ./fail.sh, output: sorry, exit: 3}\n")
	expectGrades(t, site, 0, map[string]gradedAs{
		"right":    {testkit.Files{"fail.sh": "#!/bin/sh\r\necho sorry\r\nexit 3\r\n"}, "AC", ""},
		"succeeds": {testkit.Files{"fail.sh": "echo sorry"}, "WA", "exited with code 0, and the test expects 3"},
		"silent":   {testkit.Files{"fail.sh": "exit 3"}, "WA", ""},
		"pretends": {testkit.Files{"fail.sh": "echo 'bash: line 1: sh: command not found' >&2; exit 127"}, "WA", "127"},
	})
}

func TestAToolThatTheGraderLacksIsNotTheStudentsFault(t *testing.T) {
	for _, settings := range []string{"build: no-such-tool\n", "tests: [{run: no-such-tool 2>&1, output: '7'}]", "with: [x.sh]\ntests: [{run: sh x.sh}]"} {
		t.Run(settings[:4], func(t *testing.T) {
			site := sumSite(t, "python3")
			site.Write("tests/gradestream.yaml", settings)
			site.Write("tests/x.sh", "no-such-tool\n")
			site.Write("ana.py", pySum)
			if got := site.Submit("grade", "tests", "ana.py", "--format", "jsonl").Exits(3).Stdout.String(); !strings.Contains(got, "needs no-such-tool") {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestEachTestStartsFromACleanCopy(t *testing.T) {
	site := programSite(t, "python3")
	const test = "  - {name: NAME, run: 'cat mark ~/mark; echo x >> mark; echo y > ~/mark; echo z > $TMPDIR/t', output: built, match: lines}\n"
	site.Write("tests/gradestream.yaml", "build: echo built > mark\ntests:\n"+strings.Replace(test, "NAME", "a", 1)+strings.Replace(test, "NAME", "b", 1))
	site.Write("ana.py", "")
	if got := site.Output("grade", "tests", "ana.py", "--format", "jsonl"); strings.Count(got, `"verdict":"AC"`) != 2 {
		t.Errorf("got %s", got)
	}
}

func TestInputAndOutputAsFiles(t *testing.T) {
	site := sumSite(t, "python3")
	site.Write("tests/gradestream.yaml", "input_file: cows.in\noutput_file: cows.txt\n")
	const total = "total = sum(map(int, open('cows.in').read().split()))\n"
	expectGrades(t, site, 0, map[string]gradedAs{
		"right":     {testkit.Files{"a.py": total + "print('noise'); print(total, file=open('cows.txt', 'w'))"}, "AC", ""},
		"prints":    {testkit.Files{"a.py": total + "print(total)"}, "WA", "wrote no file cows.txt; what it prints does not count"},
		"handed-in": {testkit.Files{"a.py": "name = 'cows.txt'", "cows.txt": "7\n"}, "WA", "wrote no file"},
		"links":     {testkit.Files{"a.py": "import os\ntry: os.symlink('" + site.Dir + "/tests/1.ans', 'cows.txt')\nexcept OSError: pass"}, "WA", "wrote no file"},
	})
}

func TestFilesAndProcessesAreAllowedApart(t *testing.T) {
	const writes = "import tempfile\nwith tempfile.TemporaryFile(): pass\n" + pySum
	const forks = "import subprocess\nsubprocess.run(['true'], check=True)\n" + pySum
	for allowed, verdicts := range map[string][2]string{"files": {"AC", "RTE"}, "processes": {"RTE", "AC"}} {
		t.Run(allowed, func(t *testing.T) {
			site := sumSite(t, "python3")
			site.Write("tests/gradestream.yaml", "allow: ["+allowed+"]\n")
			expectGrades(t, site, 0, map[string]gradedAs{
				"writes": {testkit.Files{"a.py": writes}, verdicts[0], ""}, "forks": {testkit.Files{"a.py": forks}, verdicts[1], ""},
			})
		})
	}
}

func TestASetupStepThatNeedsANetworkSaysSo(t *testing.T) {
	site := programSite(t, "gcc", "python3")
	site.Write("tests/.github/classroom/autograding.json", `{"tests": [
		{"name": "fetch", "setup": "sudo -H python3 -c 'import socket; socket.socket()'", "run": "cc -o sum sum.c && ./sum",
		 "input": "3 4", "output": "7", "comparison": "included", "timeout": 1}]}`)
	expectGrades(t, site, 0, map[string]gradedAs{"ana": {testkit.Files{"sum.c": cSum}, "AC", "cannot reach a network"}})
}

func TestTheExamplesOfDriversAndCommands(t *testing.T) {
	testkit.Need(t, "gcc", "make")
	for example, verdictOfB := range map[string]string{"driver": "RTE", "commands": "WA"} {
		t.Run(example, func(t *testing.T) {
			site := siteWithAssignment(t, example)
			book := gradebookRows(t, site.Output("grade", "tests", "class", "--time-limit", "20s", "--format", "csv"))
			verdicts := map[string]string{}
			for name, row := range book {
				verdicts[strings.TrimSuffix(name, path.Ext(name))] = row["verdict"]
			}
			if verdicts["student-a"] != "AC" || verdicts["student-b"] != verdictOfB {
				t.Errorf("got %v", book)
			}
		})
	}
}

func TestACommandFindsTheSourceThatItNames(t *testing.T) {
	site := programSite(t, "python3")
	site.Write("tests/gradestream.yaml", "tests: [{run: echo 3 4 | python3 sum.py, output: '7'}]")
	expectGrades(t, site, 0, map[string]gradedAs{
		"nested":   {testkit.Files{"lab/sum.py": pySum, "scratch.py": "print(1)"}, "AC", ""},
		"capital":  {testkit.Files{"Sum.py": pySum}, "AC", "Sum.py was taken for it"},
		"misnamed": {testkit.Files{"hw1.py": pySum}, "AC", "hw1.py was taken for it"},
	})
}

func TestTheTeachersMakefileCounts(t *testing.T) {
	site := sumSite(t, "gcc", "make")
	testkit.Files{"gradestream.yaml": "build: make\nwith: [Makefile]", "Makefile": makefile}.Write(t, site.Dir+"/tests")
	expectGrades(t, site, 0, map[string]gradedAs{
		"ana": {testkit.Files{"makefile": "all:\n\tcc -o sum other.c\n", "other.c": cSum, "sum.c": "int main(void) { return 0; }"}, "WA", ""},
	})
}

func TestUnitTestsMayStartWhatTheBuildMade(t *testing.T) {
	site := programSite(t, "gcc", "python3")
	testkit.Files{
		"gradestream.yaml": "build: cc -o sum sum.c",
		"test_sum.py": "import subprocess, unittest\nclass T(unittest.TestCase):\n" +
			"    def test_sum(self): self.assertEqual(subprocess.check_output('./sum', input=b'3 4'), b'7\\n')\n",
	}.Write(t, site.Dir+"/tests")
	expectGrades(t, site, 0, map[string]gradedAs{
		"right": {testkit.Files{"sum.c": cSum}, "AC", ""}, "wrong": {testkit.Files{"sum.c": "int main(void) { return 0; }"}, "WA", ""},
	})
}
