package e2e

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gradestream/internal/testkit"
)

func readFile(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	succeeds(t, err)
	return string(content)
}

func filesIn(t *testing.T, tree fs.FS) testkit.Files {
	t.Helper()
	files := testkit.Files{}
	succeeds(t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(tree, name)
		files[name] = string(content)
		return err
	}))
	return files
}

func filesOfZip(t *testing.T, name string) testkit.Files {
	t.Helper()
	archive, err := zip.OpenReader(name)
	succeeds(t, err)
	defer archive.Close()
	return filesIn(t, archive)
}

func expectNames(t *testing.T, files testkit.Files, want ...string) {
	t.Helper()
	testkit.SameText(t, strings.Join(slices.Sorted(maps.Keys(files)), "\n"), strings.Join(want, "\n"))
}

func TestLateWorkGoesIntoACanvasGradebook(t *testing.T) {
	site := programSite(t, "python3")
	const double, square, wrong = "print(2 * int(input()))\n", "print(int(input()) ** 2)\n", "print(0)\n"
	testkit.Files{
		"hw/ex1/1.in": "3\n", "hw/ex1/1.ans": "6\n", "hw/ex2/1.in": "3\n", "hw/ex2/1.ans": "9\n",
		"first/leeana_11_501_ex1.py": double, "first/leeana_11_502_ex2.py": wrong,
		"first/ngbo_12_503_ex1.py": wrong, "first/ngbo_12_504_ex2.py": square, "first/gone_13_505_ex1.py": double,
		"late/leeana_LATE_11_601_ex2.py": square, "late/de_la_cy_LATE_14_602_essay.pdf": "%PDF",
		"canvas.csv": "Student;ID;Section;Quiz (7);HW (8)\r\n  Points Possible;;;5,00;15,00\r\nLee, Ana;11;A;4,00;\r\nNg, Bo;12;A;;\r\nCy;14;A;;\r\nDi;15;A;;\r\n",
	}.Write(t, site.Dir)
	gradePrograms(site, "hw", "first", "--batch", "first").Exits(3)
	gradePrograms(site, "hw", "late", "--batch", "late").Exits(3)
	grades := site.Submit("export", "grades", "first", "late").Exits(3).Says("de_la_cy (UNGRADED on ex1")
	testkit.SameText(t, grades.Stdout.String(),
		"submission,id,ex1,ex2,points,max_points,late\ngone,13,1,,1,2,\nleeana,11,1,1,2,2,yes\nngbo,12,0,1,1,2,\nde_la_cy,14,,,,2,yes\n")
	filled := site.Submit("export", "grades", "first", "late", "--into", "canvas.csv").Exits(3).Says("no hand-in (1): Di", "not found in canvas.csv (1): gone")
	testkit.SameText(t, filled.Stdout.String(),
		"Student;ID;Section;Quiz (7);HW (8)\r\n  Points Possible;;;5,00;15,00\r\nLee, Ana;11;A;4,00;15,00\r\nNg, Bo;12;A;;7,50\r\nCy;14;A;;\r\nDi;15;A;;\r\n")
	site.Submit("export", "grades", "first", "--into", "canvas.csv", "--column", "Exam").Exits(2).Says(`canvas.csv: line 1: no column is called "Exam"`)

	site.Submit("export", "feedback", "late", "--output", "late.zip").Exits(3)
	expectNames(t, filesOfZip(t, site.Dir+"/late.zip"), "de la cy_14_602_feedback.txt", "leeana_11_601_feedback.txt")
	site.Submit("export", "sources", "first", "--output", "one", "--submission", "12").Exits(0)
	expectNames(t, filesIn(t, os.DirFS(site.Dir+"/one")), "ngbo/ex1/ex1.py", "ngbo/ex2/ex2.py")
}

func TestAnExportStaysInItsFolderAndDestroysNothing(t *testing.T) {
	site := sumSite(t, "python3")
	var lines strings.Builder
	for _, name := range []string{"../../up", "/etc/x", "..", "Ana", "ana", "CON", `a\b:c`, "-rf", "x_7_y"} {
		fmt.Fprintf(&lines, `{"id": %q, "language": "python", "source": %q}`+"\n", name, pySum)
	}
	site.Write("class.jsonl", lines.String())
	gradePrograms(site, "tests", "class.jsonl", "--batch", "b").Exits(0)
	site.Submit("export", "sources", "b", "--output", "deep/out").Exits(0)
	var folders []string
	for name, content := range filesIn(t, os.DirFS(site.Dir+"/deep")) {
		folders = append(folders, path.Dir(name))
		if strings.TrimSpace(content) != strings.TrimSpace(pySum) {
			t.Errorf("%s holds %q", name, content)
		}
	}
	slices.Sort(folders)
	testkit.SameText(t, strings.Join(folders, " "), "out/Ana out/_ out/_-rf out/_.._.._up out/_CON out/_etc_x out/a_b_c out/ana (2) out/x_7_y")

	site.Submit("export", "sources", "b", "--output", "deep/out").Exits(2).Says("already holds")
	site.Submit("export", "feedback", "b", "--output", "tests").Exits(2).Says("already holds")
	site.Write("class.zip", testkit.Files{"a.py": pySum}.Zip(t))
	site.Submit("export", "feedback", "b", "--output", "class.zip").Exits(2).Says("is no earlier export")
	for _, output := range []string{"again", "again", "again.zip", "again.zip"} {
		site.Submit("export", "feedback", "b", "--output", output).Exits(0).Says("wrote 9 texts")
	}
	site.Submit("export", "feedback", "b", "--output", "x", "--visible", "typo/*").Exits(2).Says("matches no test")
	site.Submit("export", "sources", "b", "--output", "x", "--submission", "nobody").Exits(2).Says(`no submission "nobody"`)
}

// secretMaker makes words that nothing but a leak can put in a text.
type secretMaker struct {
	rng  *rand.Rand
	made []string
}

func (m *secretMaker) next() string {
	word := fmt.Sprintf("Z%016x", m.rng.Uint64())
	m.made = append(m.made, word)
	return word
}

// fill gives each SECRET a word of its own.
func (m *secretMaker) fill(files testkit.Files) testkit.Files {
	filled := testkit.Files{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		filled[name] = regexp.MustCompile("SECRET").ReplaceAllStringFunc(files[name], func(string) string { return m.next() })
	}
	return filled
}

// leaked finds even a part of a word, in any letter case.
func (m *secretMaker) leaked(text string) string {
	const partSize = 8
	text = strings.ToLower(text)
	for _, word := range m.made {
		for i := 1; i+partSize <= len(word); i++ {
			if strings.Contains(text, word[i:i+partSize]) {
				return word
			}
		}
	}
	return ""
}

// leakyPrograms show what they get in every way that a verdict has room for, and in seeded mixtures of those.
func leakyPrograms(rng *rand.Rand) testkit.Files {
	const gather = "import glob, os, sys\ns = sys.stdin.read() + ' '.join(sys.argv) + ''.join(open(f).read() for f in glob.glob('*.txt'))\n"
	steps := []string{
		"print(s, flush=True)", "print(s, file=sys.stderr)", "raise ValueError(s)", "sys.exit(s)", "__import__(s.split()[0])",
		"open('/' + s.split()[0], 'w')", "print(s.upper())", "os.abort()", "assert False, s",
	}
	class := testkit.Files{}
	for i := range len(steps) + 4 {
		program := steps[i%len(steps)]
		if i >= len(steps) {
			program = steps[rng.IntN(2)] + "\n" + steps[rng.IntN(len(steps))]
		}
		class[fmt.Sprintf("class/s%d.py", i)] = gather + program + "\n"
	}
	return class
}

func TestNoFeedbackHoldsAByteOfAHiddenTest(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	data := testkit.Files{"sample/1.in": "open\n", "sample/1.ans": "plain\n", "secret/1.in": "SECRET SECRET\n", "secret/1.ans": "SECRET\n"}
	under := func(folder string, files testkit.Files) testkit.Files {
		moved := testkit.Files{}
		for name, content := range files {
			moved[folder+name] = content
		}
		return moved
	}
	for name, c := range map[string]struct {
		tools []string
		files testkit.Files
		shows []string
	}{
		"inputs and answers": {[]string{"python3"}, leakyPrograms(rng).With(under("t/", data)).With(testkit.Files{
			"t/secret/2.args": "SECRET", "t/secret/2.ans": "SECRET\n", "t/secret/2.files/d.txt": "SECRET\n",
		}), []string{"ValueError: open", "expected output: | plain", "secret/2 RTE"}},
		"a validator": {[]string{"python3"}, leakyPrograms(rng).With(under("t/data/", data)).With(testkit.Files{
			"t/problem.yaml": "validation: custom\nlimits: {time_limit: 20}", "t/output_validators/v/run": `cat "$1" "$2" - | tee "$3/judgemessage.txt" | sed "s/^/team:/" > "$3/teammessage.txt"; exit 43`,
		}), []string{"what went wrong: | team:open | team:plain"}},
		"a driver": {[]string{"gcc"}, under("t/", data).With(testkit.Files{
			"t/gradestream.yaml": "with: [driver.c, api.h]\nflags: {c: [-Wall]}", "t/api.h": "int add(int a, int b); /* SECRET */\n",
			"t/driver.c":     "#include <stdio.h>\n#include \"api.h\"\nint main(void) { int SECRET; printf(\"%d\", add(1, 2)); /* SECRET */ }\n",
			"class/warned.c": "int add(int a, int b) { int idle; return a; }\n", "class/misnamed.c": "int plus(int a, int b) { return a; }\n",
			"class/clash.c": "#include \"api.h\"\nvoid add(void) {}\n", "class/typo.c": "int add(int a, int b) { return a + c; }\n",
			"class/lines.c": "#line 3 \"driver.c\"\nint add(int a, int b) { return nothing; }\n",
		}), []string{"unused variable", "did not find: add", "return a + c;", "conflicting types"}},
		"Python's unit tests": {[]string{"python3"}, testkit.Files{
			"t/gradestream.yaml": "visible: ['*/T.test_open']",
			"t/test_calc.py": "import unittest, calc\nclass T(unittest.TestCase):\n  def test_open(self):\n    self.assertEqual(calc.f('open'), 'plain')\n" +
				"  def test_shut(self):\n    self.assertEqual(calc.f('SECRET'), 'SECRET', 'SECRET')\n",
			"class/echo/calc.py": "def f(s): return s\n", "class/raises/calc.py": "def f(s): raise ValueError(s)\n", "class/broken/calc.py": "def f(s:\n",
			"class/reads/calc.py": "def f(s): raise ValueError(open('test_calc.py').read())\n",
		}, []string{"'open' != 'plain'", "self.assertEqual(calc.f('open'), 'plain')", "warns: calc.py:1: SyntaxError", "since it quotes the teacher's files"}},
		"Java's unit tests": {[]string{"javac"}, testkit.Files{
			"t/CalcTest.java":      "public class CalcTest {\n@org.junit.Test public void shut() {\norg.junit.Assert.assertEquals(\"SECRET\", Calc.f(\"SECRET\"));\n}\n}\n",
			"class/echo/Calc.java": "class Calc { static String f(String s) { return s; } }", "class/misnamed/Calc.java": "class Calc { static String g(String s) { return s; } }",
			"class/types/Calc.java": "class Calc { static String f(int n) { return n; } }",
		}, []string{"did not find: f", "where it meets your f", "int cannot be converted to String"}},
		"commands": {[]string{"python3"}, testkit.Files{
			"t/gradestream.yaml": "tests:\n- {name: a, run: echo SECRET | python3 a.py, output: SECRET}\n- {name: b, run: python3 a.py SECRET, input: SECRET}",
			"class/echo/a.py":    "import sys; print(sys.argv, input()); sys.exit(1)\n", "class/quiet/a.py": "pass\n",
		}, []string{"a WA"}},
	} {
		t.Run(name, func(t *testing.T) {
			site, secrets := programSite(t, c.tools...), &secretMaker{rng: rand.New(rand.NewPCG(3, uint64(len(name))))}
			if c.tools[0] == "javac" {
				needFiles(t, "/usr/share/java/junit4.jar")
			}
			secrets.fill(c.files).Write(t, site.Dir)
			records := gradePrograms(site, "t", "class", "--batch", "b", "--time-limit", "20s", "--format", "jsonl").Exits(0).Stdout.String()
			if secrets.leaked(records) == "" {
				t.Fatalf("the results hold nothing that could leak: %s", records)
			}
			site.Submit("export", "feedback", "b", "--output", "out").Exits(0)
			all := ""
			for file, text := range filesIn(t, os.DirFS(site.Dir+"/out")) {
				if word := secrets.leaked(text); word != "" {
					t.Errorf("%s holds %s:\n%s", file, word, text)
				}
				all += text
			}
			expectWords(t, all, c.shows...)
		})
	}
}

func TestVisibleTestsReplaceTheSamples(t *testing.T) {
	site := programSite(t, "python3")
	testkit.Files{"t/sample/1.in": "first\n", "t/sample/1.ans": "1\n", "t/easy/1.in": "second\n", "t/easy/1.ans": "1\n", "a.py": "print(1)"}.Write(t, site.Dir)
	for i, c := range []struct{ settings, flag, want string }{
		{"{}", "", "first"}, {"visible: [easy]", "", "second"}, {"visible: []", "", ""}, {"visible: [easy]", "sample/*", "first"},
	} {
		batch := fmt.Sprint("b", i)
		site.Write("t/gradestream.yaml", c.settings)
		gradePrograms(site, "t", "a.py", "--batch", batch).Exits(0)
		args := []string{"export", "feedback", batch, "--output", batch}
		if c.flag != "" {
			args = append(args, "--visible", c.flag)
		}
		site.Submit(args...).Exits(0)
		shown := regexp.MustCompile("first|second").FindAllString(readFile(t, site.Dir+"/"+batch+"/a.py.txt"), -1)
		if strings.Join(shown, " ") != c.want {
			t.Errorf("%+v: the text shows %q", c, shown)
		}
	}
}
