package main

import (
	"errors"
	"fmt"
	"strings"
)

const unitTests = 40

// unitSuite is a file of trivial tests, so that only the cost of starting one is measured.
type unitSuite struct {
	framework string
	// test has %[1]d for its number.
	file, head, test, tail string
	program, source        string
	// compile is run once, and run for each number in $i.
	compile, run string
}

func gradeUnitTests(l *lab) error {
	const (
		python = "def add(a, b): return a + b\n"
		java   = "class Calc { static int add(int a, int b) { return a + b; } }\n"
		junit4 = "-cp .:/usr/share/java/junit4.jar"
		junit5 = "-cp .$(for j in jupiter-api jupiter-engine platform-console platform-launcher; do printf :/usr/share/java/junit-$j.jar; done)"
	)
	for _, suite := range []unitSuite{
		{
			"unittest", "test_calc.py", "import unittest, calc\nclass T(unittest.TestCase):\n", "  def test_%[1]d(self): assert calc.add(%[1]d, 0) == %[1]d\n", "",
			"calc.py", python, `python=$(python3 -c 'import sys; print(sys.executable)')`, "$python -m unittest test_calc.T.test_$i",
		},
		{
			"pytest", "test_calc.py", "import calc\n", "def test_%[1]d(): assert calc.add(%[1]d, 0) == %[1]d\n", "",
			"calc.py", python, `python=$(python3 -c 'import sys; print(sys.executable)')`, "$python -m pytest test_calc.py::test_$i",
		},
		{
			// Its command line cannot choose a method, so each run has all of them.
			"JUnit 4", "CalcTest.java", "public class CalcTest {\n", "@org.junit.Test public void t%[1]d() { Calc.add(%[1]d, 0); }\n", "}",
			"Calc.java", java, "javac " + junit4 + " *.java", "java " + junit4 + " org.junit.runner.JUnitCore CalcTest",
		},
		{
			"JUnit 5", "CalcTest.java", "class CalcTest {\n", "@org.junit.jupiter.api.Test void t%[1]d() { Calc.add(%[1]d, 0); }\n", "}",
			"Calc.java", java, "javac " + junit5 + " *.java", "java " + junit5 + " org.junit.platform.console.ConsoleLauncher -m CalcTest#t$i",
		},
		{
			// Both sides start from an empty build cache.
			"go test", "calc_test.go", "package calc\nimport \"testing\"\n", "func Test%[1]d(t *testing.T) { add(%[1]d, 0) }\n", "",
			"calc.go", "package calc\nfunc add(a, b int) int { return a + b }\n", "export GOCACHE=$PWD/.cache", `go test *.go -run "^Test$i\$"`,
		},
	} {
		if err := suite.measure(l); err != nil {
			return fmt.Errorf("%s: %w", suite.framework, err)
		}
	}
	return nil
}

func (s unitSuite) measure(l *lab) error {
	count := l.scaled(unitTests)
	var tests strings.Builder
	for i := range count {
		fmt.Fprintf(&tests, s.test, i+1)
	}
	err := errors.Join(l.setUp("rm -rf tests class"), l.write("tests/"+s.file, s.head+tests.String()+s.tail), l.write("class/"+s.program, s.source))
	if err != nil {
		return err
	}
	loop := fmt.Sprintf("cd copy; %s; for i in $(seq %d); do %s > /dev/null 2>&1 || exit 1; done", s.compile, count, s.run)
	return compare(l.rounds, fmt.Sprintf("Run %d tests of %s", count, s.framework), "The framework, once for each",
		l.timed("rm -rf copy; cp -r tests copy; cp class/* copy", loop, ":"),
		l.timed(emptyStore, "submit grade tests class/"+s.program+" --format csv > out", hasRows(1, "AC")))
}
