package main

import (
	"errors"
	"fmt"
	"strings"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/jobs"
	"gradestream/internal/report"
	"gradestream/internal/report/html"
	"gradestream/internal/score"
	"gradestream/internal/service"
	"gradestream/internal/text"
)

// maxNamedFaults bounds the INVALID and JE cases that are named one by one on standard error.
const maxNamedFaults = 100

// output prints a batch's results on standard output, and on standard error what is not clean in them.
func (a *app) output(wanted report.Filter) service.Output {
	return func(batch string, manifest *grading.Manifest, read blob.ReadFunc) (report.Writer, error) {
		filter, found := wanted.In(manifest)
		if !found {
			return nil, badInput(fmt.Errorf("batch %s has no submission %q", batch, filter.Submission))
		}
		p := &printer{
			app: a, batch: batch, manifest: manifest, filter: filter,
			counts: map[grading.Verdict]int{}, toolchains: report.Toolchains{},
		}
		if manifest.Kind == grading.Verify {
			p.audit = score.NewAudit(manifest)
		}
		switch {
		case a.format != report.HTML:
			p.out = report.New(a.console.stdout, batch, manifest, a.reportOptions(filter))
		case manifest.Kind == grading.Solve:
			return nil, usagef("--format html is the report of a grading, and batch %s only solves; use text, jsonl or csv", batch)
		default:
			p.out = html.New(a.console.stdout, batch, manifest, filter, untilRefused(read))
		}
		return p, nil
	}
}

// untilRefused stops asking a broker that has refused a read or does not answer. A blob that it lacks is no such sign.
func untilRefused(read blob.ReadFunc) blob.ReadFunc {
	var refusal error
	return func(ref blob.Ref) ([]byte, error) {
		if refusal != nil {
			return nil, refusal
		}
		content, err := read(ref)
		if !errors.Is(err, jobs.ErrNoBlob) {
			refusal = err
		}
		return content, err
	}
}

// printer writes a report. It counts the records by verdict, and names the first that are not clean.
type printer struct {
	*app
	out      report.Writer
	batch    string
	manifest *grading.Manifest
	filter   report.Filter

	counts     map[grading.Verdict]int
	toolchains report.Toolchains
	named      int
	// broken names the submissions that break their promise.
	broken []string
	// audit is nil unless the batch verifies packages.
	audit *score.Audit
}

func (p *printer) Write(result *grading.Result) error {
	if err := p.out.Write(result); err != nil {
		return err
	}
	p.count(result)
	p.toolchains.Add(result)
	return nil
}

func (p *printer) Close() error {
	if err := p.out.Close(); err != nil {
		return err
	}
	p.conclude()
	return nil
}

func (p *printer) count(result *grading.Result) {
	if p.audit != nil {
		p.countBroken(result)
	}
	for i := range result.Spans {
		span := &result.Spans[i]
		if !p.filter.KeepsSubmission(span.Submission) {
			continue
		}
		span.Count(p.counts)
		// A grading's report names its own faults; solved text has no room for them.
		if span.Submission != "" {
			continue
		}
		if span.Verdict == grading.JE {
			p.name("%s: cases %d to %d are JE: %s", span.Dataset, span.FirstCase, span.FirstCase+span.Cases-1, span.Message)
		}
		for _, detail := range span.Details {
			p.name("%s: %s (case %d is %s)", span.Dataset, detail.Message, detail.Case, detail.Verdict)
		}
	}
}

func (p *printer) name(format string, args ...any) {
	p.named++
	if p.named <= maxNamedFaults {
		p.console.warn(format, args...)
	}
}

func (p *printer) conclude() {
	name := p.batch
	for _, difference := range p.toolchains.Differences() {
		p.console.warn("batch %s: %s", name, difference)
	}
	var faults, codes []string
	for _, verdict := range grading.Verdicts() {
		if count := p.counts[verdict]; count > 0 && !verdict.Clean() {
			faults, codes = append(faults, fmt.Sprintf("%d %s", count, verdict)), append(codes, string(verdict))
		}
	}
	if len(faults) > 0 {
		p.console.warn("batch %s has %s; to list them: submit replay %s --verdict %s --format jsonl",
			name, strings.Join(faults, ", "), name, strings.Join(codes, ","))
	}
	pending := p.counts[grading.Pending]
	if pending > 0 {
		p.console.warn("batch %s is unfinished or cancelled: %s not judged", name, text.Plural(pending, "case"))
	}
	if len(p.broken) > 0 {
		p.console.warn("batch %s has %s: %s", name, text.Plural(len(p.broken), "broken promise"), strings.Join(p.broken, ", "))
	}
	hasFaultyPackage := p.audit != nil && p.filter.Submission == "" && p.concludeAudit()
	p.notClean = len(faults) > 0 || pending > 0 || len(p.broken) > 0 || hasFaultyPackage
}

func (p *printer) countBroken(result *grading.Result) {
	for _, review := range p.audit.Add(result) {
		name := review.Submission.Name
		if review.Standing != score.Broken || !p.filter.KeepsSubmission(name) {
			continue
		}
		if p.audit.IsContest() {
			name = p.manifest.Problems[review.Submission.Problem].Name + "/" + name
		}
		p.broken = append(p.broken, name)
	}
}

// concludeAudit gives the findings that the output has no place for, and reports whether some is a fault.
func (p *printer) concludeAudit() bool {
	whole := p.audit.Whole()
	if p.format == report.CSV || p.format == report.JSONL {
		for _, finding := range whole.Findings {
			p.console.warn("%s: %s", finding.Level, finding.Message)
		}
	}
	faults := len(whole.Messages(grading.Fault))
	if faults > 0 {
		p.console.warn("batch %s found %s beside the promises", p.batch, text.Plural(faults, "fault"))
	}
	return faults > 0
}
