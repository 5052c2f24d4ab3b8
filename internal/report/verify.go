package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"gradestream/internal/grading"
	"gradestream/internal/score"
	"gradestream/internal/text"
)

// verifyWriter is the text of a package's own submissions, each beside its promise.
type verifyWriter struct {
	textWriter
	batch     string
	manifest  *grading.Manifest
	filter    Filter
	nameWidth int
	rows      int
	unjudged  int
	broken    []string
}

func newVerifyWriter(out io.Writer, batch string, manifest *grading.Manifest, opts Options) *verifyWriter {
	w := &verifyWriter{textWriter: newTextWriter(out, opts.Color), batch: batch, manifest: manifest, filter: opts.Filter, nameWidth: len(nameHeader)}
	for i := range manifest.Submissions {
		w.nameWidth = max(w.nameWidth, min(display.StringWidth(Plain(manifest.Submissions[i].Name)), 2*maxNameWidth))
	}
	problem := &manifest.Problems[0]
	w.line(Plain(fmt.Sprintf("%s: %s, %s", problem.Name, text.Plural(len(problem.Datasets), "test"), TimeLimitOf(problem))))
	w.line("")
	w.row(nameHeader, "PROMISE", "VERDICT"+padding("VERDICT", verdictWidth), "SLOWEST", "RESULT")
	return w
}

func (w *verifyWriter) row(name, promise, paddedVerdict, slowest, outcome string) {
	const promiseWidth = len("WA/TLE/RTE")
	w.line(strings.Join([]string{
		name + padding(name, w.nameWidth), promise + padding(promise, promiseWidth), paddedVerdict, padding(slowest, timeWidth) + slowest, outcome,
	}, Gap))
}

func (w *verifyWriter) Write(result *grading.Result) error {
	for submission, spans := range w.manifest.BySubmission(result) {
		if !slices.ContainsFunc(spans, func(s grading.Span) bool { return w.filter.keepsVerdict(s.Verdict) }) {
			continue
		}
		var sum Summary
		slowest := int64(-1)
		for i := range spans {
			for cases := range CaseRanges(&spans[i]) {
				sum.addCases(&cases)
			}
			if spans[i].Usage != nil {
				slowest = max(slowest, spans[i].CPUMillis)
			}
		}
		took := ""
		if slowest >= 0 {
			took = duration(slowest)
		}
		standing, why := score.CheckPromise(submission.Promise, spans)
		outcome := string(standing)
		switch standing {
		case score.Unjudged:
			w.unjudged++
		case score.Broken:
			outcome, w.broken = "BROKEN: "+Shorten(Plain(why), maxCauseWidth), append(w.broken, submission.Name)
		}
		verdict := sum.Verdict()
		w.row(Plain(submission.Name), Plain(submission.Promise.Label), w.paddedVerdict(verdict), took, outcome)
		w.rows++
	}
	return w.Flush()
}

func (w *verifyWriter) totals() string {
	shown := text.Plural(len(w.manifest.Submissions), "promise")
	if w.rows < len(w.manifest.Submissions) {
		shown = fmt.Sprintf("%d of %s", w.rows, shown)
	}
	totals := fmt.Sprintf("%s: %d kept, %d broken", shown, w.rows-w.unjudged-len(w.broken), len(w.broken))
	if w.unjudged > 0 {
		totals += fmt.Sprintf(", %d %s", w.unjudged, score.Unjudged)
	}
	return totals
}

func (w *verifyWriter) Close() error {
	w.line("")
	w.line(w.totals())
	if len(w.broken) > 0 {
		w.line(Gap + "more: submit replay " + ShellQuote(w.batch) + " --submission " + ShellQuote(w.broken[0]))
	}
	if len(w.manifest.NotRun) > 0 {
		w.line("")
		w.line("Not run:")
	}
	for _, left := range w.manifest.NotRun {
		w.line(Gap + Plain(left.Name+": "+left.Reason))
	}
	return w.Flush()
}
