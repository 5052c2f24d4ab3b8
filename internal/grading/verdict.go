// Package grading holds the words that the other packages share, as plain types.
package grading

import (
	"fmt"
	"slices"
	"strings"
)

// Verdict is the outcome of one case. It is a string so that verdicts from a
// newer release pass through readers unchanged.
type Verdict string

// The verdicts; docs/verdicts.md defines each.
const (
	OK       Verdict = "OK"
	AC       Verdict = "AC"
	PE       Verdict = "PE"
	WA       Verdict = "WA"
	TLE      Verdict = "TLE"
	MLE      Verdict = "MLE"
	OLE      Verdict = "OLE"
	RTE      Verdict = "RTE"
	CE       Verdict = "CE"
	Skipped  Verdict = "SKIPPED"
	Invalid  Verdict = "INVALID"
	Ungraded Verdict = "UNGRADED"
	JE       Verdict = "JE"
	// Pending stands for cases without a result yet. It is never stored.
	Pending Verdict = "PENDING"
)

// Verdicts lists the stored verdicts in the order that reports show them.
func Verdicts() []Verdict {
	return []Verdict{OK, AC, PE, WA, TLE, MLE, OLE, RTE, CE, Skipped, Invalid, Ungraded, JE}
}

// ParseVerdict reads a verdict code in any letter case.
func ParseVerdict(code string) (Verdict, error) {
	verdict := Verdict(strings.ToUpper(strings.TrimSpace(code)))
	if !slices.Contains(Verdicts(), verdict) {
		return "", fmt.Errorf("%q is not a verdict; use one of %v", code, Verdicts())
	}
	return verdict, nil
}

// Passed reports whether the case was solved or accepted.
func (v Verdict) Passed() bool { return v == OK || v == AC }

// Clean reports whether the case was really judged, rightly or wrongly answered.
func (v Verdict) Clean() bool { return v != Invalid && v != Ungraded && v != JE && v != Pending }

// JoinVerdicts is strings.Join for verdicts.
func JoinVerdicts(verdicts []Verdict, separator string) string {
	codes := make([]string, len(verdicts))
	for i, verdict := range verdicts {
		codes[i] = string(verdict)
	}
	return strings.Join(codes, separator)
}
