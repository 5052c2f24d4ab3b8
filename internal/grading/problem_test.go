package grading

import (
	"slices"
	"strings"
	"testing"

	"gradestream/internal/blob"
)

func TestAToleranceFlagReplacesThePackages(t *testing.T) {
	test := &Test{ValidatorArgs: strings.Fields("float_tolerance 1 case_sensitive")}
	for flags, want := range map[string]string{
		"space_change_sensitive":     "float_tolerance 1 case_sensitive space_change_sensitive",
		"float_absolute_tolerance 0": "case_sensitive float_absolute_tolerance 0",
	} {
		comparison, err := ParseComparison(strings.Fields(flags))
		if err != nil {
			t.Fatal(err)
		}
		problem := Problem{Overrides: Overrides{Comparison: comparison}}
		if got := strings.Join(problem.ValidatorArgsFor(test), " "); got != want {
			t.Errorf("%s: got %q, want %q", flags, got, want)
		}
	}
}

func TestAToleranceFlagLeavesAValidatorsOwnArguments(t *testing.T) {
	args := Comparison{Tolerance: "1e-3"}.AppliedTo(strings.Fields("float_compare strict float_tolerance 1"))
	if got := strings.Join(args, " "); got != "float_compare strict float_tolerance 1e-3" {
		t.Errorf("got %q", got)
	}
}

func TestIncludedFilesReplaceAProgramsOwn(t *testing.T) {
	own, driver, other := SourceFile{Path: "own"}, SourceFile{Path: "main", Content: blob.Of([]byte("x"))}, SourceFile{Path: "other"}
	problem := Problem{Included: map[string][]SourceFile{"c": {driver}, AnyLanguage: {other}}}
	files := []SourceFile{{Path: "main"}, own}
	for language, want := range map[string][]SourceFile{"c": {own, driver}, "go": {{Path: "main"}, own, other}} {
		if got := problem.WithIncluded(&Program{Language: language, Files: files}).Files; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", language, got, want)
		}
	}
}
