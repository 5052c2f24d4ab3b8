package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"gradestream/internal/grading"
	"gradestream/internal/score"
	"gradestream/internal/text"
)

// verifyWriter is the text of packages' own submissions, each beside its promise, and of what else was found.
type verifyWriter struct {
	textWriter
	batch     string
	manifest  *grading.Manifest
	filter    Filter
	audit     *score.Audit
	nameWidth int
	// problem is the one whose rows are being written, or nil.
	problem *grading.Problem
	// shown counts the rows by their standing.
	shown       map[score.Standing]int
	firstBroken string
}

func newVerifyWriter(out io.Writer, batch string, manifest *grading.Manifest, opts Options) *verifyWriter {
	w := &verifyWriter{
		textWriter: newTextWriter(out, opts.Color), batch: batch, manifest: manifest, filter: opts.Filter,
		audit: score.NewAudit(manifest), nameWidth: len(nameHeader), shown: map[score.Standing]int{},
	}
	for i := range manifest.Submissions {
		w.nameWidth = max(w.nameWidth, min(display.StringWidth(Plain(manifest.Submissions[i].Name)), 2*maxNameWidth))
	}
	return w
}

func (w *verifyWriter) startProblem(problem *grading.Problem) {
	if w.problem != nil {
		w.line("")
	}
	w.problem = problem
	w.line(Plain(fmt.Sprintf("%s: %s, %s", problem.Name, text.Plural(len(problem.Datasets), "test"), TimeLimitOf(problem))))
	w.line("")
	w.row(nameHeader, "PROMISE", alignLeft("VERDICT", verdictWidth), "SCORE", "SLOWEST", "RESULT")
}

func (w *verifyWriter) row(name, promise, paddedVerdict, points, slowest, outcome string) {
	const promiseWidth, scoreWidth = len("WA/TLE/RTE"), len("99.999")
	cells := []string{alignLeft(name, w.nameWidth), alignLeft(promise, promiseWidth), paddedVerdict}
	if w.problem.Scoring != nil {
		cells = append(cells, alignRight(points, scoreWidth))
	}
	w.line(strings.Join(append(cells, alignRight(slowest, timeWidth), outcome), Gap))
}

func (w *verifyWriter) Write(result *grading.Result) error {
	for _, review := range w.audit.Add(result) {
		if problem := &w.manifest.Problems[review.Submission.Problem]; problem != w.problem {
			w.startProblem(problem)
		}
		if slices.ContainsFunc(review.Spans, func(s grading.Span) bool { return w.filter.keepsVerdict(s.Verdict) }) {
			w.writeReview(&review)
		}
	}
	return w.Flush()
}

func (w *verifyWriter) writeReview(review *score.Review) {
	var sum Summary
	slowest := int64(-1)
	for i := range review.Spans {
		span := &review.Spans[i]
		for cases := range CaseRanges(span) {
			sum.addCases(&cases)
		}
		if span.Usage != nil {
			slowest = max(slowest, span.CPUMillis)
		}
	}
	verdict, points, took := sum.Verdict(), "-", ""
	if slowest >= 0 {
		took = duration(slowest)
	}
	if review.Scored != nil && review.Scored.Known() {
		verdict, points = review.Scored.Verdict, FormatPoints(review.Scored.Score)
	}
	outcome, why := string(review.Standing), Shorten(Plain(review.Why), maxCauseWidth)
	switch review.Standing {
	case score.Broken:
		outcome, w.firstBroken = "BROKEN: "+why, cmp.Or(w.firstBroken, review.Submission.Name)
	case score.Unchecked:
		outcome = "NOT CHECKED: " + why
	}
	w.row(Plain(review.Submission.Name), Plain(review.Submission.Promise.Label), w.paddedVerdict(verdict), points, took, outcome)
	w.shown[review.Standing]++
}

func (w *verifyWriter) totals(whole *score.PackageAudit) string {
	rows := 0
	for _, count := range w.shown {
		rows += count
	}
	totals := text.Plural(len(w.manifest.Submissions), "promise")
	if rows < len(w.manifest.Submissions) {
		totals = fmt.Sprintf("%d of %s", rows, totals)
	}
	totals += fmt.Sprintf(": %d kept, %d broken", w.shown[score.Kept], w.shown[score.Broken])
	for _, standing := range []score.Standing{score.Unchecked, score.Unjudged} {
		if w.shown[standing] > 0 {
			totals += fmt.Sprintf(", %d %s", w.shown[standing], standing)
		}
	}
	if len(whole.NotRun) > 0 {
		totals += fmt.Sprintf("; %d more not run", len(whole.NotRun))
	}
	return totals
}

func (w *verifyWriter) section(title string, lines []string) {
	if len(lines) == 0 {
		return
	}
	w.line("")
	w.line(title)
	for _, line := range lines {
		w.line(Gap + Plain(line))
	}
}

func (w *verifyWriter) writeContest() error {
	table := NewTable("PACKAGE", "KEPT", "BROKEN", "NOT RUN", "NOT CHECKED", "FAULTS", "WARNINGS", "RESULT")
	for i, p := range w.audit.Packages {
		faults, broken := len(p.Messages(grading.Fault)), p.Promises[score.Broken]
		unchecked := p.Promises[score.Unchecked] + p.Promises[score.Unjudged] + len(p.Messages(grading.NotChecked))
		outcome := "passed"
		switch {
		case i >= len(w.manifest.Problems):
			outcome = "NOT VERIFIED"
		case faults+broken > 0:
			outcome = "FAILED"
		case unchecked+len(p.NotRun) > 0:
			outcome = "partly checked"
		}
		cells := []string{Plain(p.Name)}
		for _, count := range []int{p.Promises[score.Kept], broken, len(p.NotRun), unchecked, faults, len(p.Messages(grading.Warning))} {
			cells = append(cells, strconv.Itoa(count))
		}
		table.Add(append(cells, outcome)...)
	}
	w.line("")
	return table.Write(w.out, Text)
}

func (w *verifyWriter) Close() error {
	whole := w.audit.Whole()
	var notRun []string
	for _, left := range whole.NotRun {
		notRun = append(notRun, left.Name+": "+left.Reason)
	}
	faults, warnings, unchecked := whole.Messages(grading.Fault), whole.Messages(grading.Warning), whole.Messages(grading.NotChecked)
	w.section("Checks that passed:", whole.Passed)
	w.section("Not run:", notRun)
	w.section("Not checked:", unchecked)
	w.section("Warnings:", warnings)
	w.section("FAULTS:", faults)
	if w.audit.IsContest() {
		if err := w.writeContest(); err != nil {
			return err
		}
	}
	w.line("")
	w.line(w.totals(whole))
	if len(whole.Passed)+len(whole.Findings) > 0 {
		w.line(fmt.Sprintf("Besides: %s passed, %s, %s, %d not checked",
			text.Plural(len(whole.Passed), "check"), text.Plural(len(faults), "fault"), text.Plural(len(warnings), "warning"), len(unchecked)))
	}
	if w.firstBroken != "" {
		w.line(Gap + "more: submit replay " + ShellQuote(w.batch) + " --submission " + ShellQuote(w.firstBroken))
	}
	return w.Flush()
}
