package report

import "gradestream/internal/grading"

// view shows a grading by submission. It buffers its output, and flush reports any failed write.
type view interface {
	// cases takes the next cases that the filter keeps. The argument is valid until it returns.
	cases(*stretch)
	// submission follows the cases of a submission, if there were any.
	submission(*standing)
	end()
	flush() error
}

// grouper gathers spans into submissions, and passes each on as soon as its last case is there.
type grouper struct {
	filter Filter
	view   view
	totals map[string]int

	current *standing
	// seen counts the current submission's records; kept says whether the filter let any through.
	seen int
	kept bool
}

func newGrouper(manifest *grading.Manifest, filter Filter, view view) *grouper {
	totals := map[string]int{}
	for i := range manifest.Problems {
		totals[manifest.Problems[i].Name] = casesOf(&manifest.Problems[i])
	}
	return &grouper{filter: filter, view: view, totals: totals}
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
		g.current = &standing{name: span.Submission, problem: span.Problem, total: total, expected: total}
		if span.Cases == 0 {
			g.current.expected = 1
		}
	}
	var cases stretch
	for cases = range stretches(span) {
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
