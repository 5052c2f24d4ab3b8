package loader

import (
	"strings"
	"testing"

	"gradestream/internal/grading"
)

func TestOneExerciseKeepsItsAssignmentsSettings(t *testing.T) {
	d := newTestLoader(t)
	loaded := d.load(tree{
		yamlFile: "exercises: [a, b]\nwith: [data.txt]\npoints: {'a/*': 40, 'b/*': 60}\n", "data.txt": "3\n",
		"a/1.in": "i\n", "a/1.ans": "a\n", "b/1.in": "i\n", "b/1.ans": "b\n",
	})
	earlier := &grading.Manifest{Problems: []grading.Problem{loaded.Exercises[0].Problem, loaded.Exercises[1].Problem}}
	tree{"p/a/1.ans": "new\n", "p/b/1.ans": "new\n", "copy/b/1.in": "i\n", "copy/b/1.ans": "new\n"}.Write(t, ".")
	again, err := d.LoadAgain(earlier, "p/b")
	d.must(err)
	expectEqual(t, each(again[0], d.data), map[string]string{"1": "i\n>a\n"})
	expectEqual(t, each(again[1], d.data), map[string]string{"1": "i\n>new\n"})
	expectEqual(t, each(again[1], pointsOf), map[string]float64{"1": 60})
	expectEqual(t, pathsOf(again[1].Assignment.With), "data.txt")
	if _, err := d.LoadAgain(earlier, "copy/b"); err == nil || !strings.Contains(err.Error(), "would lose data.txt") {
		t.Errorf("expected a refusal of the copy, got %v", err)
	}
}

func TestImportedHelpersJoin(t *testing.T) {
	const test, helper = "import helpers\nfrom sol import add\ndef test_a(): pass\n", "def three(): return 3\n"
	for name, c := range map[string]struct {
		files   tree
		joins   bool
		warning string
	}{
		"helper":            {tree{"test_a.py": test, "helpers.py": helper}, true, "taken for a helper"},
		"starter":           {tree{"test_a.py": test, "helpers.py": "def three():\n  pass\n"}, false, "hand-ins do not get it"},
		"beside a solution": {tree{"test_a.py": test, "helpers.py": helper, "sol.py": helper}, false, "sol.py: the tests import it"},
		"under test":        {tree{"test_a.py": "import os, helpers\ndef test_a(): pass\n", "helpers.py": helper}, false, "hand-ins do not get it"},
		"the solution":      {tree{"test_a.py": test, "helpers.py": helper, yamlFile: "solution: helpers.py\n"}, false, ""},
	} {
		t.Run(name, func(t *testing.T) {
			d := newTestLoader(t)
			with := pathsOf(d.load(c.files).Assignment.With)
			expectEqual(t, strings.Contains(with, "helpers.py"), c.joins)
			expectEqual(t, strings.Contains(with, "sol.py"), false)
			d.expectWarning(c.warning)
		})
	}
}
