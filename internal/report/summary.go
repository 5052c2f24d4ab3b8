package report

import (
	"cmp"
	"fmt"

	"gradestream/internal/grading"
)

// Summary sums up one submission, in a size that depends only on the number of its datasets.
type Summary struct {
	name, problem string
	id, language  string
	toolchain     string
	passed, total int
	// judged counts the records that are not pending, of the expected number.
	judged, expected int
	// failure is the first JE or else the first failure; shortest has its verdict and the least input.
	failure, shortest *CaseRange
	// outcomes has an entry for each dataset so far.
	outcomes []DatasetSummary
	// slowest and largest are the runs that took the most time and memory, if any ran.
	slowest, largest *grading.Usage
}

// DatasetSummary sums up a submission on one dataset.
type DatasetSummary struct {
	dataset       string
	verdict       grading.Verdict
	passed, cases int
	usage         *grading.Usage
}

// add keeps the verdict by the same rule as a submission's.
func (o *DatasetSummary) add(cases *CaseRange) {
	o.cases += cases.Cases
	if cases.Verdict.Passed() {
		o.passed += cases.Cases
	}
	if o.verdict == "" || o.verdict.Passed() || cases.Verdict == grading.JE || cases.Verdict == grading.Pending && o.verdict != grading.JE {
		o.verdict = cases.Verdict
	}
}

func (s *Summary) addToOutcome(cases *CaseRange) {
	if len(s.outcomes) == 0 || s.outcomes[len(s.outcomes)-1].dataset != cases.Dataset {
		s.outcomes = append(s.outcomes, DatasetSummary{dataset: cases.Dataset, usage: cases.Run.Usage})
	}
	s.outcomes[len(s.outcomes)-1].add(cases)
	s.toolchain = cmp.Or(s.toolchain, cases.Run.Toolchain)
	if usage := cases.Run.Usage; usage != nil {
		if s.slowest == nil || usage.CPUMillis > s.slowest.CPUMillis {
			s.slowest = usage
		}
		if s.largest == nil || usage.MemoryKiB > s.largest.MemoryKiB {
			s.largest = usage
		}
	}
}

func (s *Summary) add(cases *CaseRange) {
	if cases.Dataset != "" {
		s.addToOutcome(cases)
	}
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
	// A wrong layout shifts all later cases, so only the first one shows the cause.
	case cases.Verdict == grading.PE:
	case cases.Verdict == s.failure.Verdict && cases.Input != "" && (s.shortest.Input == "" || len(cases.Input) < len(s.shortest.Input)):
		s.shortest = new(*cases)
	}
}

// verdict is JE if any case is, else PENDING if any is not judged, else that of the first case that failed.
func (s *Summary) verdict() grading.Verdict {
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
func (s *Summary) headline() string {
	var failure string
	if s.failure != nil {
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

func (s *Summary) fraction() string { return fmt.Sprintf("%d/%d", s.passed, s.total) }
