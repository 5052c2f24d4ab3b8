package report

import (
	"cmp"
	"fmt"

	"gradestream/internal/grading"
	"gradestream/internal/score"
	"gradestream/internal/text"
)

// Summary sums up one submission, in a size that depends only on the number of its datasets.
type Summary struct {
	Name, Problem   string
	ID, Language    string
	Toolchain, Main string
	Notes           []string
	// Late is set if a course system says so.
	Late bool
	// ExerciseOf names the assignment, if the problem is an exercise. Missing is set if the person left it out.
	ExerciseOf string
	Missing    bool
	score.Sheet
	// Cases counts the problem's cases. A hand-in with nothing to grade has one record for them all.
	Cases int
	// Datasets has an entry for each dataset so far.
	Datasets []DatasetSummary
	// Slowest and Largest are the runs that took the most time and memory, if any ran.
	Slowest, Largest *grading.Usage

	// failure explains the verdict; shortest has its verdict and the least input.
	failure, shortest *CaseRange
}

// DatasetSummary sums up a submission on one dataset.
type DatasetSummary struct {
	Name string
	score.Tally
	Usage *grading.Usage
}

func (s *Summary) addToDataset(cases *CaseRange) {
	if len(s.Datasets) == 0 || s.Datasets[len(s.Datasets)-1].Name != cases.Dataset {
		s.Datasets = append(s.Datasets, DatasetSummary{Name: cases.Dataset, Usage: cases.Run.Usage})
	}
	s.Datasets[len(s.Datasets)-1].Add(cases.Verdict, cases.Cases)
	s.Toolchain, s.Main = cmp.Or(s.Toolchain, cases.Run.Toolchain), cmp.Or(s.Main, cases.Run.Main)
	if usage := cases.Run.Usage; usage != nil {
		if s.Slowest == nil || usage.CPUMillis > s.Slowest.CPUMillis {
			s.Slowest = usage
		}
		if s.Largest == nil || usage.MemoryKiB > s.Largest.MemoryKiB {
			s.Largest = usage
		}
	}
}

func (s *Summary) addCases(cases *CaseRange) {
	if cases.Dataset != "" {
		s.addToDataset(cases)
	}
	explains := s.Record(cases.Dataset, cases.Verdict, cases.Cases)
	switch {
	case explains:
		s.failure = new(*cases)
		s.shortest = s.failure
	case s.failure == nil, cases.Verdict != s.failure.Verdict:
	case s.failure.Absorb(cases):
	// A wrong layout shifts all later cases, so only the first one shows the cause.
	case cases.Verdict == grading.PE:
	case cases.Input != "" && (s.shortest.Input == "" || len(cases.Input) < len(s.shortest.Input)):
		s.shortest = new(*cases)
	}
}

// headline explains the verdict in one line.
func (s *Summary) headline() string {
	var failure string
	if s.failure != nil {
		failure = joinFilled(": ", s.failure.place(), s.failure.cause())
	}
	if s.Verdict() != grading.Pending {
		return failure
	}
	if s.failure != nil {
		failure = joinFilled(" on ", string(s.failure.Verdict), failure)
	}
	return joinFilled("; ", text.Plural(max(s.Cases-(s.Total-s.Pending), 1), "case")+" not judged yet", failure)
}

func (s *Summary) fraction() string { return fmt.Sprintf("%d/%d", s.Passed, s.Cases) }
