package project

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"gradestream/internal/language"
	"gradestream/internal/testkit"
)

type files = testkit.Files

const (
	pyReads   = "print(sum(map(int, input().split())))\n"
	pyLibrary = "def add(a, b):\n    return a + b\n"
	pyGuarded = "def main():\n    print(input())\nif __name__ == '__main__':\n    main()\n"
	cReads    = "int main(void) { int a, b; scanf(\"%d%d\", &a, &b); return add(a, b); }\n"
	cAdd      = "int add(int a, int b) { return a + b; }\n"
	goReads   = "package main\nfunc main() { fmt.Scan(&a) }\n"
)

func javaClass(name, body string) string { return "public class " + name + " { " + body + " }\n" }

func javaMain(name, body string) string {
	return javaClass(name, "public static void main(String[] args) { "+body+" }")
}

// describe gives the start, then each file: one that is not compiled in brackets, and a generated one with a plus.
func describe(all files, main string) string {
	handIn := HandIn{Read: func(name string) []byte { return []byte(all[name]) }}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if slices.ContainsFunc(language.BuiltIn(), func(lang *language.Definition) bool { return lang.Uses(name) }) {
			handIn.Sources = append(handIn.Sources, language.File{Path: name, Content: []byte(all[name])})
		} else {
			handIn.Others = append(handIn.Others, name)
		}
	}
	found, err := Find(handIn, Options{Languages: language.BuiltIn(), Main: main})
	if undecided, ok := errors.AsType[*UndecidedError](err); ok {
		return "undecided: " + strings.Join(undecided.Files, ", ")
	}
	text := found.Language.Name + " " + cmp.Or(found.Class, found.Main) + ":"
	for _, file := range found.Files {
		switch {
		case file.From == "":
			text += " +" + file.Path
		case file.AsIs:
			text += " [" + file.Path + "]"
		default:
			text += " " + file.Path
		}
	}
	return text
}

type projectCase struct {
	files      files
	main, want string
}

func check(t *testing.T, cases map[string]projectCase) {
	t.Helper()
	for name, test := range cases {
		if got := describe(test.files, test.main); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, test.want)
		}
	}
}

func TestTheStartIsChosenOnEvidence(t *testing.T) {
	versions := files{"sum.py": pyReads, "sum - old.py": pyReads + "# old\n"}
	const scanner = "new Scanner(System.in);"
	check(t, map[string]projectCase{
		"two versions":           {versions, "", "undecided: sum - old.py, sum.py"},
		"--main":                 {versions, "SUM", "python sum.py: sum.py"},
		"--main that is missing": {files{"a.py": pyReads, "b.py": pyLibrary}, "sum.py", "python a.py: a.py"},
		"--main names a class":   {files{"x/A.java": "package p; " + javaMain("A", "") + "class B {}"}, "B", "java p.B: x/A.java"},
		"a copy":                 {files{"sum.py": pyReads, "sum (1).py": pyReads, "a/sum.py": pyReads}, "", "python sum.py: sum.py"},
		"the convention":         {files{"main.py": pyReads, "old.py": pyReads + "#"}, "", "python main.py: main.py"},
		"two folders of mains":   {files{"v1/main.py": pyReads, "v2/main.py": pyReads + "#"}, "", "undecided: v1/main.py, v2/main.py"},
		"convention or input":    {files{"main.py": "print(7)", "sum.py": pyReads}, "", "undecided: main.py, sum.py"},
		"an IDE's template":      {files{"Main.java": javaMain("Main", `p("Hello world!");`), "Sum.java": javaMain("Sum", scanner)}, "", "java Sum.java: Sum.java"},
		"who imports whom":       {files{"run.py": "import aid\n" + pyReads, "aid.py": pyGuarded}, "", "python run.py: aid.py run.py"},
		"a user or a test":       {files{"check.py": "import aid\nprint(aid.f())", "aid.py": pyGuarded}, "", "undecided: aid.py, check.py"},
		"a comment is no import": {files{"a.py": "# import b\n" + pyReads, "b.py": pyReads}, "", "undecided: a.py, b.py"},
		"who reads input":        {files{"gen.py": "print(1, 2) # input()", "sum.py": pyReads}, "", "python sum.py: sum.py"},
		"across languages":       {files{"gen.py": "print(1)", "plot.py": "print(2)", "sum.c": cReads}, "", "c sum.c: sum.c"},
		"two languages":          {files{"sum.py": pyReads, "sum.c": cReads}, "", "undecided: sum.c, sum.py"},
		"C beside C++":           {files{"sum.c": cReads, "play.cpp": "int main() {}"}, "", "c sum.c: sum.c"},
		"C with C++":             {files{"sum.c": cReads, "add.cpp": `extern "C" {` + cAdd + "}"}, "", "cpp sum.c: add.cpp sum.c"},
		"Maven names it": {
			files{"pom.xml": "<mainClass>B</mainClass>", "A.java": javaMain("A", scanner), "B.java": javaMain("B", scanner)}, "", "java B.java: B.java",
		},
		"nothing starts": {files{"add.c": cAdd, "add.h": ""}, "", "c : add.c add.h"},
	})
}

func TestTestsAndSetupScriptsAreNoPart(t *testing.T) {
	check(t, map[string]projectCase{
		"unittest":          {files{"sum.py": pyGuarded, "checks.py": "import unittest, sum\nunittest.main()"}, "", "python sum.py: sum.py"},
		"a test's name":     {files{"sum.py": pyGuarded, "test_sum.py": "import sum\nprint(sum)", "setup.py": "setup()"}, "", "python sum.py: sum.py"},
		"only called test":  {files{"test.py": "print(7)", "notes.md": ""}, "", "python test.py: test.py"},
		"a test that reads": {files{"Test.java": javaMain("Test", "Calc.of(System.in);"), "Calc.java": javaClass("Calc", "")}, "", "java Test.java: Calc.java Test.java"},
		"a driver":          {files{"test.c": "int main() { add(1, 2); }", "add.c": cAdd}, "", "c test.c: add.c test.c"},
		"a test's main":     {files{"sum.c": cReads, "add.c": cAdd + "#ifdef TEST\nint main() {}\n#endif\n", "tests/t.c": "int main() {}"}, "", "c sum.c: add.c sum.c"},
		"go test":           {files{"a.go": goReads, "a_test.go": "package main\nfunc TestA() {}"}, "", "go a.go: a.go"},
	})
}

func TestOnlyWhatTheStartNeedsIsCompiled(t *testing.T) {
	const header = "#include \"add.h\"\n"
	check(t, map[string]projectCase{
		"a draft":        {files{"sum.c": cReads, "add.c": cAdd, "draft.c": "int other() { return }"}, "", "c sum.c: add.c sum.c"},
		"an old part":    {files{"sum.c": header + cReads, "add.h": "", "add.c": cAdd, "add_old.c": cAdd + "//"}, "", "c sum.c: add.c add.h sum.c"},
		"a backup":       {files{"sum.c": cReads, "add.c": cAdd, "old/add.c": cAdd + "//"}, "", "c sum.c: add.c sum.c"},
		"two parts":      {files{"sum.c": cReads, "a.c": cAdd, "b.c": cAdd + "//"}, "", "undecided: a.c, b.c"},
		"overloads":      {files{"sum.cpp": cReads, "a.cpp": cAdd, "b.cpp": "double add(double a, double b) {}"}, "", "cpp sum.cpp: a.cpp b.cpp sum.cpp"},
		"static twins":   {files{"sum.c": cReads + "void f() { g(); }", "a.c": "static void h() {}" + cAdd, "b.c": "static void h() {} void g() {}"}, "", "c sum.c: a.c b.c sum.c"},
		"a variable":     {files{"sum.c": "extern int base, table[];" + cReads, "base.c": "int table[2] = {1, 2};", "n.c": "int n() {}"}, "", "c sum.c: base.c sum.c"},
		"an operator":    {files{"sum.cpp": cReads, "op.cpp": "namespace n { A operator+(A a, A b) {} void unused() {} }"}, "", "cpp sum.cpp: op.cpp sum.cpp"},
		"an old class":   {files{"Main.java": javaMain("Main", "Calc.f();"), "Calc.java": javaClass("Calc", ""), "Calc (1).java": javaClass("Calc", "int a;")}, "", "java Main.java: Calc.java Main.java"},
		"another lesson": {files{"a/Main.java": "package a;" + javaMain("Main", "Calc.f();"), "a/Calc.java": "package a;" + javaClass("Calc", ""), "b/Calc.java": "package b;" + javaClass("Calc", "")}, "", "java a/Main.java: a/Calc.java a/Main.java"},
		"an old main":    {files{"main.go": goReads, "old.go": goReads + "//", "add.go": "package main\nfunc add() {}"}, "", "go main.go: add.go main.go"},
	})
}

func TestFilesLieWhereTheProgramLooks(t *testing.T) {
	check(t, map[string]projectCase{
		"an include folder":   {files{"src/sum.c": "#include \"add.h\"\n#include <lib/b.h>\n" + cReads, "inc/add.h": "", "inc/lib/b.h": ""}, "", "c src/sum.c: inc/add.h inc/lib/b.h src/sum.c +src/add.h +lib/b.h"},
		"the system's header": {files{"sum.c": "#include \"string.h\"\n" + cReads, "String.h": ""}, "", "c sum.c: sum.c"},
		"an included source":  {files{"sum.c": "#include \"add.c\"\n" + cReads, "add.c": cAdd}, "", "c sum.c: [add.c] sum.c"},
		"data":                {files{"src/sum.py": "open('Words.txt')\n" + pyReads, "src/words.txt": "", "cv.pdf": ""}, "", "python src/sum.py: src/sum.py [src/words.txt] [Words.txt]"},
		"a folder of data":    {files{"sum.py": "open(f'maps/{n}.txt')\n" + pyReads, "maps/1.txt": ""}, "", "python sum.py: sum.py [maps/1.txt]"},
		"an own sample":       {files{"sum.py": "if exists('input.txt'): pass\n" + pyReads, "input.txt": ""}, "", "python sum.py: sum.py"},
		"a module": {
			files{"hw/go.mod": "module x.org/hw", "hw/cmd/main.go": "import \"x.org/hw/calc\"\n" + goReads, "hw/calc/a.go": "package calc", "hw/old/a.go": "package old"}, "",
			"go cmd/main.go: [go.mod] cmd/main.go [calc/a.go]",
		},
	})
}

func TestANotebooksCodeCellsAreItsSource(t *testing.T) {
	book, err := ReadNotebook([]byte(`{"cells": [
		{"cell_type": "markdown", "source": ["# Sum"]},
		{"cell_type": "code", "source": ["%matplotlib inline\n", "!pip install x\n", "a = (7\n", "% 2)"]},
		{"cell_type": "code", "source": "%%bash\nls"},
		{"cell_type": "code", "source": "print(a)"}]}`))
	if want := "pass\npass\na = (7\n% 2)\n\nprint(a)\n\n"; string(book.Source) != want || err != nil {
		t.Errorf("got %q, %v", book.Source, err)
	}
	for content, want := range map[string]string{
		`{"metadata": {"kernelspec": {"language": "R"}}}`: "in R", `{"cells": []}`: "without code", `{"cells`: "cannot be read",
	} {
		if _, err := ReadNotebook([]byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", content, err)
		}
	}
}
