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

func TestAPackageDoesNotPassOverAFoldersSettings(t *testing.T) {
	d := newTestLoader(t)
	tree{yamlFile: "match: exact", "data/secret/1.in": "i\n", "data/secret/1.ans": "a\n"}.Write(t, "p")
	if _, err := d.Load("p"); err == nil || !strings.Contains(err.Error(), "laid out as a package") {
		t.Errorf("got %v", err)
	}
}
