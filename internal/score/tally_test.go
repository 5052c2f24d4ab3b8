package score

import (
	"strings"
	"testing"

	"gradestream/internal/grading"
)

func TestOverallVerdictAndScore(t *testing.T) {
	const none = -1
	for _, test := range []struct {
		cases   string
		verdict grading.Verdict
		// explainedBy is the index of the case that a report should show.
		explainedBy int
		percent     float64
	}{
		{"AC AC", grading.AC, none, 100},
		{"AC TLE WA", grading.TLE, 1, 33.33},
		{"AC AC WA", grading.WA, 2, 66.66},
		{"AC WA SKIPPED", grading.WA, 1, none},
		{"CE CE", grading.CE, 0, 0},
		{"WA PENDING", grading.Pending, 0, none},
		{"PENDING AC", grading.Pending, none, none},
		{"WA JE PENDING JE", grading.JE, 1, none},
		{"UNGRADED", grading.Ungraded, 0, none},
		{"AC NEW", "NEW", 1, 50},
	} {
		tally := Sheet{Scheme: Scheme{max: float64(len(strings.Fields(test.cases)))}}
		explainedBy := none
		for i, code := range strings.Fields(test.cases) {
			if tally.Record("", grading.Verdict(code), 1) {
				explainedBy = i
			}
		}
		percent, known := tally.Mark().Percent()
		if !known {
			percent = none
		}
		if tally.Verdict() != test.verdict || explainedBy != test.explainedBy || percent != test.percent {
			t.Errorf("got %s by case %d with %g, want %+v", tally.Verdict(), explainedBy, percent, test)
		}
	}
}

func TestScoreNeverRoundsUpToFull(t *testing.T) {
	tally := Sheet{Scheme: Scheme{max: 1_000_000}}
	tally.Record("", grading.AC, 999_999)
	tally.Record("", grading.WA, 1)
	if percent, _ := tally.Mark().Percent(); percent != 99.99 {
		t.Errorf("got %g", percent)
	}
}
