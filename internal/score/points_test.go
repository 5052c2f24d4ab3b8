package score

import (
	"strconv"
	"strings"
	"testing"

	"gradestream/internal/grading"
)

func markOf(points []float64, verdicts string) Mark {
	var problem grading.Problem
	for i, worth := range points {
		problem.Datasets = append(problem.Datasets, grading.Dataset{Name: strconv.Itoa(i), Cases: 1, Test: &grading.Test{Points: worth}})
	}
	sheet := Sheet{Scheme: SchemeOf(&problem)}
	for i, code := range strings.Fields(verdicts) {
		sheet.Record(strconv.Itoa(i), grading.Verdict(code), 1)
	}
	return sheet.Mark()
}

func TestDeclaredPoints(t *testing.T) {
	for _, c := range []struct {
		verdicts string
		percent  float64
		known    bool
	}{
		{"AC AC WA WA", 30, true},
		{"WA WA AC AC", 70, true},
		{"AC AC AC WA", 100, true},
		{"AC AC WA SKIPPED", 30, true},
		{"AC WA SKIPPED SKIPPED", 0, false},
		{"AC AC AC JE", 0, false},
	} {
		if percent, known := markOf([]float64{15, 15, 70, 0}, c.verdicts).Percent(); percent != c.percent || known != c.known {
			t.Errorf("%+v: got %g, %v", c, percent, known)
		}
	}
}

func TestSharesAddUpToTheirWhole(t *testing.T) {
	for tests := 1; tests <= 300; tests++ {
		points := []float64{70}
		for range tests {
			points = append(points, 30/float64(tests))
		}
		mark := markOf(points, "WA"+strings.Repeat(" AC", tests))
		if percent, _ := mark.Percent(); percent != 30 || Round(mark.Points) != 30 || Round(mark.Max) != 100 {
			t.Errorf("%d tests: %g%% from %+v", tests, percent, mark)
		}
	}
}

func TestATotalWaitsForAnOpenExerciseButNotForAMissingOne(t *testing.T) {
	var total Total
	total.Add("a", Mark{Points: 3, Max: 4, Known: true}, false)
	total.Add("b", Mark{Max: 6}, true)
	if percent, known := total.Percent(); percent != 30 || !known {
		t.Errorf("got %+v", total)
	}
	total.Add("c", Mark{Points: 1, Max: 2}, false)
	if total.Known || total.Points != 3 || total.Max != 12 {
		t.Errorf("got %+v", total)
	}
}
