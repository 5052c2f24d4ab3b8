// Package score turns the verdicts of cases into what they mean for a submission:
// its overall verdict, its score, and whether it keeps its promise. No other package has such a rule.
package score

import "gradestream/internal/grading"

// Tally sums up cases in the order of their datasets. Its zero value has none.
type Tally struct {
	// Passed and Pending count cases among the Total that were added.
	Passed, Pending, Total int
	// failure is JE if any case is, and else the verdict of the first that failed.
	failure grading.Verdict
}

// Add counts cases that have one verdict. It reports whether they are now the failure that explains the overall verdict.
func (t *Tally) Add(verdict grading.Verdict, cases int) (explains bool) {
	t.Total += cases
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
