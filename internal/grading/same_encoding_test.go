package grading

import (
	"testing"

	"gradestream/internal/blob"
)

func TestABatchOfTheFirstReleaseResumesThoughGuessesDiffer(t *testing.T) {
	planned := func(file SourceFile, decoded *DecodedTest) *Manifest {
		return &Manifest{
			Problems:    []Problem{{Datasets: []Dataset{{Test: &Test{Decoded: decoded}}}}},
			Submissions: []Submission{{Kind: ProgramPart, Program: &Program{Files: []SourceFile{file}}}},
		}
	}
	western, cyrillic := blob.Of([]byte("äà")), blob.Of([]byte("да"))
	earlier, decoded := planned(SourceFile{Content: western}, nil), &DecodedTest{Answer: cyrillic}
	if !planned(SourceFile{Content: cyrillic, FirstHash: western.Hash}, decoded).SameInput(earlier) {
		t.Error("the same files were taken for others")
	}
	if planned(SourceFile{Content: cyrillic, FirstHash: blob.Of([]byte("íåò")).Hash}, decoded).SameInput(earlier) {
		t.Error("a changed source was taken for the same")
	}
}
