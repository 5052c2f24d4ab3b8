package e2e

import (
	"strings"
	"testing"

	"gradestream/internal/testkit"
)

const (
	cDriver    = "#include <stdio.h>\nint add(int, int);\n" + `int main(void) { int a, b; if (scanf("%d %d", &a, &b) == 2) printf("%d\n", add(a, b)); return 0; }`
	cDemo      = "#include <stdio.h>\n" + cAdd + `int main(void) { puts("demo"); return 0; }`
	pyAdd      = "def add(a, b): return a + b\n"
	pyDriver   = "import sys\nfrom solution import add\nprint(add(*map(int, sys.stdin.read().split())))\n"
	javaDriver = "public class Driver { public static void main(String[] x) { var in = new java.util.Scanner(System.in); " +
		"System.out.println(Calc.add(in.nextInt(), in.nextInt())); } }"
	javaDemo = `public class Calc { static int add(int a, int b) { return a + b; } public static void main(String[] x) { System.out.println("demo"); } }`
	goDriver = "package main\nimport \"fmt\"\nfunc main() { var a, b int; fmt.Scan(&a, &b); fmt.Println(add(a, b)) }\n"
	goDemo   = "package main\nimport \"fmt\"\nfunc add(a, b int) int { return a + b }\nfunc main() { fmt.Println(\"demo\") }\n"
)

// gradedAs is a hand-in, its verdict on the first test, and a part of its message or notes.
type gradedAs struct {
	files         testkit.Files
	verdict, says string
}

// expectGrades grades a class on the site's tests, as the batch hw.
func expectGrades(t *testing.T, site *testkit.Site, code int, class map[string]gradedAs) {
	t.Helper()
	for name, handIn := range class {
		handIn.files.Write(t, site.Dir+"/class/"+name)
	}
	records := firstRecords(t, site, code, "grade", "tests", "class", "--time-limit", "20s", "--batch", "hw")
	for name, want := range class {
		if r := records[name]; r.Verdict != want.verdict || !strings.Contains(r.Message+r.notes(), want.says) {
			t.Errorf("%s: got %s %q %q, want %s %q", name, r.Verdict, r.Message, r.Notes, want.verdict, want.says)
		}
	}
}

func TestTheTeachersMainWinsInEveryLanguage(t *testing.T) {
	site := sumSite(t, "gcc", "python3", "javac", "go")
	testkit.Files{
		"gradestream.yaml": "with: [driver.c, driver.py, Driver.java, driver.go]\nflags: {c: [-Wall, -Werror]}\n",
		"driver.c":         cDriver, "driver.py": pyDriver, "Driver.java": javaDriver, "driver.go": goDriver,
	}.Write(t, site.Dir+"/tests")
	expectGrades(t, site, 3, map[string]gradedAs{
		"c-demo":       {testkit.Files{"sum.c": cDemo}, "AC", ""},
		"c-own-main":   {testkit.Files{"src/add.c": cAdd, "src/main.c": "int main(void) { return broken; }"}, "AC", ""},
		"c-own-driver": {testkit.Files{"add.c": strings.Replace(cAdd, "+", "-", 1), "driver.c": stdio + `int main(void) { puts("7"); }`}, "WA", "in place of driver.c"},
		"c-all-in-one": {testkit.Files{"driver.c": cDemo}, "AC", ""},
		"c-same-name":  {testkit.Files{"driver.c": cAdd, "util.c": "int twice(int a) { return 2 * a; }"}, "AC", ""},
		"py-package":   {testkit.Files{"solution.py": "from pkg.driver import add\n", "pkg/driver.py": pyAdd}, "AC", ""},
		"java-packages": {testkit.Files{
			"hw/Calc.java":   "package hw;\npublic class Calc { public static int zero; static int add(int a, int b) { return hw.util.U.sum(a, b); } }",
			"hw/util/U.java": "package hw.util;\nimport hw.Calc;\npublic class U { public static int sum(int a, int b) { return a + b + Calc.zero; } }",
		}, "AC", ""},
		"c-no-add":     {testkit.Files{"sum.c": stdio + `int main(void) { puts("7"); }`}, "CE", "add"},
		"c-warns":      {testkit.Files{"sum.c": "int add(int a, int b) { int unused; return a + b; }"}, "CE", "unused"},
		"c-versions":   {testkit.Files{"a.c": cAdd, "b.c": cAdd + "int other;"}, "UNGRADED", "a.c, b.c"},
		"py-named":     {testkit.Files{"solution.py": pyAdd + "if __name__ == '__main__': print('demo')\n", "main.py": "print(input())"}, "AC", ""},
		"py-deep":      {testkit.Files{"hw/src/solution.py": "from util import add\n", "hw/src/util.py": pyAdd, "notes.py": ""}, "AC", ""},
		"py-misnamed":  {testkit.Files{"Homework 1.py": pyAdd}, "AC", "Homework 1.py was taken for it"},
		"py-no-add":    {testkit.Files{"sum.py": pySum}, "RTE", "solution"},
		"java-demo":    {testkit.Files{"Calc.java": javaDemo, "Main.java": "public class Main { public static void main(String[] x) {} }"}, "AC", ""},
		"java-package": {testkit.Files{"src/hw/Calc.java": "package hw;\n" + javaDemo}, "AC", "moved to the package"},
		"go-demo":      {testkit.Files{"hw/sum.go": goDemo, "notes/x.txt": ""}, "AC", ""},
	})
}

func TestADriverMayIncludeTheHandIn(t *testing.T) {
	site := sumSite(t, "gcc")
	testkit.Files{"gradestream.yaml": "with: [driver.c]", "driver.c": "#include \"add.c\"\n" + cDriver}.Write(t, site.Dir+"/tests")
	expectGrades(t, site, 0, map[string]gradedAs{
		"named":    {testkit.Files{"add.c": cDemo}, "AC", ""},
		"misnamed": {testkit.Files{"hw1.c": cDemo}, "AC", "hw1.c was taken for it"},
	})
}

func TestATeachersLibraryLeavesTheStartToTheStudent(t *testing.T) {
	site := sumSite(t, "python3")
	testkit.Files{
		"gradestream.yaml": "with: [calc.py, zero.txt]", "zero.txt": "0", "calc.py": pyAdd + "if __name__ == '__main__': print('demo')\n",
	}.Write(t, site.Dir+"/tests")
	expectGrades(t, site, 0, map[string]gradedAs{
		"uses-it": {testkit.Files{"a.py": "import calc\nprint(calc.add(*map(int, input().split())) + int(open('zero.txt').read()))"}, "AC", ""},
		"alone":   {testkit.Files{"a.py": pySum}, "AC", ""},
	})
}

func TestARejudgeTakesTheTeachersFilesAsTheyAreNow(t *testing.T) {
	site := sumSite(t, "gcc")
	testkit.Files{"gradestream.yaml": "with: [driver.c]", "driver.c": "int main(void) { return 0; }"}.Write(t, site.Dir+"/tests")
	expectGrades(t, site, 0, map[string]gradedAs{"ana": {testkit.Files{"sum.c": cDemo}, "WA", ""}, "bo": {testkit.Files{"sum.c": cAdd}, "WA", ""}})
	site.Output("rejudge", "hw", "--batch", "same")
	expectChanges(t, site, "hw", "same")
	site.Write("tests/driver.c", cDriver)
	site.Output("rejudge", "hw", "--problem", "tests", "--batch", "mended")
	expectChanges(t, site, "hw", "mended", "ana WA>AC 1:1+1", "bo WA>AC 1:1+1")
}

func TestAPackagesIncludedMainWins(t *testing.T) {
	site := programSite(t, "gcc", "javac")
	testkit.Files{
		"p/problem.yaml": "name: Sum\n", "p/data/secret/1.in": "3 4\n", "p/data/secret/1.ans": "7\n",
		"p/include/c/driver.c": cDriver, "p/include/java/Driver.java": javaDriver, "class/ana.c": cDemo, "class/Calc.java": javaDemo,
	}.Write(t, site.Dir)
	records := firstRecords(t, site, 0, "grade", "p", "class", "--time-limit", "20s")
	for _, name := range []string{"ana.c", "Calc.java"} {
		if r := records[name]; r.Verdict != "AC" {
			t.Errorf("%s: got %s %q", name, r.Verdict, r.Message)
		}
	}
}

func TestAModuleNamedAsALibraryIsTheStudents(t *testing.T) {
	site := sumSite(t, "python3")
	testkit.Files{"gradestream.yaml": "with: [driver.py]", "driver.py": "from statistics import add\nprint(add(3, 4))\n"}.Write(t, site.Dir+"/tests")
	expectGrades(t, site, 0, map[string]gradedAs{"wrong": {testkit.Files{"mine.py": "def add(a, b): return 0\n"}, "WA", "mine.py was taken"}})
}

func TestALibraryIsNotTakenFromTheHandIn(t *testing.T) {
	site := sumSite(t, "python3")
	testkit.Files{
		"gradestream.yaml": "with: [driver.py]", "driver.py": "import math, solution\nopen('solution.py')\nprint(solution.add(3, int(math.sqrt(16))))\n",
	}.Write(t, site.Dir+"/tests")
	expectGrades(t, site, 0, map[string]gradedAs{"ana": {testkit.Files{"hw/solution.py": pyAdd, "hw/old.py": "def sqrt(x): return 0\n", "cv.pdf": ""}, "AC", ""}})
}
