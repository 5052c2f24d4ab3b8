package report

import "gradestream/internal/grading"

// view shows a grading by submission. It buffers its output, and flush reports any failed write.
type view interface {
	// cases takes the next cases that the filter keeps. The argument is valid until it returns.
	cases(*CaseRange)
	// submission follows the cases of a submission, if there were any.
	submission(*Summary)
	end()
	flush() error
}

// grouper gathers spans into submissions, and passes each on as soon as its last case is there.
type grouper struct {
	filter Filter
	view   view
	totals map[string]int
	// packages holds the problems whose datasets are tests of one case each.
	packages    map[string]bool
	submissions map[submissionKey]*grading.Submission

	current *Summary
	// seen counts the current submission's records; kept says whether the filter let any through.
	seen int
	kept bool
}

type submissionKey struct{ problem, name string }

func newGrouper(manifest *grading.Manifest, filter Filter, view view) *grouper {
	g := &grouper{
		filter: filter, view: view, totals: map[string]int{}, packages: map[string]bool{},
		submissions: map[submissionKey]*grading.Submission{},
	}
	for i := range manifest.Problems {
		problem := &manifest.Problems[i]
		g.totals[problem.Name] = casesOf(problem)
		g.packages[problem.Name] = len(problem.Datasets) > 0 && problem.Datasets[0].Test != nil
	}
	for i := range manifest.Submissions {
		submission := &manifest.Submissions[i]
		g.submissions[submissionKey{manifest.Problems[submission.Problem].Name, submission.Name}] = submission
	}
	return g
}

func languageOf(submission *grading.Submission) string {
	if submission.Program == nil {
		return ""
	}
	return submission.Program.Language
}

func casesOf(problem *grading.Problem) int {
	cases := 0
	for _, dataset := range problem.Datasets {
		cases += dataset.Cases
	}
	return cases
}

func (g *grouper) Write(result *grading.Result) error {
	for i := range result.Spans {
		if span := &result.Spans[i]; g.filter.keepsSubmission(span.Submission) {
			g.add(span)
		}
	}
	return g.view.flush()
}

func (g *grouper) add(span *grading.Span) {
	if g.current == nil || g.current.name != span.Submission || g.current.problem != span.Problem {
		g.finish()
		total := g.totals[span.Problem]
		g.current = &Summary{name: span.Submission, problem: span.Problem, total: total, expected: total}
		if span.Cases == 0 {
			g.current.expected = 1
		}
		if submission := g.submissions[submissionKey{span.Problem, span.Submission}]; submission != nil {
			g.current.id, g.current.language = submission.ID, languageOf(submission)
		}
	}
	var cases CaseRange
	isPackage := g.packages[span.Problem]
	for cases = range CaseRanges(span) {
		cases.Test = isPackage
		g.seen += cases.Cases
		g.current.add(&cases)
		if g.filter.keepsVerdict(cases.Verdict) {
			g.kept = true
			g.view.cases(&cases)
		}
	}
	if g.seen >= g.current.expected {
		g.finish()
	}
}

func (g *grouper) finish() {
	if g.kept {
		g.view.submission(g.current)
	}
	g.current, g.seen, g.kept = nil, 0, false
}

func (g *grouper) Close() error {
	g.finish()
	g.view.end()
	return g.view.flush()
}
