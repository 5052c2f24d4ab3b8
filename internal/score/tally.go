// Package score turns the verdicts of cases into what they mean for a submission:
// its overall verdict, its score, and whether it keeps its promise. No other package has such a rule.
package score

import "gradestream/internal/grading"

// Tally sums up cases in the order of their datasets. Its zero value has none.
type Tally struct {
	// Passed, Pending and Skipped count cases among the Total that were added.
	Passed, Pending, Skipped, Total int
	// failure is JE if any case is, and else the verdict of the first that failed.
	failure grading.Verdict
}

// Add counts cases that have one verdict. It reports whether they are now the failure that explains the overall verdict.
func (t *Tally) Add(verdict grading.Verdict, cases int) (explains bool) {
	t.Total += cases
	if verdict == grading.Skipped {
		t.Skipped += cases
	}
	switch {
	case verdict.Passed():
		t.Passed += cases
	case verdict == grading.Pending:
		t.Pending += cases
	case t.failure == "", verdict == grading.JE && t.failure != grading.JE:
		t.failure = verdict
		return true
	}
	return false
}

// Verdict is JE if any case is, else PENDING if any is, else that of the first case that failed.
func (t *Tally) Verdict() grading.Verdict {
	switch {
	case t.failure == grading.JE:
		return grading.JE
	case t.Pending > 0:
		return grading.Pending
	case t.failure != "":
		return t.failure
	}
	return grading.AC
}

// Points is one for each case that passed. There are none unless every case was judged: a zero would
// pass for a mark, and a skipped case might have passed.
func (t *Tally) Points() (points int, known bool) {
	return t.Passed, t.Total > 0 && t.Skipped == 0 && t.Verdict().Clean()
}

// Percent is the share of the points, rounded down to two decimals so that only a flawless submission has 100.
func (t *Tally) Percent() (percent float64, known bool) {
	points, known := t.Points()
	if !known {
		return 0, false
	}
	hundredths := int64(points) * 10000 / int64(t.Total)
	return float64(hundredths) / 100, true
}
