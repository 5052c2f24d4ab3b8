// Package report turns verdicts into text, JSONL and CSV, in bounded
// memory. What it writes to a pipe depends on the manifest and results alone, so a
// replay prints the same bytes.
package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"gradestream/internal/grading"
)

// Format is a form of output.
type Format string

// The formats.
const (
	Text  Format = "text"
	JSONL Format = "jsonl"
	CSV   Format = "csv"
	// HTML is a page about a grading. The package html writes it.
	HTML Format = "html"
)

// bufferSize matches a pipe's usual capacity.
const bufferSize = 64 << 10

// ParseFormat reads a format's name in any letter case.
func ParseFormat(name string) (Format, error) {
	format := Format(strings.ToLower(name))
	if !slices.Contains([]Format{Text, JSONL, CSV, HTML}, format) {
		return "", fmt.Errorf("%q is not a format; use text, jsonl, csv or html", name)
	}
	return format, nil
}

// Filter narrows a report. Its zero value keeps everything.
type Filter struct {
	// Verdicts keeps the cases with one of these verdicts or, where a row stands
	// for a submission, the submissions that have such a case.
	Verdicts []grading.Verdict
	// Submission keeps the submission of exactly this name or, after In, of this id.
	Submission string

	// owners are the names of the submissions that it stands for.
	owners []string
}

// In fits the filter to a batch: if no submission there has the name, it is taken for an id.
// found is false if it is neither.
func (f *Filter) In(manifest *grading.Manifest) (fitted Filter, found bool) {
	fitted = Filter{Verdicts: f.Verdicts, Submission: f.Submission}
	if f.Submission == "" {
		return fitted, true
	}
	fitted.owners = manifest.NamesFor(f.Submission)
	return fitted, len(fitted.owners) > 0
}

func (f *Filter) keepsAll() bool { return len(f.Verdicts) == 0 && f.Submission == "" }

func (f *Filter) keepsVerdict(verdict grading.Verdict) bool {
	return len(f.Verdicts) == 0 || slices.Contains(f.Verdicts, verdict)
}

// KeepsSubmission reports whether the filter lets a submission through.
func (f *Filter) KeepsSubmission(name string) bool {
	return f.Submission == "" || f.Submission == name || slices.Contains(f.owners, name)
}

// keepsRecord drops pending cases, which have no record yet.
func (f *Filter) keepsRecord(record *grading.Record) bool {
	return record.Verdict != grading.Pending && f.keepsVerdict(record.Verdict) && f.KeepsSubmission(record.Submission)
}

// Options say what a report holds and how it looks.
type Options struct {
	Format Format
	Filter Filter
	// Terminal escapes control characters even in output that is otherwise exact.
	Terminal bool
	// Color colours the verdicts in text.
	Color bool
}

// Writer reports one batch.
type Writer interface {
	// Write takes the next task's result and flushes all that is complete. A task
	// without a result is given as spans of verdict PENDING.
	Write(*grading.Result) error
	// Close ends the report. It does not close the output.
	Close() error
}

// New starts the report of a batch as text, JSONL or CSV.
func New(out io.Writer, batch string, manifest *grading.Manifest, opts Options) Writer {
	solving := manifest.Kind == grading.Solve
	switch {
	case opts.Format == JSONL:
		return &caseWriter{batch: batch, filter: opts.Filter, encoder: newJSONEncoder(out, opts.Terminal)}
	case opts.Format == CSV && solving:
		return &caseWriter{batch: batch, filter: opts.Filter, encoder: newCSVEncoder(out, solveColumns, opts.Terminal)}
	case opts.Format == CSV:
		return BySubmission(manifest, opts.Filter, newGradebook(out, manifest, opts))
	case solving:
		return &answerWriter{out: out, opts: opts}
	case opts.Filter.Submission != "":
		return BySubmission(manifest, opts.Filter, newDetailView(out, opts))
	}
	if manifest.Kind == grading.Verify {
		return newVerifyWriter(out, batch, manifest, opts)
	}
	return BySubmission(manifest, opts.Filter, newOverview(out, batch, manifest, opts))
}
