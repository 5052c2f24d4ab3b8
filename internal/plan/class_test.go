package plan

import (
	"io"
	"strings"
	"testing"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/language"
)

func planFor(t *testing.T, handIns []intake.HandIn) *Plan {
	t.Helper()
	spool, err := blob.NewSpool()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { spool.Close() })
	plan := New(spool, language.BuiltIn(), grading.Problem{
		Limits: grading.Limits{Source: 1024, Output: 1024}, Datasets: []grading.Dataset{{Name: "1", Cases: 1, Test: &grading.Test{}}},
	})
	if err := plan.AddAll(handIns, make([]int, len(handIns))); err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestWhichHandInsAreAnswers(t *testing.T) {
	letters := map[grading.PartKind]string{grading.AnswerPart: "A", grading.ProgramPart: "P", grading.UngradedPart: "-"}
	for class, want := range map[string]string{
		"1.out+run.sh 1.out+plot.r 1.out":      "AAA",
		"1.out+Sum.scala 1.out+a.lua 1.out":    "AAA",
		"1.out+plot.js 1.out 1.out":            "AAA",
		"output.txt+run.sh output.txt+run.sh":  "AA",
		"output.txt+Sum.scala 1.out 1.out":     "-AA",
		"1.out+Sum.scala sum.py":               "-P",
		"sum.py notes.txt notes.txt sorry.txt": "P---",
		"sum.py output.txt 1.txt notes.txt":    "PAA-",
		"mine.txt notes.txt":                   "AA",
	} {
		var handIns []intake.HandIn
		for i, names := range strings.Fields(class) {
			handIn := intake.HandIn{Name: strings.Repeat("s", i+1)}
			for name := range strings.SplitSeq(names, "+") {
				handIn.Files = append(handIn.Files, intake.InMemory(name, []byte("7\n")))
			}
			handIns = append(handIns, handIn)
		}
		got := ""
		for _, submission := range planFor(t, handIns).Manifest.Submissions {
			got += letters[submission.Kind]
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", class, got, want)
		}
	}
}

func TestAnIncludedFragmentIsDecodedAsASource(t *testing.T) {
	plan := planFor(t, []intake.HandIn{{Name: "ana", Files: []intake.File{
		intake.InMemory("s.c", []byte("int main() { puts(\n#include \"m.inc\"\n); }")), intake.InMemory("m.inc", []byte("\"Gr\xf6\xdfe\"\n")),
	}}})
	stored, err := io.ReadAll(plan.spool.Section(plan.Manifest.Submissions[0].Program.Files[1].Content))
	if err != nil || string(stored) != "\"Größe\"\n" {
		t.Errorf("got %q, %v", stored, err)
	}
}
