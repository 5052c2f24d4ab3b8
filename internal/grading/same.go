package grading

import (
	"bytes"
	"encoding/json"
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
// which of a hand-in's files count, how a test's own files are kept, guessed encodings, notes, forgiving and scoring.
func (m *Manifest) SameInput(earlier *Manifest) bool {
	return m.Kind == earlier.Kind && m.FailFast == earlier.FailFast &&
		slices.EqualFunc(m.Problems, earlier.Problems, sameProblem) &&
		slices.EqualFunc(m.Submissions, earlier.Submissions, sameHandIn)
}

func sameProblem(a, b Problem) bool {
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
	if a.Name != b.Name || a.Problem != b.Problem || a.Kind != b.Kind {
		return false
	}
	if a.Kind != ProgramPart {
		return reflect.DeepEqual(a.Answers, b.Answers)
	}
	if a.Program.Language != b.Program.Language {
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
