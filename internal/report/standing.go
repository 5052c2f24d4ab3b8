package report

import (
	"fmt"

	"gradestream/internal/grading"
)

// standing sums up one submission, in a size that does not depend on its cases.
type standing struct {
	name, problem string
	passed, total int
	// judged counts the records that are not pending, of the expected number.
	judged, expected int
	// failure is the first JE or else the first failure; shortest has its verdict and the least input.
	failure, shortest *stretch
}

func (s *standing) add(cases *stretch) {
	if cases.Verdict == grading.Pending {
		return
	}
	s.judged += cases.Cases
	switch {
	case cases.Verdict.Passed():
		s.passed += cases.Cases
	case s.failure == nil, cases.Verdict == grading.JE && s.failure.Verdict != grading.JE:
		s.failure = new(*cases)
		s.shortest = s.failure
	case s.failure.absorb(cases):
	case cases.Verdict == s.failure.Verdict && cases.Input != "" && (s.shortest.Input == "" || len(cases.Input) < len(s.shortest.Input)):
		s.shortest = new(*cases)
	}
}

// verdict is JE if any case is, else PENDING if any is not judged, else that of the first case that failed.
func (s *standing) verdict() grading.Verdict {
	switch {
	case s.failure != nil && s.failure.Verdict == grading.JE:
		return grading.JE
	case s.judged < s.expected:
		return grading.Pending
	case s.failure != nil:
		return s.failure.Verdict
	}
	return grading.AC
}

// headline explains the verdict in one line.
func (s *standing) headline() string {
	var failure string
	switch {
	case s.failure == nil:
	case s.failure.Verdict == grading.CE:
		failure = s.failure.cause()
	default:
		failure = joinFilled(": ", s.failure.place(), s.failure.cause())
	}
	if s.verdict() != grading.Pending {
		return failure
	}
	if s.failure != nil {
		failure = joinFilled(" on ", string(s.failure.Verdict), failure)
	}
	return joinFilled("; ", grading.Plural(max(s.total-s.judged, 1), "case")+" not judged yet", failure)
}

func (s *standing) fraction() string { return fmt.Sprintf("%d/%d", s.passed, s.total) }
