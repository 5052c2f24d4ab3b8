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

// Standing says what became of a promise.
type Standing string

// The standings.
const (
	Kept   Standing = "kept"
	Broken Standing = "broken"
	// Unjudged is neither: tests are still to come, and those so far do not break the promise.
	Unjudged Standing = "not judged"
)

// CheckPromise holds a submission's spans, one for each test, against its promise. It says why one is broken.
func CheckPromise(p *grading.Promise, spans []grading.Span) (standing Standing, why string) {
	standing = Kept
	for i := range spans {
		switch span := &spans[i]; {
		case span.Verdict == grading.Pending:
			standing = Unjudged
		case span.Verdict == grading.CE || !span.Verdict.Clean():
			return Broken, strings.TrimSuffix(fmt.Sprintf("%s: %s", span.Verdict, firstLine(span.Message)), ": ")
		}
	}
	for _, rule := range p.Rules {
		if why := brokenRule(rule, spans); why != "" {
			return Broken, why
		}
	}
	return standing, ""
}

// brokenRule returns "" for a rule that is met, or still may be.
func brokenRule(rule grading.Rule, spans []grading.Span) string {
	canBeMet := len(rule.Required) == 0
	for i := range spans {
		switch span := &spans[i]; {
		case span.Verdict == grading.Skipped, rule.Datasets != nil && !slices.Contains(rule.Datasets, i):
		case span.Verdict == grading.Pending:
			canBeMet = true
		case len(rule.Permitted) > 0 && !countsAs(span.Verdict, rule.Permitted):
			return strings.TrimSuffix(fmt.Sprintf("%s on %s: %s", span.Verdict, span.Dataset, firstLine(span.Message)), ": ")
		case countsAs(span.Verdict, rule.Required):
			canBeMet = true
		}
	}
	if !canBeMet {
		return "no test is " + grading.JoinVerdicts(rule.Required, " or ")
	}
	return ""
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
