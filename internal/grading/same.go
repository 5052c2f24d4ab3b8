package grading

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
)

// PlanRevision counts the releases that make another manifest of the same command.
const PlanRevision = 1

// SameInput reports whether a manifest that an earlier release planned comes from the same
// command and files as this one. It passes over what releases decide differently:
// which of a hand-in's files count, how a test's own files are kept, guessed encodings, notes, and forgiving.
func (m *Manifest) SameInput(earlier *Manifest) bool {
	return m.Kind == earlier.Kind && m.FailFast == earlier.FailFast &&
		slices.EqualFunc(m.Problems, earlier.Problems, sameProblem) &&
		slices.EqualFunc(m.Submissions, earlier.Submissions, sameHandIn)
}

func sameProblem(a, b Problem) bool {
	return bytes.Equal(inputOf(a), inputOf(b))
}

// inputOf encodes a problem without what releases decide differently.
func inputOf(problem Problem) []byte {
	problem.Forgiving, problem.ExactNumbers = false, false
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

func sameHandIn(a, b Submission) bool {
	if a.Name != b.Name || a.Problem != b.Problem || a.Kind != b.Kind {
		return false
	}
	if a.Kind != ProgramPart {
		return reflect.DeepEqual(a.Answers, b.Answers)
	}
	return a.Program.Language == b.Program.Language && !slices.ContainsFunc(a.Program.Files, func(file SourceFile) bool {
		return !file.AsIs && !file.Generated && !slices.ContainsFunc(b.Program.Files, func(other SourceFile) bool {
			return other.Content == file.Content || file.FirstHash != "" && other.Content.Hash == file.FirstHash
		})
	})
}
