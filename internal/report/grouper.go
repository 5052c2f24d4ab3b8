package report

import (
	"gradestream/internal/grading"
	"gradestream/internal/score"
)

// View shows a grading by submission. It buffers its output, and Flush reports any failed write.
type View interface {
	// Cases takes the next cases that the filter keeps. The argument is valid until it returns.
	Cases(*CaseRange)
	// Submission follows the cases of a submission, if there were any.
	Submission(*Summary)
	End()
	Flush() error
}

// grouper gathers spans into submissions, and passes each on as soon as its last case is there.
type grouper struct {
	manifest    *grading.Manifest
	filter      Filter
	view        View
	problems    map[string]problemFacts
	submissions map[submissionKey]*grading.Submission

	current *Summary
	// expected is how many records the current submission has; kept says whether the filter let any through.
	expected int
	kept     bool
}

// problemFacts are what each submission to a problem needs of it.
type problemFacts struct {
	cases      int
	scheme     score.Scheme
	exerciseOf string
	// isPackage is set if its datasets are tests of one case each.
	isPackage bool
}

type submissionKey struct{ problem, name string }

// BySubmission returns a writer that shows a grading through a view.
func BySubmission(manifest *grading.Manifest, filter Filter, view View) Writer {
	g := &grouper{
		manifest: manifest, filter: filter, view: view, problems: map[string]problemFacts{},
		submissions: map[submissionKey]*grading.Submission{},
	}
	for i := range manifest.Problems {
		problem := &manifest.Problems[i]
		g.problems[problem.Name] = problemFacts{
			cases: problem.Cases(), scheme: score.SchemeOf(problem), exerciseOf: problem.Assignment.ExerciseOf,
			isPackage: len(problem.Datasets) > 0 && problem.Datasets[0].Test != nil,
		}
	}
	for i := range manifest.Submissions {
		submission := &manifest.Submissions[i]
		g.submissions[submissionKey{manifest.Problems[submission.Problem].Name, submission.Name}] = submission
	}
	return g
}

func languageOf(submission *grading.Submission) string {
	if submission.Kind != grading.ProgramPart {
		return ""
	}
	return submission.Program.Language
}

func (g *grouper) Write(result *grading.Result) error {
	if g.manifest.CheckOf(result.Task) != nil {
		return nil
	}
	for i := range result.Spans {
		if span := &result.Spans[i]; g.filter.KeepsSubmission(span.Submission) {
			g.add(span)
		}
	}
	return g.view.Flush()
}

func (g *grouper) add(span *grading.Span) {
	problem := g.problems[span.Problem]
	if g.current == nil || g.current.Name != span.Submission || g.current.Problem != span.Problem {
		g.finish()
		g.current = &Summary{Name: span.Submission, Problem: span.Problem, Cases: problem.cases, ExerciseOf: problem.exerciseOf, Sheet: score.Sheet{Scheme: problem.scheme}}
		g.expected = problem.cases
		if span.Cases == 0 {
			g.expected = 1
		}
		if submission := g.submissions[submissionKey{span.Problem, span.Submission}]; submission != nil {
			g.current.ID, g.current.Late, g.current.Language = submission.ID, submission.Late, languageOf(submission)
			g.current.Missing = submission.Missing
		}
	}
	if len(span.Notes) > len(g.current.Notes) {
		g.current.Notes = span.Notes
	}
	g.current.RecordScore(span)
	var cases CaseRange
	for cases = range CaseRanges(span) {
		cases.Test = problem.isPackage
		g.current.addCases(&cases)
		if g.filter.keepsVerdict(cases.Verdict) {
			g.kept = true
			g.view.Cases(&cases)
		}
	}
	if g.current.Total >= g.expected {
		g.finish()
	}
}

func (g *grouper) finish() {
	if g.kept {
		if missing := g.expected - g.current.Total; missing > 0 {
			g.current.Add(grading.Pending, missing)
		}
		g.view.Submission(g.current)
	}
	g.current, g.kept = nil, false
}

func (g *grouper) Close() error {
	g.finish()
	g.view.End()
	return g.view.Flush()
}
