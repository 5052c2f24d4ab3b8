package score

import (
	"cmp"

	"gradestream/internal/grading"
)

// Timings finds the slowest run among the submissions that pass every test.
type Timings struct {
	// Slowest is nil if none passed.
	Slowest *grading.Span
	// Failure is the first test that some submission did not pass.
	Failure *grading.Span
	// Incomplete is set if any test was not really judged.
	Incomplete bool
}

// Add takes one submission's spans, one for each test.
func (t *Timings) Add(spans []grading.Span) {
	slowest := t.Slowest
	for i := range spans {
		span := &spans[i]
		if !span.Verdict.Passed() || span.Usage == nil {
			t.Incomplete = t.Incomplete || !span.Verdict.Clean()
			t.Failure = cmp.Or(t.Failure, span)
			return
		}
		if slowest == nil || span.CPUMillis > slowest.CPUMillis {
			slowest = span
		}
	}
	t.Slowest = slowest
}

// AddUnlessTooSlow takes the spans of a submission that may fail, but not by being too slow.
func (t *Timings) AddUnlessTooSlow(spans []grading.Span) {
	for i := range spans {
		if span := &spans[i]; span.Verdict == grading.TLE || span.Verdict == grading.CE || !span.Verdict.Clean() {
			t.Incomplete = t.Incomplete || !span.Verdict.Clean()
			t.Failure = cmp.Or(t.Failure, span)
			return
		}
	}
	for i := range spans {
		if span := &spans[i]; endedInTime(span) && (t.Slowest == nil || span.CPUMillis > t.Slowest.CPUMillis) {
			t.Slowest = span
		}
	}
}

// endedInTime is false for a run that was stopped. In an interactive problem, such a run may be WA.
func endedInTime(span *grading.Span) bool {
	return span.Usage != nil && span.Verdict != grading.TLE && span.CPUMillis < span.TimeLimitMillis
}
