package e2e

import (
	"testing"

	"gradestream/internal/testkit"
)

func TestExercisesExample(t *testing.T) {
	site := siteWithAssignment(t, "exercises")
	text := site.Submit("grade", "tests", "class", "--batch", "old").Exits(3).Stdout.String()
	expectWords(t, text, "both 3/3 100%", "one 1/3 33.33% not handed in: ex2", "Ex_01 was taken for ex1.")
	expectMarks(t, site.Submit("replay", "old", "--format", "csv").Exits(3).Stdout.String(),
		"both ex1 AC 1/1 100", "both ex2 AC 2/2 100", "one ex1 AC 1/1 100", "one ex2 UNGRADED /2")
	expectWords(t, site.Submit("replay", "old", "--format", "html").Exits(3).Stdout.String(), `["one","1/3","33.33%","not handed in: ex2"]`)
	site.Submit("grade", "tests", "class/both", "--dry-run").Exits(0).Says("--single")

	site.Remove("class")
	site.Write("tests/ex2/2.out", "-9\n")
	for _, corrected := range []string{"tests", "tests/ex2"} {
		run := site.Submit("rejudge", "old", "--problem", corrected).Exits(3).Says("ex2: data: the answer changed in 2", "1 of 4 submissions changed")
		expectWords(t, run.Stdout.String(), "both 2/3 66.66%")
	}
}

func TestExercisesAreFoundInEveryLayout(t *testing.T) {
	testkit.Need(t, "python3")
	site := newSite(t)
	const double, square = "print(2 * int(input()))\n", "print(int(input()) ** 2)\n"
	testkit.Files{
		"t/ex1/1.in": "4\n", "t/ex2/1.in": "4\n", "solutions/ex1.py": double, "solutions/ex2.py": square,
		"class/deep/lab/src/EX1.py": double, "class/deep/lab/Ex2/main.py": square, "class/deep/lab/main.py": "print(input())\n",
		"class/ide/ex1/ex1.py": double, "class/ide/ex1/ex2.py": square,
		"class/shares/util.py": "def read(): return int(input())\n",
		"class/shares/ex1.py":  "import util\ndef twice(n): return 2 * n\nif __name__ == '__main__': print(twice(util.read()))\n",
		"class/shares/ex2.py":  "from ex1 import twice\nprint(twice(twice(int(input()))))\n",
		"class/twice/ex01.py":  double, "class/twice/ex_1.py": square, "class/twice/ex2.py": square, "class/twice/ex02.py": double,
		"class/unnamed/hello.py": double,
	}.Write(t, site.Dir)
	expectMarks(t, site.Submit("grade", "t", "class", "--solution", "solutions", "--batch", "b", "--format", "csv").Exits(3).Stdout.String(),
		"deep ex1 AC 1/1 100", "deep ex2 AC 1/1 100", "ide ex1 AC 1/1 100", "ide ex2 AC 1/1 100", "shares ex1 AC 1/1 100", "shares ex2 AC 1/1 100",
		"twice ex1 UNGRADED /1", "twice ex2 AC 1/1 100", "unnamed ex1 UNGRADED /1", "unnamed ex2 UNGRADED /1")
	expectWords(t, site.Submit("replay", "b").Exits(3).Stdout.String(), "twice at least 1/2 no mark for ex1", "named after no exercise: hello.py")
	site.Submit("grade", "t", "class", "--solution", "solutions/ex1.py").Exits(2).Says("there is no ex2.*")
	// Where the hand-ins are not named after them, sub-folders are groups of tests.
	expectMarks(t, site.Output("grade", "t", "class/unnamed/hello.py", "--solution", "solutions/ex1.py", "--format", "csv"), "hello.py t AC 2/2 100")
}

func TestExercisesWithADriverAndWithACommand(t *testing.T) {
	testkit.Need(t, "gcc")
	site := newSite(t)
	testkit.Files{
		"t/ex1/gradestream.yaml": "with: [driver.c]\n", "t/ex1/1.in": "", "t/ex1/1.out": "8\n",
		"t/ex1/driver.c":         "#include <stdio.h>\nint twice(int);\nint main(void) { printf(\"%d\\n\", twice(4)); }\n",
		"t/ex2/gradestream.yaml": "build: gcc -o go two.c\ntests: [{name: a, run: ./go, output: \"2\"}]\n",
		"class/a/ex1.c":          "int twice(int n) { return 2 * n; }\n", "class/a/scratch.c": "int main(void) { return 1; }\n",
		"class/a/ex2/two.c": "#include <stdio.h>\nint main(void) { puts(\"2\"); }\n",
	}.Write(t, site.Dir)
	expectMarks(t, site.Output("grade", "t", "class/a", "--single", "--format", "csv"), "a ex1 AC 1/1 100", "a ex2 AC 1/1 100")
}
