package unittest

import (
	"os/exec"
	"strings"
	"testing"

	"gradestream/internal/testkit"
)

func TestPythonHarness(t *testing.T) {
	const python = "/usr/bin/python3"
	const add, checkAdd = "def add(a, b): return a + b\n", "def test(self): assert sol.add(1, 2) == 3"
	testkit.Need(t, python)
	for _, framework := range []string{Unittest, Pytest} {
		for name, c := range map[string]struct {
			imports, method, file, code string
			status                      Status
			message                     string
		}{
			"a library's name":  {"import calendar", "def test(self): assert calendar.isleap(2000)", "calendar.py", "def isleap(y): return False", Failed, ""},
			"a loaded name":     {"import difflib as sol", checkAdd, "difflib.py", add, Passed, ""},
			"a built-in name":   {"import time as sol", checkAdd, "time.py", add, Passed, ""},
			"libraries' own":    {"import heapq as sol, queue", checkAdd, "heapq.py", add, Passed, ""},
			"a known library":   {"import sol, timeout_decorator", checkAdd, "sol.py", add, Missing, "import timeout_decorator"},
			"an unused module":  {"import sol, absent", checkAdd, "sol.py", add, Missing, "import absent"},
			"a decorator":       {"import sol, absent", "@absent.given\n  " + checkAdd, "sol.py", add, Missing, "import absent"},
			"one of two":        {"import sol, two", checkAdd + " + two.zero", "sol.py", add, Raised, "neither handed in nor installed"},
			"a student's fault": {"import sol", checkAdd, "sol.py", "import timeout_decorator", Raised, "No module named"},
			"async, right":      {"import sol", "async " + checkAdd, "sol.py", add, Passed, ""},
			"async, wrong":      {"import sol", "async " + checkAdd, "sol.py", "def add(a, b): return 0", Failed, ""},
			"a generator":       {"import sol", "def test(self): yield", "sol.py", add, Missing, "yield"},
		} {
			t.Run(framework+"/"+name, func(t *testing.T) {
				if framework == Pytest && exec.Command(python, "-c", "import importlib.util as u; assert u.find_spec('pytest')").Run() != nil {
					testkit.Need(t, "pytest-3")
				}
				secrets := NewSecrets()
				command := exec.Command(python, "gradestream_unit.py", framework, "test_a.py", "T.test")
				command.Dir, command.Stdin = t.TempDir(), strings.NewReader(secrets.Input())
				testkit.Files{
					"gradestream_unit.py": string(harness("gradestream_unit.py")), c.file: c.code,
					"test_a.py": "import unittest\n" + c.imports + "\nclass T(unittest.TestCase):\n  " + c.method + "\n",
				}.Write(t, command.Dir)
				output, err := command.CombinedOutput()
				if report := secrets.Read(framework, output); report.Status != c.status || !strings.Contains(report.Message, c.message) {
					t.Errorf("got %+v, want %s %q; %v: %s", report, c.status, c.message, err, output)
				}
			})
		}
	}
}
