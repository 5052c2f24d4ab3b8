package grading

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
)

// PlanRevision counts the releases that make another manifest of the same command.
const PlanRevision = 1

// HandedIn is all files of a hand-in, whether or not they count.
type HandedIn interface {
	// StillHolds reports whether the sources that the first release took from it are all there, unchanged.
	StillHolds(sources []SourceFile) bool
}

// SameInput reports whether a manifest that an earlier release planned comes from the same
// command and files as this one. It passes over what releases decide differently:
// which of a hand-in's files count, how a test's own files are kept, guessed encodings, notes, forgiving, scoring, and which languages are run.
func (m *Manifest) SameInput(earlier *Manifest) bool {
	submissions := slices.DeleteFunc(slices.Clone(m.Submissions), func(s Submission) bool {
		return slices.ContainsFunc(earlier.NotRun, func(left NotRun) bool { return left.Name == s.Name })
	})
	return m.Kind == earlier.Kind && m.FailFast == earlier.FailFast &&
		slices.EqualFunc(m.Problems, earlier.Problems, sameProblem) &&
		slices.EqualFunc(submissions, earlier.Submissions, sameHandIn)
}

// wasBuiltIn reports whether the first release ran a language without a language file.
func wasBuiltIn(language string) bool {
	return slices.Contains([]string{"c", "cpp", "java", "python", "go"}, language)
}

func sameProblem(a, b Problem) bool {
	// The first release knew fewer languages, and fewer names for them. What a problem allows shows in its submissions.
	a.Languages, a.Included = b.Languages, maps.Clone(a.Included)
	maps.DeleteFunc(a.Included, func(language string, _ []SourceFile) bool {
		return b.Included[language] == nil && language != AnyLanguage && !wasBuiltIn(language)
	})
	return bytes.Equal(inputOf(a), inputOf(b)) && slices.EqualFunc(a.Datasets, b.Datasets, sameTestFiles)
}

func sameTestFiles(a, b Dataset) bool {
	if a.Test == nil || b.Test == nil {
		return a.Test == b.Test
	}
	return slices.EqualFunc(a.Test.Files, b.Test.Files, SourceFile.readsAs)
}

// inputOf encodes a problem without what releases decide differently.
func inputOf(problem Problem) []byte {
	problem.Forgiving, problem.ExactNumbers, problem.Scoring = false, false, nil
	if problem.Validator != nil {
		problem.Validator = withoutData(*problem.Validator)
	}
	problem.Datasets = slices.Clone(problem.Datasets)
	for i, dataset := range problem.Datasets {
		if dataset.Test == nil {
			continue
		}
		test := *dataset.Test
		test.AnswerCleaned, test.Files, test.Decoded = false, nil, nil
		for _, file := range dataset.Test.Files {
			test.Files = append(test.Files, SourceFile{Path: file.Path})
		}
		problem.Datasets[i].Test = &test
	}
	data, _ := json.Marshal(&problem) // Plain types always marshal.
	return data
}

// withoutData gives a validator as the first release kept it.
func withoutData(validator Validator) *Validator {
	validator.Programs = slices.Clone(validator.Programs)
	for i, program := range validator.Programs {
		validator.Programs[i].Files = slices.DeleteFunc(slices.Clone(program.Files), func(file SourceFile) bool { return file.AsIs })
	}
	return &validator
}

func sameHandIn(a, b Submission) bool {
	if a.Name != b.Name || a.Problem != b.Problem {
		return false
	}
	if a.Kind != b.Kind {
		// No source was kept of a hand-in in a language that was not run.
		return a.Kind == ProgramPart && !wasBuiltIn(a.Program.Language)
	}
	if a.Kind != ProgramPart {
		return reflect.DeepEqual(a.Answers, b.Answers)
	}
	if a.Program.Language != b.Program.Language && a.Program.VariantOf != b.Program.Language {
		return false
	}
	for _, file := range a.Program.Files {
		if !file.AsIs && !file.Generated && !slices.ContainsFunc(b.Program.Files, file.readsAs) {
			return false
		}
	}
	// The first release took every source, so it may have judged files that are left out now.
	if a.HandedIn != nil {
		return a.HandedIn.StillHolds(b.Program.Files)
	}
	return slices.EqualFunc(a.Program.Files, b.Program.Files, SourceFile.readsAs)
}

// readsAs reports whether an earlier release would have stored this file with another's content.
func (f SourceFile) readsAs(earlier SourceFile) bool {
	return f.Content == earlier.Content || f.FirstHash != "" && f.FirstHash == earlier.Content.Hash
}

// StoredAlike compares two parts of manifests. It passes over the fields that only a problem which has just been read has.
func StoredAlike[T any](a, b *T) bool {
	x, _ := json.Marshal(a) // Plain types always marshal.
	y, _ := json.Marshal(b)
	return bytes.Equal(x, y)
}
