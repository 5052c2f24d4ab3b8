package score

import (
	"fmt"
	"slices"
	"time"

	"gradestream/internal/grading"
)

func millis(count int64) time.Duration { return time.Duration(count) * time.Millisecond }

// thinMargins finds where a submission's time lies too near to the limit, on either side.
func thinMargins(problem *grading.Problem, submission *grading.Submission, spans []grading.Span) (findings []grading.Finding) {
	p := submission.Promise
	add := func(level grading.Level, format string, args ...any) {
		findings = append(findings, grading.Finding{Level: level, Message: submission.Name + fmt.Sprintf(format, args...)})
	}
	// An inferred limit has this margin by its making, and a second measurement would only show noise.
	if slowest := slowestInTime(p.InTime, spans); slowest != nil && !problem.TimeInferred {
		if float64(slowest.CPUMillis)*p.Headroom > float64(slowest.TimeLimitMillis) {
			add(grading.Warning, " is close to the time limit: it takes %s on %s, and %g times that is above %s",
				millis(slowest.CPUMillis), slowest.Dataset, p.Headroom, millis(slowest.TimeLimitMillis))
		}
	}
	for _, set := range p.TooSlow {
		var slowest *grading.Span
		for _, i := range set {
			if spans[i].OvertimeMillis > 0 && (slowest == nil || spans[i].OvertimeMillis > slowest.OvertimeMillis) {
				slowest = &spans[i]
			}
		}
		patience := time.Duration(float64(problem.Limits.Time) * p.Overtime)
		if slowest == nil || slowest.OvertimeMillis >= patience.Milliseconds() {
			continue
		}
		const thin = " is only just too slow: it takes %s on %s, which is within %g times the limit of %s"
		level, format := grading.Warning, thin
		if p.BoundsLimit && problem.TimeInferred {
			level, format = grading.Fault, thin+"; no time limit has the format's margins on both sides"
		}
		add(level, format, millis(slowest.OvertimeMillis), slowest.Dataset, p.Overtime, problem.Limits.Time)
	}
	return slices.Compact(findings)
}

// slowestInTime passes over runs that were stopped at the limit.
func slowestInTime(tests []int, spans []grading.Span) (slowest *grading.Span) {
	for _, i := range tests {
		if span := &spans[i]; endedInTime(span) && (slowest == nil || span.CPUMillis > slowest.CPUMillis) {
			slowest = span
		}
	}
	return slowest
}
