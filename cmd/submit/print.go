package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gradestream/internal/batch"
	"gradestream/internal/grading"
	"gradestream/internal/report"
	"gradestream/internal/report/html"
	"gradestream/internal/score"
	"gradestream/internal/text"
)

// maxNamedFaults bounds the INVALID and JE cases that are named one by one on standard error.
const maxNamedFaults = 100

// print writes a batch's results to standard output, and to standard error what is not clean in them.
func (a *app) print(ctx context.Context, b *batch.Batch, filter report.Filter, follow bool) error {
	var out report.Writer
	if a.format == report.HTML {
		out = html.New(a.console.stdout, b.Name, b.Manifest, filter)
	} else {
		out = report.New(a.console.stdout, b.Name, b.Manifest, a.reportOptions(filter))
	}
	tally := tally{console: a.console, manifest: b.Manifest, counts: map[grading.Verdict]int{}, only: filter.Submission}
	if err := a.read(ctx, b, follow, func(result *grading.Result) error {
		if err := out.Write(result); err != nil {
			return err
		}
		tally.add(result)
		return nil
	}); err != nil {
		return err
	}
	if err := out.Close(); err != nil {
		return err
	}
	return tally.conclude(b.Name)
}

// read gives each task's result in order. With follow it waits for them, behind a progress bar.
func (a *app) read(ctx context.Context, b *batch.Batch, follow bool, each func(*grading.Result) error) error {
	reader := batch.Reader{Result: each, Unreadable: func(err error) { a.console.warn("batch %s: %v", b.Name, err) }}
	if !follow {
		return b.Read(ctx, reader)
	}
	var stopBar func()
	reader.Progress, stopBar = a.console.showProgress(b.Cases)
	defer stopBar()
	reader.Unserved = a.warnUnserved
	return b.Follow(ctx, reader)
}

func (a *app) warnUnserved(lanes []string) {
	switch {
	case len(lanes) == 0, a.embedded() && a.hasLocalWorker:
	case a.embedded():
		a.console.warn("no live worker takes this batch; repeat the command that made it, with --batch, to go on")
	case slices.Contains(lanes, grading.NativeLane):
		a.console.warn("no live worker takes this batch; it waits until a 'worker' is started")
	default:
		a.console.warn("no live worker takes %s; those submissions wait until one does", strings.Join(lanes, ", "))
	}
}

// tally counts records by verdict, and names the first that are not clean.
type tally struct {
	console  *console
	manifest *grading.Manifest
	counts   map[grading.Verdict]int
	named    int
	// only, if set, is the one submission that was asked for.
	only string
	// broken names the submissions that break their promise.
	broken []string
}

func (t *tally) add(result *grading.Result) {
	if t.manifest.Kind == grading.Verify {
		for submission, spans := range t.manifest.BySubmission(result) {
			if score.BrokenPromise(submission.Promise, spans) != "" && (t.only == "" || submission.Name == t.only) {
				t.broken = append(t.broken, submission.Name)
			}
		}
	}
	for i := range result.Spans {
		span := &result.Spans[i]
		if t.only != "" && span.Submission != t.only {
			continue
		}
		span.Count(t.counts)
		// A grading's report names its own faults; solved text has no room for them.
		if span.Submission != "" {
			continue
		}
		if span.Verdict == grading.JE {
			t.name("%s: cases %d to %d are JE: %s", span.Dataset, span.FirstCase, span.FirstCase+span.Cases-1, span.Message)
		}
		for _, detail := range span.Details {
			t.name("%s: %s (case %d is %s)", span.Dataset, detail.Message, detail.Case, detail.Verdict)
		}
	}
}

func (t *tally) name(format string, args ...any) {
	t.named++
	if t.named <= maxNamedFaults {
		t.console.warn(format, args...)
	}
}

func (t *tally) conclude(name string) error {
	var faults, codes []string
	for _, verdict := range grading.Verdicts() {
		if count := t.counts[verdict]; count > 0 && !verdict.Clean() {
			faults, codes = append(faults, fmt.Sprintf("%d %s", count, verdict)), append(codes, string(verdict))
		}
	}
	if len(faults) > 0 {
		t.console.warn("batch %s has %s; to list them: submit replay %s --verdict %s --format jsonl",
			name, strings.Join(faults, ", "), name, strings.Join(codes, ","))
	}
	pending := t.counts[grading.Pending]
	if pending > 0 {
		t.console.warn("batch %s is unfinished or cancelled: %s not judged", name, text.Plural(pending, "case"))
	}
	if len(t.broken) > 0 {
		t.console.warn("batch %s has %s: %s", name, text.Plural(len(t.broken), "broken promise"), strings.Join(t.broken, ", "))
	}
	if len(faults) > 0 || pending > 0 || len(t.broken) > 0 {
		return errNotClean
	}
	return nil
}
