package project

import (
	"encoding/json"
	"strings"
	"testing"

	"gradestream/internal/language"
)

const (
	pyOtherReads = "print(int(input()) * 2)\n"
	pyGame       = "import random\nrandom.seed()\ndef play():\n    print(input())\n"
	javaScans    = "new Scanner(System.in);"
)

// checkStarts compares only the start, or the files that are undecided.
func checkStarts(t *testing.T, cases map[string]projectCase) {
	t.Helper()
	for name, test := range cases {
		got := describe(test.files, test.main)
		if !strings.HasPrefix(got, "undecided") {
			got = got[strings.Index(got, " ")+1 : strings.Index(got, ":")]
		}
		if got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, test.want)
		}
	}
}

func TestATestThatFeedsInputIsNoStart(t *testing.T) {
	beside := func(name, text string) files { return files{"sum.py": pyGuarded, name: text} }
	const ownTests = "import unittest, aid\nclass T(unittest.TestCase):\n    @patch('sys.stdin')\n    def test(s): pass\n"
	checkStarts(t, map[string]projectCase{
		"a patch":            {beside("checks.py", "import io, unittest, sum\nwith patch('sys.stdin'): sum.main()"), "", "sum.py"},
		"a subprocess":       {beside("try.py", "import subprocess\nsubprocess.run(['python', 'sum.py'], stdin=f)"), "", "sum.py"},
		"no framework":       {beside("try.py", "import sum\nold = sys.stdin\nsys.stdin = io.StringIO('1')\nsum.main()"), "", "sum.py"},
		"a framework":        {beside("test_sum.py", "import pytest, sum\ninput('Press Enter')"), "", "sum.py"},
		"a test by hand":     {beside("test_sum.py", "import sum\nprint(sum.f(input()))"), "", "undecided: sum.py, test_sum.py"},
		"tests of its own":   {files{"sum.py": ownTests + pyReads, "aid.py": pyLibrary, "gen.py": "print(1)"}, "", "sum.py"},
		"an input wrapper":   {files{"run.py": "import game\nsys.stdin = io.StringIO(sys.stdin.read())\ngame.play()", "game.py": pyGame}, "", "run.py"},
		"Java sets a stream": {files{"Sum.java": javaMain("Sum", javaScans), "Try.java": javaMain("Try", "var old = System.in; System.setIn(x); Sum.main(null);")}, "", "Sum.java"},
	})
}

func TestMainDoesNotWinOverAnotherVersion(t *testing.T) {
	pair := func(a, b string) files { return files{a: pyReads, b: pyOtherReads} }
	built := func(name, text string) files { return files{"main.c": cReads, "src/sum.c": cReads + "//", name: text} }
	checkStarts(t, map[string]projectCase{
		"an old main":        {pair("old/main.py", "sum.py"), "", "undecided: old/main.py, sum.py"},
		"a later main":       {pair("main.py", "main_v2.py"), "", "undecided: main.py, main_v2.py"},
		"a deeper rival":     {pair("main.py", "final/sum.py"), "", "undecided: main.py, final/sum.py"},
		"an old rival":       {pair("main.py", "backup/sum.py"), "", "main.py"},
		"all in old/":        {pair("old/main.py", "old/sum.py"), "", "undecided: old/main.py, old/sum.py"},
		"an aid":             {pair("main.py", "tools/view.py"), "", "main.py"},
		"only the old reads": {files{"old/main.py": pyReads, "sum.py": "print(7)"}, "", "undecided: old/main.py, sum.py"},
		"main uses it":       {files{"main.py": "import aid\nprint(aid.main())", "aid.py": pyGuarded}, "", "main.py"},
		"a word in a string": {files{"Main.java": javaMain("Main", javaScans+`p("Sum");`), "Sum.java": javaMain("Sum", javaScans)}, "", "undecided: Main.java, Sum.java"},
		"make":               {built("Makefile", "# main.c\nmain: $(SRC)/sum.o\n\tcc -o main $^\nclean:\n\trm main.o"), "", "src/sum.c"},
		"CMake":              {built("CMakeLists.txt", "add_executable(main src/sum.c)"), "", "src/sum.c"},
		"make builds both":   {built("Makefile", "a: main.c\nb: src/sum.c"), "", "undecided: main.c, src/sum.c"},
		"a wildcard":         {built("Makefile", "a: *.c\nb: src/sum.c"), "", "undecided: main.c, src/sum.c"},
		"a folder's own":     {built("src/Makefile", "sum: sum.c"), "", "undecided: main.c, src/sum.c"},
		"--main, exact":      {pair("sum.py", "old/sum.py"), "./sum.py", "sum.py"},
		"--main, the deeper": {pair("sum.py", "old/sum.py"), "old/sum.py", "old/sum.py"},
		"--main, least deep": {pair("hw/sum.py", "hw/v1/sum.py"), "sum", "hw/sum.py"},
		"--main, old on top": {pair("old/sum.py", "hw/src/sum.py"), "sum.py", "undecided: hw/src/sum.py, old/sum.py"},
	})
}

func TestAProgramGoesBeforeItsLibrary(t *testing.T) {
	for _, call := range []string{
		"import game\nresult = game.play()", "import game\nraise SystemExit(game.play())", "from game import play as go\n_ = [go() for _ in 'a']",
		"from game import *\nclass App:\n    def __init__(self): play()\napp: App = App()", "import game\nif __name__ == '__main__':\n    print(f'{game.play()}')",
	} {
		for _, extra := range []string{"", "input = sys.stdin.readline\n", "if __name__ == '__main__':\n    print('play')\n"} {
			checkStarts(t, map[string]projectCase{call + extra: {files{"app.py": call, "game.py": pyGame + extra}, "", "app.py"}})
		}
	}
	driven := files{"SumTester.java": javaMain("SumTester", "Sum.run();"), "Sum.java": javaClass("Sum", javaScans)}
	checkStarts(t, map[string]projectCase{
		"a launcher":           {files{"app.py": "import aid\naid.main()", "aid.py": pyGuarded}, "", "app.py"},
		"a driver":             {driven.With(files{"Scratch.java": javaMain("Scratch", "")}), "", "SumTester.java"},
		"a driver or a reader": {driven.With(files{"Other.java": javaMain("Other", javaScans)}), "", "undecided: Other.java, SumTester.java"},
		"a tester":             {driven.With(files{"App.java": javaMain("App", "Sum.run();")}), "", "App.java"},
	})
}

func TestImportsAreFoundOnPythonsPath(t *testing.T) {
	check(t, map[string]projectCase{
		"an added folder": {
			files{"run.py": "sys.path.append('./src')\nimport game\ngame.play()", "src/game.py": pyGame}, "",
			"python run.py: run.py src/game.py +gradestream_start.py",
		},
		"beside the start": {
			files{"run.py": "import lib.calc\n" + pyReads, "lib/calc.py": "import utils", "lib/utils.py": "", "utils.py": "import more", "more.py": ""}, "",
			"python run.py: lib/calc.py lib/utils.py more.py run.py utils.py",
		},
	})
}

func TestASourceFileGoesBeforeANotebook(t *testing.T) {
	for _, test := range []struct{ name, text, want string }{
		{"sum.py", pyReads, "sum.py"}, {"sum.py", "print(1)", "main.py"}, {"starter.py", pyReads, "main.py"},
	} {
		sources := []language.File{{Path: "main.py", Content: []byte(pyOtherReads)}, {Path: test.name, Content: []byte(test.text)}}
		found, err := Find(HandIn{Sources: sources, Unwrapped: []string{"main.py"}}, Options{Languages: language.BuiltIn()})
		if err != nil || found.Main != test.want {
			t.Errorf("%+v: got %+v, %v", test, found, err)
		}
	}
}

func notebookOf(t *testing.T, cells ...string) Notebook {
	t.Helper()
	for i, cell := range cells {
		text, err := json.Marshal(cell)
		if err != nil {
			t.Fatal(err)
		}
		cells[i] = `{"cell_type": "code", "source": ` + string(text) + `}`
	}
	book, err := ReadNotebook([]byte(`{"cells": [` + strings.Join(cells, ",") + `]}`))
	if err != nil {
		t.Fatal(err)
	}
	return book
}

func TestMagicsAreOnlyWhereAStatementBegins(t *testing.T) {
	for _, cell := range []string{"a = (7\n  %m)", "a = 7 \\\n%m", "a = '''\n%d\n!x\nwhy?\n'''", "a = [b\n!=c]"} {
		if got := string(notebookOf(t, cell).Source); got != cell+"\n\n" {
			t.Errorf("%q became %q", cell, got)
		}
	}
	got := string(notebookOf(t, "!echo (it's\n%time a = f()\nif a: # (\n  ! ls\nlen?").Source)
	if want := "pass\na = f()\nif a: # (\n  pass\npass\n\n"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestWritefileCellsBecomeFiles(t *testing.T) {
	book := notebookOf(t, "%%writefile calc.py\nold", "%%writefile /content/calc.py\na = 1", "%%file -a calc.py\nb = 2", "%%writefile ..\nx", "import calc")
	if len(book.Written) != 1 || book.Written[0].Path != "calc.py" || string(book.Written[0].Content) != "a = 1\nb = 2\n" || string(book.Source) != "import calc\n\n" {
		t.Errorf("got %q and %+v", book.Source, book.Written)
	}
}
