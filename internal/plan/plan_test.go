package plan

import (
	"strings"
	"testing"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/language"
)

func TestEveryHandInIsPlanned(t *testing.T) {
	const pdf = "%PDF-1.7\n"
	spool, err := blob.NewSpool()
	if err != nil {
		t.Fatal(err)
	}
	defer spool.Close()
	onlyPython := grading.Problem{
		Languages: []string{"python"}, Limits: grading.Limits{Source: 1024},
		Datasets: []grading.Dataset{{Name: "1", Cases: 1, Test: &grading.Test{}}},
	}
	for _, test := range []struct{ language, file, content, want string }{
		{"", "a.py", "", "python"},
		{"", "a.c", "", "it is in c, and the problem allows only python"},
		{"", "a.pdf", pdf, "a.pdf is neither source code"},
		{"python", "a.txt", "print(1)", "python"},
		{"python", "a.pdf", pdf, "a.pdf is not source code in python"},
		{"python", "a.docx", "PK\x03\x04\x00", "a.docx is not source code in python"},
	} {
		plan := New(spool, language.BuiltIn(), onlyPython)
		plan.Language, _ = language.BuiltIn().Find(test.language)
		if err := plan.Add(&intake.HandIn{Name: "ana", Files: []intake.File{intake.InMemory(test.file, []byte(test.content))}}, 0); err != nil {
			t.Fatal(err)
		}
		got := plan.Manifest.Submissions[0]
		isProgram := got.Kind == grading.ProgramPart && got.Program.Language == test.want
		isUngraded := got.Kind == grading.UngradedPart && strings.HasPrefix(got.Ungraded, "nothing to grade: "+test.want)
		if !isProgram && !isUngraded {
			t.Errorf("%s: got %+v, want %s", test.file, got, test.want)
		}
	}
}
