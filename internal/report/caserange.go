package report

import (
	"fmt"
	"iter"
	"strings"

	"gradestream/internal/grading"
	"gradestream/internal/text"
)

const (
	// maxCauseWidth keeps a failure's one line readable.
	maxCauseWidth = 100
	// maxQuotedSize is the longest expected or actual line that the one line quotes.
	maxQuotedSize = 28
)

// CaseRange is a run of a dataset's cases, from Detail.Case on, about which the same is known.
type CaseRange struct {
	Dataset string
	grading.Detail
	Cases int
	Run   grading.Run
	// Test is set when the dataset is a package's test, whose one case needs no number.
	Test bool
}

// CaseRanges yields a span's cases in order, in time that depends only on its details.
func CaseRanges(span *grading.Span) iter.Seq[CaseRange] {
	return func(yield func(CaseRange) bool) {
		next := span.FirstCase
		unlisted := func(end int) bool {
			shared := grading.Detail{Case: next, Verdict: span.Verdict, Message: span.Message}
			return end <= next || yield(CaseRange{Dataset: span.Dataset, Detail: shared, Cases: end - next, Run: span.Run})
		}
		for _, detail := range span.Details {
			if !unlisted(detail.Case) || !yield(CaseRange{Dataset: span.Dataset, Detail: detail, Cases: 1, Run: span.Run}) {
				return
			}
			next = detail.Case + 1
		}
		unlisted(span.FirstCase + max(span.Cases, 1))
	}
}

// Absorb lengthens s by next, if that goes on with the same and neither has anything of its own.
func (s *CaseRange) Absorb(next *CaseRange) bool {
	same := s.Dataset == next.Dataset && s.Case+s.Cases == next.Case && s.covers(next)
	if same {
		s.Cases += next.Cases
	}
	return same
}

// covers reports whether next has nothing to add. Only the first case of a failed
// run or build carries its whole text and its input; the others repeat one line of it.
func (s *CaseRange) covers(next *CaseRange) bool {
	return s.Verdict == next.Verdict && !s.hasOutput() && !next.HasExample() &&
		(s.Verdict == grading.CE || s.Message == next.Message || strings.HasPrefix(s.Message, next.Message+"\n"))
}

func (s *CaseRange) hasOutput() bool { return s.Expected != nil || s.Got != nil }

// HasExample reports whether the input or output of a case was kept.
func (s *CaseRange) HasExample() bool { return s.Input != "" || s.hasOutput() }

// place names the cases: "secret/01", "a.in case 3" or "a.in cases 1-20". A build has no place.
func (s *CaseRange) place() string {
	switch {
	case s.Verdict == grading.CE:
		return ""
	case s.Case == 0, s.Test:
		return s.Dataset
	case s.Cases == 1:
		return fmt.Sprintf("%s case %d", s.Dataset, s.Case)
	}
	return fmt.Sprintf("%s cases %d-%d", s.Dataset, s.Case, s.Case+s.Cases-1)
}

// cause says in one line what went wrong.
func (s *CaseRange) cause() string {
	cause := s.keyLine()
	// A validator's message that quotes the tokens says it better than whole lines would.
	if strings.Contains(cause, `"`) || strings.Contains(strings.ToLower(cause), "expected") {
		return cause
	}
	expected, short := shortLine(s.Expected)
	if got, alsoShort := shortLine(s.Got); short && alsoShort {
		cause = joinFilled(": ", cause, `expected "`+expected+`", got "`+got+`"`)
	}
	return cause
}

// keyLine picks the message's first line or, from a compiler, its first error.
func (s *CaseRange) keyLine() string {
	if s.Verdict == grading.CE {
		return text.FirstError(s.Message)
	}
	first, _, _ := strings.Cut(strings.TrimSpace(s.Message), "\n")
	return strings.TrimSpace(first)
}

func shortLine(text *string) (line string, ok bool) {
	if text == nil || *text == "" {
		return "", false
	}
	line = strings.TrimSuffix(*text, "\n")
	return line, len(line) <= maxQuotedSize && !strings.Contains(line, "\n")
}
