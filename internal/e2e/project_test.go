package e2e

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"gradestream/internal/testkit"
)

const (
	pySum   = "print(sum(map(int, input().split())))\n"
	cAdd    = "int add(int a, int b) { return a + b; }\n"
	cUseAdd = stdio + `int main(void) { int a, b; scanf("%d %d", &a, &b); printf("%d\n", add(a, b)); }` + "\n"
)

func TestProjectsBuildAsForTheirAuthors(t *testing.T) {
	site := sumSite(t, "gcc", "g++", "python3", "javac", "go")
	const javaSum = "public static void main(String[] x) throws Exception { var in = new java.util.Scanner(System.in); " +
		"System.out.println(in.nextInt() + in.nextInt() + Main.zero()); }"
	const useCalc = "a, b = map(int, input().split())\nprint(calc.add(a, b))\n"
	const calc = "def add(a, b): return a + b\n"
	class := map[string]struct {
		files testkit.Files
		main  string
	}{
		"include-folder": {testkit.Files{
			"src/main.cpp": "#include \"Add.H\"\n#include <lib/add.h>\n" + cUseAdd, "src/add.cpp": "#include \"..\\include\\lib\\add.h\"\n" + cAdd,
			"include/lib/add.h": "#pragma once\nstruct Once {};\nint add(int, int);\n", "Makefile": "",
		}, "src/main.cpp"},
		"included": {testkit.Files{"sum.c": "#include \"parts/add.c\"\n" + cUseAdd, "parts/add.c": cAdd, "draft.c": "int f() { return }"}, "sum.c"},
		"gradle": {testkit.Files{
			"build.gradle": "", "src/main/resources/zero.txt": "0",
			"src/main/java/hw/App.java": "package hw; import hw.aid.Main; public class App { " + javaSum + " }",
			"src/main/java/hw/aid/Main.java": "package hw.aid; public class Main { public static void main(String[] x) {}\n" +
				`public static int zero() throws Exception { return Main.class.getResourceAsStream("/zero.txt").read() - '0'; } }`,
			"src/test/java/hw/AppTest.java": "import org.junit.Test; class AppTest {}",
		}, "hw.App"},
		"module": {testkit.Files{
			"hw/go.mod":                "module example.org/hw\n\ngo 1.22\n",
			"hw/cmd/sum/sum_v2.go":     "package main\nimport (\"fmt\"; \"example.org/hw/internal/calc\")\nfunc main() { var a, b int; fmt.Scan(&a, &b); fmt.Println(calc.Add(a, b)) }\n",
			"hw/internal/calc/calc.go": "package calc\nimport _ \"embed\"\n//go:embed one.txt\nvar one string\nfunc Add(a, b int) int { return (a + b) * len(one) }\n",
			"hw/internal/calc/one.txt": "1",
		}, "cmd/sum/sum_v2.go"},
		"package":  {testkit.Files{"src/hw/__init__.py": "", "src/hw/__main__.py": "from . import calc\n" + useCalc, "src/hw/calc.py": calc}, "src/hw/__main__.py"},
		"pycharm":  {testkit.Files{"app/run.py": "from lib import calc\n" + useCalc, "lib/calc.py": calc, "tests/test_calc.py": "import pytest"}, "app/run.py"},
		"data":     {testkit.Files{"hw/sum.py": "assert open('k.bin', 'rb').read() == b'\\r\\n'\n" + pySum, "hw/k.bin": "\r\n"}, "hw/sum.py"},
		"zipped":   {testkit.Files{"sum.c": cAdd + cUseAdd, "hw.zip": testkit.Files{"sum.c": cAdd + cUseAdd}.Zip(t)}, "sum.c"},
		"unzipped": {testkit.Files{"hw/sum.py": pySum, "hw.zip": testkit.Files{"sum.py": pySum}.Zip(t)}, "hw/sum.py"},
		"as-text":  {testkit.Files{"sum.py.txt": pySum}, "sum.py"},
		"notebook": {testkit.Files{"sum.ipynb": `{"cells": [{"cell_type": "code", "source": ` + strconv.Quote(pySum) + `}]}`}, "sum.py"},
	}
	for name, handIn := range class {
		handIn.files.Write(t, filepath.Join(site.Dir, "class", name))
	}
	records := firstRecords(t, site, 0, "grade", "tests", "class", "--time-limit", "20s", "--batch", "hw")
	book := gradebookRows(t, site.Output("replay", "hw", "--format", "csv"))
	planned := gradebookRows(t, site.Output("grade", "tests", "class", "--dry-run", "--format", "csv"))
	for name, handIn := range class {
		if r := records[name]; r.Verdict != "AC" || r.Main != handIn.main || book[name]["main"] != handIn.main {
			t.Errorf("%s: got %s %q from %q, want AC from %s", name, r.Verdict, r.Message, r.Main, handIn.main)
		}
		if got := planned[name]["main"]; got != handIn.main && got != "src/main/java/hw/App.java" {
			t.Errorf("%s: the dry run starts %q", name, got)
		}
	}
	for _, name := range []string{"include-folder", "pycharm", "zipped", "module"} {
		if notes := records[name].Notes; notes != nil {
			t.Errorf("%s has the notes %q", name, notes)
		}
	}
	site.Output("rejudge", "hw", "--batch", "again")
	expectChanges(t, site, "hw", "again")
}

func TestTwoVersionsAreUngradedUntilMainNamesOne(t *testing.T) {
	site := sumSite(t, "python3")
	testkit.Files{"ana/sum.py": pySum, "ana/sum v1.py": "print(input())", "bo/add.py": pySum, "bo/cv.pdf": ""}.Write(t, site.Dir+"/class")
	r := firstRecords(t, site, 3, "grade", "tests", "class")["ana"]
	if r.Verdict != "UNGRADED" || !strings.Contains(r.Message, "sum v1.py, sum.py") || !strings.Contains(r.Message, "--main") {
		t.Errorf("got %+v", r)
	}
	records := firstRecords(t, site, 0, "grade", "tests", "class", "--main", "sum.py")
	if ana, bo := records["ana"], records["bo"]; ana.Verdict != "AC" || bo.Verdict != "AC" || !strings.Contains(bo.notes(), "There is no sum.py") {
		t.Errorf("got %+v and %+v", ana, bo)
	}
}

func TestInAClassOfProgramsTextIsNobodysAnswer(t *testing.T) {
	site := sumSite(t, "python3")
	strays := testkit.Files{
		"saved/output.txt": "7\n", "named/1.out": "7\n", "built/a.out": "\x7fELF\x02",
		"scala/Sum.scala": "object Sum", "scala/1.out": "7\n", "script/Sum.cs": "", "script/gen.py": "print(7)",
	}
	strays.With(testkit.Files{"ana/sum.py": pySum, "bo.py": pySum}).Write(t, site.Dir+"/class")
	records := firstRecords(t, site, 3, "grade", "tests", "class")
	for name, says := range map[string]string{
		"saved": "give it by its own name", "named": "no source code", "built": "a compiled program", "scala": "Sum.scala is source code in Scala", "script": "Sum.cs is source code in C#",
	} {
		if r := records[name]; r.Verdict != "UNGRADED" || !strings.Contains(r.Message, says) {
			t.Errorf("%s: got %s %q", name, r.Verdict, r.Message)
		}
	}
	testkit.Files{"ana/output.txt": "7\n", "bo.txt": "7\n", "cy/1.out": "7\n", "cy/README.txt": "", "di.py": pySum}.Write(t, site.Dir+"/answers")
	for name, r := range firstRecords(t, site, 0, "grade", "tests", "answers", "class/saved/output.txt") {
		if r.Verdict != "AC" {
			t.Errorf("%s: got %s %q", name, r.Verdict, r.Message)
		}
	}
}

func TestALargeClassEndsWithAFewLines(t *testing.T) {
	site := sumSite(t, "sh")
	useLanguages(site, shellLanguage)
	kinds := []testkit.Files{
		{"a.sh": "echo 7", "report.pdf": "", "Makefile": ""}, {"a.sh": "echo 7", "b.sh": "echo 8"}, {"Sum.scala": ""}, {"essay.docx": ""}, {"a.sh": "echo 7"},
	}
	for i := range 300 {
		kinds[i%len(kinds)].Write(t, fmt.Sprintf("%s/class/s%03d", site.Dir, i))
	}
	stderr := gradePrograms(site, "tests", "class", "--format", "csv").Exits(3).Stderr.String()
	lines := strings.Split(strings.TrimSpace(stderr), "\n")
	if len(lines) > 10 {
		t.Fatalf("got %d lines:\n%.2000s", len(lines), stderr)
	}
	for i, want := range []string{"--main names the start: s001, s006, s011 and 57 more", "not run: s002", "nothing to grade: s003", "left out: s000"} {
		if line := lines[len(lines)-5+i]; !strings.Contains(line, "60 submissions") || !strings.Contains(line, want) {
			t.Errorf("got %q, want %q", line, want)
		}
	}
}
