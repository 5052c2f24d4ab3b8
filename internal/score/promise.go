package score

import (
	"fmt"
	"slices"
	"strings"

	"gradestream/internal/grading"
)

// countsAs reads a verdict in the package format's terms, which lack MLE and OLE.
func countsAs(v grading.Verdict, list []grading.Verdict) bool {
	return slices.Contains(list, v) ||
		(v == grading.MLE || v == grading.OLE) && slices.Contains(list, grading.RTE) || v == grading.OLE && slices.Contains(list, grading.WA)
}

// Settles reports whether no test need be run after one with this verdict. A nil promise is never settled.
func Settles(p *grading.Promise, verdict grading.Verdict) bool {
	return p != nil && countsAs(verdict, p.StopAt)
}

// BrokenPromise says how a submission's spans, one for each test, break the promise, or returns "".
func BrokenPromise(p *grading.Promise, spans []grading.Span) string {
	for i := range spans {
		if span := &spans[i]; span.Verdict == grading.CE || !span.Verdict.Clean() {
			return strings.TrimSuffix(fmt.Sprintf("%s: %s", span.Verdict, firstLine(span.Message)), ": ")
		}
	}
	for _, rule := range p.Rules {
		met := len(rule.Required) == 0
		for i := range spans {
			span := &spans[i]
			if span.Verdict == grading.Skipped || rule.Datasets != nil && !slices.Contains(rule.Datasets, i) {
				continue
			}
			if len(rule.Permitted) > 0 && !countsAs(span.Verdict, rule.Permitted) {
				return strings.TrimSuffix(fmt.Sprintf("%s on %s: %s", span.Verdict, span.Dataset, firstLine(span.Message)), ": ")
			}
			met = met || countsAs(span.Verdict, rule.Required)
		}
		if !met {
			return "no test is " + grading.JoinVerdicts(rule.Required, " or ")
		}
	}
	return ""
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
