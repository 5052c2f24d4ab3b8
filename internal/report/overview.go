package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gradestream/internal/grading"
)

const (
	// maxShownFailures is how many submissions may fail and still each get a block.
	maxShownFailures = 10
	maxBlockLines    = 20
	// maxNameWidth keeps one long name from widening every row; it pushes its own row aside.
	maxNameWidth = 48
	verdictWidth = len(grading.Ungraded)

	nameHeader, problemHeader, passedHeader = "SUBMISSION", "PROBLEM", "PASSED"

	noMatch = "No submission matches."
)

// overview is the text of a grading: a row per submission, totals, and the failures if they are few.
type overview struct {
	page
	batch       string
	submissions int
	// problemWidth is zero when there is one problem, which needs no column.
	nameWidth, problemWidth, passedWidth int

	rows     int
	verdicts map[grading.Verdict]int
	failed   int
	// failures holds the first of the submissions that failed.
	failures []*standing
}

func newOverview(out io.Writer, batch string, manifest *grading.Manifest, opts Options) *overview {
	o := &overview{
		page: newPage(out, opts.Color), batch: batch, submissions: len(manifest.Submissions),
		nameWidth: len(nameHeader), passedWidth: len(passedHeader), verdicts: map[grading.Verdict]int{},
	}
	for i := range manifest.Submissions {
		if width := display.StringWidth(Plain(manifest.Submissions[i].Name)); width <= maxNameWidth {
			o.nameWidth = max(o.nameWidth, width)
		}
	}
	for i := range manifest.Problems {
		problem := &manifest.Problems[i]
		o.passedWidth = max(o.passedWidth, 2*len(strconv.Itoa(casesOf(problem)))+1)
		if len(manifest.Problems) > 1 {
			o.problemWidth = max(o.problemWidth, len(problemHeader), display.StringWidth(Plain(problem.Name)))
		}
	}
	return o
}

func (o *overview) cases(*stretch) {}

func (o *overview) submission(s *standing) {
	if o.rows++; o.rows == 1 {
		o.row(nameHeader, problemHeader, "VERDICT"+padding("VERDICT", verdictWidth), passedHeader, "FIRST FAILURE")
	}
	verdict := s.verdict()
	o.row(Plain(s.name), Plain(s.problem), o.verdict(verdict)+padding(Plain(string(verdict)), verdictWidth),
		s.fraction(), shorten(Plain(s.headline()), maxCauseWidth))
	o.verdicts[verdict]++
	if s.failure != nil {
		if o.failed++; o.failed <= maxShownFailures {
			o.failures = append(o.failures, s)
		}
	}
}

func (o *overview) row(name, problem, paddedVerdict, passed, failure string) {
	cells := []string{name + padding(name, o.nameWidth)}
	if o.problemWidth > 0 {
		cells = append(cells, problem+padding(problem, o.problemWidth))
	}
	o.line(strings.Join(append(cells, paddedVerdict, padding(passed, o.passedWidth)+passed, failure), gap))
}

func (o *overview) end() {
	if o.rows == 0 {
		o.line(noMatch)
		return
	}
	o.line("")
	o.line(o.totals())
	if o.failed > maxShownFailures {
		o.line("")
		o.line("To see where a submission fails, name it:")
		o.line(gap + o.replayCommand(o.failures[0]))
		return
	}
	for _, s := range o.failures {
		title := s.name
		if o.problemWidth > 0 {
			title += " (" + s.problem + ")"
		}
		o.line("")
		o.failure(title, s.shortest, maxBlockLines)
		if s.failure.Verdict != grading.Ungraded {
			o.line(gap + "more: " + o.replayCommand(s))
		}
	}
}

// totals counts submissions by verdict, with those of a newer release last.
func (o *overview) totals() string {
	order := append(grading.Verdicts(), grading.Pending)
	for _, verdict := range slices.Sorted(maps.Keys(o.verdicts)) {
		if !slices.Contains(order, verdict) {
			order = append(order, verdict)
		}
	}
	var counts []string
	for _, verdict := range order {
		if count := o.verdicts[verdict]; count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count, o.verdict(verdict)))
		}
	}
	shown := grading.Plural(o.submissions, "submission")
	if o.rows < o.submissions {
		shown = fmt.Sprintf("%d of %s", o.rows, shown)
	}
	return shown + ": " + strings.Join(counts, ", ")
}

func (o *overview) replayCommand(s *standing) string {
	return "submit replay " + ShellQuote(o.batch) + " --submission " + ShellQuote(s.name)
}
