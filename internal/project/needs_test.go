package project

import (
	"strings"
	"testing"
)

func TestASampleIsToldFromDataByItsUse(t *testing.T) {
	const scan = `scanf("%d", &a);`
	c := func(body string) files { return files{"s.c": "int main() {\n" + body + "\n}"} }
	py := func(text string) files { return files{"s.py": text + "\n"} }
	for isGiven, programs := range map[bool][]files{
		false: {
			c(`FILE *f = fopen("n.txt", "r"); if (!f) f = stdin;`),
			c(`if (fopen("n.txt", "r")) freopen("n.txt", "r", stdin);` + scan),
			c("FILE *in = stdin;\nif (access(\"n.txt\", 0) == 0) { in = fopen(\"n.txt\", \"r\"); }"),
			c("FILE *f = fopen(\"n.txt\", \"r\");\nif (f != NULL) { fscanf(f, \"%d\", &a); } else {" + scan + "}"),
			c("FILE *f = fopen(\"n.txt\", \"r\");\nif (f) { solve(f); return 0; }\n" + scan),
			c("ifstream file(\"n.txt\");\nistream &in = file ? file : cin;"),
			c("ifstream file(\"n.txt\");\nif (file.good()) cin.rdbuf(file.rdbuf());"),
			py("print(open('n.txt').read() if exists('n.txt') else input())"),
			py("NAME = 'n.txt'\nif os.path.exists(NAME):\n    a = open(NAME).read()\nelse:\n    a = input()"),
			py("try:\n    a = open('n.txt').read()\nexcept OSError:\n    a = sys.stdin.read()"),
			py("try:\n    sys.stdin = open('n.txt')\nexcept OSError:\n    pass\nprint(input())"),
			py("def ask():\n    return input()\nif not Path('n.txt').exists():\n    a = ask()"),
			py("def get():\n    if isfile('n.txt'):\n        return open('n.txt').read()\n    return input()\nprint(get())"),
			py("def get(name):\n    if isfile(name):\n        return open(name).read()\n    return input()\nprint(get('n.txt'))"),
			{"s.c": "FILE *get(const char *name) { FILE *f = fopen(name, \"r\"); return f ? f : stdin; }\nint main() { get(\"n.txt\"); }"},
			{"S.java": javaMain("S", `Scanner in; try { in = new Scanner(new File("n.txt")); } catch (Exception e) { in = new Scanner(System.in); }`)},
			{"s.go": "package main\nfunc main() {\nf, err := os.Open(\"n.txt\")\nif err != nil {\nf = os.Stdin\n}\n}"},
		},
		true: {
			c(`FILE *f = fopen("n.txt", "r"); if (!f) { puts("no"); getchar(); return 1; }` + scan),
			c("FILE *f = fopen(\"n.txt\", \"r\");\nif (f == NULL) { puts(\"no\"); } else {" + scan + "}"),
			c("FILE *f = fopen(\"n.txt\", \"r\"); load(f);\nf = fopen(\"in.txt\", \"r\");\nif (!f) f = stdin;"),
			c("ifstream file(\"n.txt\");\nif (file.is_open()) { load(file); }\ncin >> a;"),
			py("words = open('n.txt').read()\nprint(1 if input() in words else 0)"),
			py("try:\n    words = open('n.txt').read()\nexcept OSError:\n    words = ''\nprint(input())"),
			py("if exists('n.txt'):\n    load('n.txt')\nprint(input())"),
			{"S.java": javaMain("S", `Scanner in = new Scanner(new File("n.txt")); load(in); in = new Scanner(System.in);`)},
		},
	} {
		for _, program := range programs {
			if got := describe(program.With(files{"n.txt": "7 7"}), ""); strings.Contains(got, "[n.txt]") != isGiven {
				t.Errorf("%q: got %s", program, got)
			}
		}
	}
}

func TestAnUnfinishedGuardIsReadToItsEnd(t *testing.T) {
	for name, whole := range map[string]string{
		"s.c":  "int main() { getchar(); f = fopen(\"n.txt\"); if (f) { return g(f); } else if (!f) x(); try { f; } catch (e) { } }",
		"s.py": "input()\nf = open('n.txt')\nif exists(f):\n  return g(f)\nelse: x()\ntry: f\nexcept: pass",
	} {
		for end := strings.Index(whole, "n.txt") + len("n.txt'"); end <= len(whole); end++ {
			if got := describe(files{name: whole[:end], "n.txt": ""}, ""); !strings.Contains(got, "[n.txt]") {
				t.Errorf("%q: got %s", whole[:end], got)
			}
		}
	}
}

func TestDataWhoseNameIsBuilt(t *testing.T) {
	cases := map[string]projectCase{}
	for _, name := range []string{`"save" + str(n) + ".csv"`, `f"save{n}.csv"`, `"save%d.csv" % n`, `glob("*.csv")[0]`} {
		cases[name] = projectCase{files{"hw/s.py": "open(" + name + ")", "hw/save1.csv": "", "hw/a.txt": ""}, "", "python hw/s.py: hw/s.py [hw/save1.csv] [save1.csv]"}
	}
	check(t, cases)
}

func TestNoSourceThatMayServeIsDropped(t *testing.T) {
	cases := map[string]projectCase{}
	for name, parts := range map[string][2]string{
		"braces":             {"extern int off;", "int off{0}; int n = 0;"},
		"a struct":           {"extern struct c { int a; } cfg;", "struct c cfg = {0}; void f() {}"},
		"extern by a macro":  {"EXTERN int off;", "int off = 0;"},
		"a constructor":      {"", "int plus() {} struct R { R() {} }; static R r;"},
		"no namespace":       {"", "int plus() {} namespace { R r; }"},
		"made by a macro":    {"", "int plus() {} DEFINE(add)"},
		"enabled elsewhere":  {"", "int f() {}\n#ifdef USE_MAIN\n" + cAdd + "#endif\n"},
		"a static prototype": {"static int h(); int h() {}", "static int h(); int h() {}" + cAdd},
		"static by a macro":  {"LOCAL int h() {}", "LOCAL int h() {}" + cAdd},
		"overloads":          {"void f(unsigned int) {} void g(int, A) {}", "void f(unsigned char) {} void g(int, B) {}" + cAdd},
		"const":              {"int A::f() {} const int n = 1;", "int A::f() const {} const int n = 1;" + cAdd},
		"systems":            {"#ifdef _WIN32\nvoid f() {}\n#endif\n", "#ifndef _WIN32\nvoid f() {}\n#else\nvoid f() {}\n#endif\n" + cAdd},
		"debugging":          {"#ifdef DEBUG\nvoid f() {}\n#endif\n", "#ifdef DEBUG\nvoid f() {}\n#endif\n" + cAdd},
	} {
		cases[name] = projectCase{files{"main.cpp": parts[0] + cReads, "part.cpp": parts[1]}, "", "cpp main.cpp: main.cpp part.cpp"}
	}
	cases["beside a second main"] = projectCase{files{"main.c": "EXTERN int off;" + cReads, "g.c": "int off = 0;", "gen.c": "int main() {}"}, "", "c main.c: g.c main.c"}
	cases["an include by macro"] = projectCase{files{"s.c": "#define H \"a.h\"\n#include H\n" + cReads, "inc/a.h": ""}, "", "c s.c: inc/a.h s.c +a.h"}
	cases["through a fragment"] = projectCase{files{"s.c": "int main() {\n#include \"a.inc\"\n}", "a.inc": "add(1, 2);", "add.c": cAdd}, "", "c s.c: add.c s.c [a.inc]"}
	check(t, cases)
}

func TestNearnessAloneChoosesNoVersion(t *testing.T) {
	const main, other = "#include \"add.h\"\n" + cReads, cAdd + "//"
	check(t, map[string]projectCase{
		"an old name":      {files{"s.c": cReads, "add_old.c": other, "src/add.c": cAdd}, "", "c s.c: s.c src/add.c"},
		"an old folder":    {files{"app/s.c": cReads, "app/old/add.c": other, "lib/add.c": cAdd}, "", "c app/s.c: app/s.c lib/add.c"},
		"any folder":       {files{"app/s.c": cReads, "app/x/add.c": other, "lib/add.c": cAdd}, "", "undecided: app/x/add.c, lib/add.c"},
		"hints at odds":    {files{"s.c": main, "add2.c": other, "src/add.c": cAdd, "add.h": ""}, "", "undecided: add2.c, src/add.c"},
		"another program":  {files{"a/s.c": cReads, "a/src/add.c": cAdd, "b/t.c": cReads + "//", "b/src/add.c": other}, "s.c", "c a/s.c: a/s.c a/src/add.c"},
		"copies":           {files{"s.c": cReads, "a/add.c": cAdd, "b/add.c": cAdd}, "", "c s.c: a/add.c s.c"},
		"variables":        {files{"s.c": "extern int n;" + cReads, "a.c": "int n = 1;", "b.c": "int n = 2;"}, "", "undecided: a.c, b.c"},
		"an old header":    {files{"src/s.c": main, "src/backup/add.h": "1", "include/add.h": "2"}, "", "c src/s.c: include/add.h src/s.c +src/add.h"},
		"any other header": {files{"src/s.c": main, "src/x/add.h": "1", "include/add.h": "2"}, "", "undecided: src/x/add.h, include/add.h"},
	})
}

func TestDeclaringTheSameMakesNoSourceNeeded(t *testing.T) {
	const declares = "int add(int a, int b); extern int n;\n"
	all := files{"s.c": declares + cReads, "add.c": cAdd, "draft.c": declares + "int f() { return }", "add_test.c": declares + "TEST(add) {}"}
	check(t, map[string]projectCase{"a draft and a test": {all, "", "c s.c: add.c s.c"}})
}
