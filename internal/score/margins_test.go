package score

import (
	"testing"
	"time"

	"gradestream/internal/grading"
)

func TestTheBoundFromAboveIsAFaultOnlyForAnInferredLimit(t *testing.T) {
	submission := &grading.Submission{Promise: &grading.Promise{TooSlow: [][]int{{0, 1}}, Overtime: 1.5, BoundsLimit: true}}
	for _, test := range []struct {
		isInferred bool
		slowest    int64
		want       grading.Level
	}{{true, 1400, grading.Fault}, {false, 1400, grading.Warning}, {true, 1500, ""}} {
		problem := &grading.Problem{Limits: grading.Limits{Time: time.Second}, TimeInferred: test.isInferred}
		spans := []grading.Span{{Verdict: grading.TLE, OvertimeMillis: 1100}, {Verdict: grading.TLE, OvertimeMillis: test.slowest}}
		var got grading.Level
		for _, finding := range thinMargins(problem, submission, spans) {
			got += finding.Level
		}
		if got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}
