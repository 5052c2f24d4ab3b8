package grading

import (
	"fmt"
	"slices"
	"strings"
)

// Promise is what a package says that one of its own submissions gets.
type Promise struct {
	// Label is the promise in a word.
	Label string `json:"label"`
	Rules []Rule `json:"rules,omitempty"`
	// StopAt lists the verdicts that settle the promise, after which no test is run.
	StopAt []Verdict `json:"stop_at,omitempty"`
}

// Rule is one part of a promise. An empty list of verdicts asks nothing.
type Rule struct {
	// Datasets are the indexes of the tests that it is about; none means all.
	Datasets []int `json:"datasets,omitempty"`
	// Every test must have one of Permitted, and some test one of Required.
	Permitted []Verdict `json:"permitted,omitempty"`
	Required  []Verdict `json:"required,omitempty"`
}

// countsAs reads a verdict in the package format's terms, which lack MLE and OLE.
func (v Verdict) countsAs(list []Verdict) bool {
	return slices.Contains(list, v) ||
		(v == MLE || v == OLE) && slices.Contains(list, RTE) || v == OLE && slices.Contains(list, WA)
}

// Settles reports whether no test need be run after one with this verdict. A nil promise is never settled.
func (p *Promise) Settles(verdict Verdict) bool { return p != nil && verdict.countsAs(p.StopAt) }

// Broken says how a submission's spans, one for each test, break the promise, or returns "".
func (p *Promise) Broken(spans []Span) string {
	for i := range spans {
		if span := &spans[i]; span.Verdict == CE || !span.Verdict.Clean() {
			return strings.TrimSuffix(fmt.Sprintf("%s: %s", span.Verdict, firstLine(span.Message)), ": ")
		}
	}
	for _, rule := range p.Rules {
		met := len(rule.Required) == 0
		for i := range spans {
			span := &spans[i]
			if span.Verdict == Skipped || rule.Datasets != nil && !slices.Contains(rule.Datasets, i) {
				continue
			}
			if len(rule.Permitted) > 0 && !span.Verdict.countsAs(rule.Permitted) {
				return strings.TrimSuffix(fmt.Sprintf("%s on %s: %s", span.Verdict, span.Dataset, firstLine(span.Message)), ": ")
			}
			met = met || span.Verdict.countsAs(rule.Required)
		}
		if !met {
			return "no test is " + JoinVerdicts(rule.Required, " or ")
		}
	}
	return ""
}

// JoinVerdicts is strings.Join for verdicts.
func JoinVerdicts(verdicts []Verdict, separator string) string {
	codes := make([]string, len(verdicts))
	for i, verdict := range verdicts {
		codes[i] = string(verdict)
	}
	return strings.Join(codes, separator)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
