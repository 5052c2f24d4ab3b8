package plan

import (
	"bytes"
	"slices"
	"time"

	"gradestream/internal/grading"
	"gradestream/internal/wire"
)

// This file finds the tests that a rejudge need not run again.

type problemAndLanguage struct {
	problem  int
	language string
}

// unchangedTests names the datasets on which a submission is judged just as before.
func (r *Rejudge) unchangedTests(submission *grading.Submission) map[string]bool {
	key := problemAndLanguage{problem: submission.Problem}
	if submission.Kind == grading.ProgramPart {
		key.language = submission.Program.Language
	}
	if names, isKnown := r.unchanged[key]; isKnown {
		return names
	}
	names := map[string]bool{}
	r.unchanged[key] = names
	old, now := &r.earlier.Problems[key.problem], &r.Manifest.Problems[key.problem]
	if !grading.StoredAlike(settingsOf(old), settingsOf(now)) {
		return names
	}
	before := map[string]*grading.Dataset{}
	for i := range old.Datasets {
		before[old.Datasets[i].Name] = &old.Datasets[i]
	}
	for i := range now.Datasets {
		after := &now.Datasets[i]
		if dataset := before[after.Name]; dataset != nil && bytes.Equal(termsOf(old, dataset, key.language), termsOf(now, after, key.language)) {
			names[after.Name] = true
		}
	}
	return names
}

// settingsOf is all of a problem that bears on each of its tests. It strikes out what does not,
// so that a setting which is added later counts as a change until it is known to be none.
func settingsOf(problem *grading.Problem) *grading.Problem {
	p := *problem
	p.Assignment.AllowFiles, p.Assignment.AllowProcesses = p.AllowsFiles(), p.AllowsProcesses()
	p.Name, p.TimeOrigin, p.TimeInferred, p.Reference, p.Languages = "", "", false, nil, nil
	p.Assignment.ExerciseOf, p.Assignment.ListsVisible = "", false
	if p.Scoring != nil {
		// Groups add up the results of tests, and do not alter them.
		p.Scoring = &grading.Scoring{}
	}
	// termsOf has these, for each test.
	p.Datasets, p.Overrides, p.ValidatorArgs = nil, grading.Overrides{}, nil
	p.Limits.Time, p.Limits.LanguageTime, p.Limits.Output = 0, nil, 0
	return &p
}

// termsOf is a dataset with the limits and the comparison that hold on it. What it is worth is no part of that.
func termsOf(problem *grading.Problem, dataset *grading.Dataset, language string) []byte {
	terms := struct {
		Slices []grading.Slice
		Test   grading.Test
		Time   time.Duration
		Output int64
	}{Slices: dataset.Slices, Output: problem.Limits.OutputFor(dataset)}
	if language != "" {
		terms.Time = problem.TimeFor(language, dataset.Test)
	}
	if dataset.Test != nil {
		terms.Test = *dataset.Test
		terms.Test.ValidatorArgs, terms.Test.Match = problem.ValidatorArgsFor(dataset.Test), problem.MatchFor(dataset.Test)
		terms.Test.Points, terms.Test.Visible, terms.Test.MadeBy, terms.Test.Time = 0, false, "", 0
	}
	return wire.Encode(&terms)
}

// isUnaffected reports whether all of a submission's verdicts stand.
func (r *Rejudge) isUnaffected(submission *grading.Submission, spans []grading.Span) bool {
	if submission.Kind == grading.UngradedPart {
		return true
	}
	// A solution of a verifying batch stops at the verdict that it promised, and is now run to its end.
	wasCutShort := r.earlier.Kind == grading.Verify && hasVerdict(spans, grading.Skipped)
	old, now := &r.earlier.Problems[submission.Problem], &r.Manifest.Problems[submission.Problem]
	if wasCutShort || hasVerdict(spans, grading.JE) || !grading.StoredAlike(old.Scoring, now.Scoring) {
		return false
	}
	unchanged := r.unchangedTests(submission)
	return slices.EqualFunc(old.Datasets, now.Datasets, func(before, after grading.Dataset) bool { return before.Name == after.Name && unchanged[after.Name] })
}

// keepUnchanged gives the last task, which is a program's, the earlier verdicts that stand.
func (r *Rejudge) keepUnchanged(submission *grading.Submission, spans []grading.Span) error {
	problem, unchanged := &r.Manifest.Problems[submission.Problem], r.unchangedTests(submission)
	var kept []grading.Span
	for _, span := range spans {
		// Only a run leaves a verdict that is the test's own.
		if unchanged[span.Dataset] && span.Usage != nil && span.Verdict != grading.JE {
			span.Problem, span.SubmissionInfo = problem.Name, grading.SubmissionInfo{}
			kept = append(kept, span)
		}
	}
	r.KeptRuns += len(kept)
	if len(kept) == 0 {
		return nil
	}
	ref, err := r.storeSpans(kept)
	r.Manifest.Tasks[len(r.Manifest.Tasks)-1].Kept = &ref
	return err
}
