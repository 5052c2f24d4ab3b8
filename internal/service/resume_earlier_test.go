package service

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/testkit"
	"gradestream/internal/text"
	"gradestream/internal/wire"
)

func TestABatchOfTheFirstReleaseResumesOnlyWithItsOwnInput(t *testing.T) {
	const ana, testFile = "class/ana/", "tests/1.files/d.txt"
	original := testkit.Files{
		"tests/1.in": "1\n", "tests/1.ans": "1\n", testFile: "7\r\n", "class/bo/main.py": "print(2)\n",
		ana + "main.py": "import helper\r\nprint(input())\r\n", ana + "helper.py": "x = 1\n",
		ana + "test_main.py": "y = 2\n", ana + "copy/test_main.py": "y = 2\n", ana + ".history/old.py": "z = 3\n",
	}
	planOf := func(t *testing.T, files testkit.Files) *grading.Manifest {
		t.Helper()
		s := newTestService(t, files)
		spool, err := blob.NewSpool()
		must(t, err)
		t.Cleanup(func() { spool.Close() })
		req := GradeRequest{BatchOptions: BatchOptions{Name: "hw"}, Problem: s.paths("tests")[0], Submissions: s.paths("class")}
		planned, _, err := s.planGrading(t.Context(), s.newLoader(t.Context(), spool, nil, grading.Overrides{}, text.Encoding{}), &req)
		must(t, err)
		return &planned.Manifest
	}
	// The first release cleaned a test's files, and took every source.
	earlier, err := wire.DecodeManifest(wire.EncodeManifest(planOf(t, original)))
	must(t, err)
	earlier.Problems[0].Datasets[0].Test.Files[0].Content = blob.Of([]byte("7\n"))
	program := earlier.Submissions[0].Program
	program.Files = nil
	for _, name := range slices.Sorted(maps.Keys(original)) {
		if inside, found := strings.CutPrefix(name, ana); found {
			program.Files = append(program.Files, grading.SourceFile{Path: inside, Content: blob.Of(text.FirstReading([]byte(original[name])))})
		}
	}

	for name, test := range map[string]struct {
		write  testkit.Files
		remove string
		same   bool
	}{
		"nothing changed":         {same: true},
		"a test's file changed":   {write: testkit.Files{testFile: "8\r\n"}},
		"a used source removed":   {remove: "helper.py"},
		"a used source renamed":   {remove: "helper.py", write: testkit.Files{ana + "other.py": "x = 1\n"}},
		"a left-out file changed": {write: testkit.Files{ana + "test_main.py": "y = 3\n"}},
		"one of two copies gone":  {remove: "copy/test_main.py"},
		"a leftover removed":      {remove: ".history/old.py"},
	} {
		t.Run(name, func(t *testing.T) {
			files := original.With(test.write)
			delete(files, ana+test.remove)
			if got := planOf(t, files).SameInput(earlier); got != test.same {
				t.Errorf("same input: got %t, want %t", got, test.same)
			}
		})
	}
}
