package loader

import (
	"fmt"
	"slices"

	"gradestream/internal/grading"
	"gradestream/internal/problem/contents"
)

// checkMatch refuses a way to match that a problem cannot have.
func checkMatch(loaded *grading.Problem) error {
	if loaded.Overrides.Match == "" {
		return nil
	}
	switch {
	case loaded.BuiltIn:
		return fmt.Errorf("%s has its own way of comparing; --match goes with a package or a folder of tests", loaded.Name)
	case loaded.Validator != nil:
		return fmt.Errorf("%s has its own validator, which --match cannot replace", loaded.Name)
	}
	for _, dataset := range loaded.Datasets {
		if isExact(loaded, dataset) && dataset.Test.AnswerCleaned {
			return fmt.Errorf("%s: --match exact needs the answer of test %s as it was saved, and its line ends or BOM were cleaned away; "+
				"name the folder of tests (in a rejudge, with --problem), or use --match lines", loaded.Name, dataset.Name)
		}
	}
	return nil
}

func isExact(loaded *grading.Problem, dataset grading.Dataset) bool {
	return dataset.Test != nil && loaded.MatchFor(dataset.Test) == grading.MatchExact
}

// decodeTests gives tests their UTF-8 form, but for those whose bytes count.
func (l *Loader) decodeTests(loaded *grading.Problem) error {
	// The copy shares the tests that it keeps.
	asText := *loaded
	asText.Datasets = slices.DeleteFunc(slices.Clone(loaded.Datasets), func(d grading.Dataset) bool { return isExact(loaded, d) })
	return contents.DecodeTests(l.Env.Env, &asText)
}
