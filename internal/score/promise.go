package score

import (
	"cmp"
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
	// Unchecked is for a promise that nothing breaks, but that is empty, or of which some part could not be checked.
	Unchecked Standing = "not checked"
)

// CheckPromise holds a submission's spans, one for each test, against what its promise says of tests.
// It says why one is broken or not checked.
func CheckPromise(p *grading.Promise, spans []grading.Span) (standing Standing, why string) {
	mayFailToCompile := slices.ContainsFunc(p.Rules, func(rule grading.Rule) bool {
		return slices.Contains(rule.Required, grading.CE) || slices.Contains(rule.Permitted, grading.CE)
	})
	isPending := false
	for i := range spans {
		switch span := &spans[i]; {
		case span.Verdict == grading.Pending:
			isPending = true
		case span.Verdict == grading.CE && !mayFailToCompile || !span.Verdict.Clean():
			return Broken, strings.TrimSuffix(fmt.Sprintf("%s: %s", span.Verdict, firstLine(span.Message)), ": ")
		}
	}
	unchecked := p.Unchecked
	for _, rule := range p.Rules {
		why, whyUnchecked := checkRule(rule, spans)
		if why != "" {
			return Broken, why
		}
		unchecked = cmp.Or(unchecked, whyUnchecked)
	}
	if isPending {
		return Unjudged, ""
	}
	for _, rule := range p.Messages {
		if !wasSaid(rule, spans) {
			return Broken, fmt.Sprintf("no judge message holds %q", rule.Text)
		}
	}
	if unchecked != "" {
		return Unchecked, unchecked
	}
	return Kept, ""
}

// wasSaid also takes the message of a wrong answer, which is all that the default validator writes.
func wasSaid(rule grading.MessageRule, spans []grading.Span) bool {
	for i := range spans {
		span := &spans[i]
		isSaid := slices.Contains(span.Said, rule.Text) || span.Verdict == grading.WA && strings.Contains(span.Message, rule.Text)
		if isSaid && (rule.Datasets == nil || slices.Contains(rule.Datasets, i)) {
			return true
		}
	}
	return false
}

// checkRule also looks at the tests that a rule names, and that were skipped. The format counts those as not accepted.
func checkRule(rule grading.Rule, spans []grading.Span) (broken, unchecked string) {
	skipped := slices.DeleteFunc(slices.Clone(rule.Datasets), func(i int) bool { return spans[i].Verdict != grading.Skipped })
	if len(skipped) < len(rule.Datasets) || len(skipped) == 0 {
		broken = brokenRule(rule, spans)
	}
	switch {
	case broken != "" || len(skipped) == 0:
		return broken, ""
	case slices.Equal(rule.Permitted, []grading.Verdict{grading.AC}):
		return failureOf(&spans[skipped[0]]), ""
	case len(rule.Permitted) > 0 || len(skipped) == len(rule.Datasets):
		return "", "a test of a rule was not run: " + failureOf(&spans[skipped[0]])
	}
	return "", ""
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
			return failureOf(span)
		case countsAs(span.Verdict, rule.Required):
			canBeMet = true
		}
	}
	if !canBeMet {
		return "no test is " + grading.JoinVerdicts(rule.Required, " or ")
	}
	return ""
}

func failureOf(span *grading.Span) string {
	return strings.TrimSuffix(fmt.Sprintf("%s on %s: %s", span.Verdict, span.Dataset, firstLine(span.Message)), ": ")
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
