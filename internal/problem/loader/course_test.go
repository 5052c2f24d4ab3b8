package loader

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"gradestream/internal/grading"
)

func matchOf(test *grading.Test) grading.Match { return test.Match }

func classroomOf(tests ...string) string { return `{"tests": [{` + strings.Join(tests, "}, {") + `}]}` }

func TestRunLayoutMatchesExactly(t *testing.T) {
	files := tree{"1.run": "./a", "1.rc": "0", "1.out": "a\r\n", "2.run": "./a", "2.out": "a"}
	d := newTestLoader(t)
	loaded := d.load(files)
	expectEqual(t, each(loaded, matchOf), map[string]grading.Match{"1": grading.MatchExact, "2": ""})
	expectEqual(t, each(loaded, d.data)["1"], ">a\r\n")
	d.expectWarning("matched exactly")
	for settings, want := range map[string]grading.Match{"match: tokens": grading.MatchTokens, "float_tolerance: 0.1": ""} {
		expectEqual(t, each(d.load(tree{yamlFile: settings}), matchOf)["1"], want)
	}
	d = newTestLoader(t)
	d.Match = grading.MatchLines
	d.load(files)
	expectEqual(t, d.warnings, "")
}

func TestBinaryAnswerDrawsWarning(t *testing.T) {
	d := newTestLoader(t)
	expectEqual(t, each(d.load(tree{"1.in": "", "1.out": "\x03\x00\x00\x00a"}), matchOf)["1"], "")
	d.expectWarning("match: exact")
	d = newTestLoader(t)
	d.load(tree{"1.in": "", "1.out": "\xff\xfea\x00b\x00"})
	expectEqual(t, d.warnings, "")
}

func TestClassroomCarriesBuilds(t *testing.T) {
	for _, c := range []struct{ first, second, want string }{
		{"javac Main.java", "java Main", "javac Main.java"},
		{"cd src && g++ a.cpp 2>&1 && ./a.out 1", "src/a.out", "cd src && g++ a.cpp 2>&1"},
		{"if true; then make; fi", "./a", "if true; then make; fi"},
		{"bash build.sh", "./a", "bash build.sh"},
		{"gcc -c a.c", "gcc a.o b.c && ./a.out", "gcc -c a.c"},
		{"gcc a.c && ./a.out", "gcc b.c && ./a.out", ""},
		{"make test", "./a", ""},
		{"echo 'a; make' | python3 make.py", "./a", ""},
	} {
		d := newTestLoader(t)
		loaded := d.load(tree{classroomFile: classroomOf(fmt.Sprintf(`"run": %q`, c.first), fmt.Sprintf(`"run": %q`, c.second))})
		if c.want != "" {
			c.want = "(" + c.want + "\n) || true"
		}
		expectEqual(t, each(loaded, func(test *grading.Test) string { return test.Setup }), map[string]string{"test1": "", "test2": c.want})
	}
}

func TestClassroomStartersNamedLikeTests(t *testing.T) {
	for want, files := range map[string]tree{
		"":                           {"grade.py": "", "letter_grade.c": "", "grade/Grade.java": "", "grade.h": ""},
		"grade.py":                   {"grade.py": "import subprocess", "a.py": ""},
		"autograde.py grade.sh":      {"autograde.py": "", "grade.sh": ""},
		"grading/a.py test_grade.py": {"grading/a.py": "", "test_grade.py": ""},
	} {
		files[classroomFile] = classroomOf(`"run": "python3 grade.py"`)
		expectEqual(t, pathsOf(newTestLoader(t).load(files).Assignment.With), want)
	}
	alone := tree{"test_scores.py": "", classroomFile: classroomOf(`"run": "python3 test_scores.py", "input": "1"`)}
	expectEqual(t, pathsOf(newTestLoader(t).load(alone).Assignment.With), "")
}

func TestTeachersMakefileGoesFirst(t *testing.T) {
	d := newTestLoader(t)
	with := d.load(oneTestWith(tree{yamlFile: "with: [Makefile, lib]", "Makefile": "a:", "lib/makefile": "b:", "lib/Makefile": "c:"})).Assignment.With
	expectEqual(t, pathsOf(with), "GNUmakefile Makefile lib/GNUmakefile lib/Makefile lib/makefile")
	expectEqual(t, d.content(with[0].Content)+d.content(with[2].Content), "a:b:")
}

func TestUnitTestsAndTheirHelpers(t *testing.T) {
	files := tree{
		"src/CalcTest.java": "class CalcTest { @Test public void a() { Ref.same(new Calc()); } }",
		"src/Calc.java":     "class Calc {}", "src/Ref.java": "class Ref extends Base {}", "src/Base.java": "class Base {}", "src/Other.java": "",
	}
	d := newTestLoader(t)
	d.load(files)
	d.expectWarning("with: [src/Base.java, src/Ref.java]")
	for settings, want := range map[string]bool{"with: [src]": false, "with: [src, src/Calc.java]": true} {
		loaded := d.load(tree{yamlFile: settings})
		expectEqual(t, len(loaded.Datasets), 1)
		expectEqual(t, strings.Contains(pathsOf(loaded.Assignment.With), "src/Calc.java"), want)
	}
	d.expectWarning("src/Calc.java seems to be what the tests test")
}

func TestFolderForEachTest(t *testing.T) {
	files := tree{"1/input": "", "1/output": "1", "2/input": "", "2/output": "2", "2/err": ""}
	maps.Copy(files, tree{"1/run.sh": "./fib 1\n", "1/settings.yml": "weight: 2.0\ntimeout: 5\nmsg: no", "2/settings.yml": ""})
	d := newTestLoader(t)
	loaded := d.load(files)
	expectEqual(t, each(loaded, pointsOf), map[string]float64{"1": 2, "2": 1})
	expectEqual(t, loaded.Datasets[0].Test.TestRules, grading.TestRules{Run: "./fib 1", Time: 5 * time.Second})
	expectEqual(t, pathsOf(loaded.Datasets[0].Test.Files), "")
	d.expectWarning("not used: 2/err")
	tree{"2/settings.yml": "checker: x"}.Write(t, "p")
	if _, err := d.Load("p"); err == nil || !strings.Contains(err.Error(), "settings.yml: line 1") {
		t.Errorf("expected the unknown key's line, got %v", err)
	}
}

func TestClassroomNetworkAndTimeouts(t *testing.T) {
	for command, want := range map[string]string{
		"./gradlew test": "gradlew", "sh ./mvnw -o test": "mvnw", "cd a && mvn test": "mvn", "sudo pip3 install x; gradle test": "gradle, pip3 install",
		"mvn -o test": "", "sudo ./a": "", "cat build.gradle": "",
	} {
		d := newTestLoader(t)
		loaded := d.load(tree{classroomFile: classroomOf(fmt.Sprintf(`"run": %q, "timeout": 10`, command), `"run": "a"`)})
		_, named, _ := strings.Cut(d.warnings, "cannot download anything: ")
		named, _, _ = strings.Cut(named, ";")
		expectEqual(t, named, want)
		expectEqual(t, loaded.Limits.Time, 10*time.Minute)
		expectEqual(t, loaded.TimeOrigin, "the longest timeout in autograding.json; the shortest is 1m0s")
	}
}
