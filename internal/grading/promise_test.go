package grading

import (
	"strconv"
	"strings"
	"testing"
)

func TestPromiseBroken(t *testing.T) {
	only := func(verdict Verdict) Rule {
		return Rule{Permitted: []Verdict{AC, verdict}, Required: []Verdict{verdict}}
	}
	for _, test := range []struct {
		rule           Rule
		verdicts, want string
	}{
		{only(WA), "AC WA SKIPPED", ""},
		{only(WA), "OLE", ""},
		{only(RTE), "MLE OLE", ""},
		{only(WA), "AC AC", "no test is WA"},
		{only(WA), "WA TLE", "TLE on 1"},
		{Rule{}, "WA TLE", ""},
		{Rule{}, "CE", "CE"},
		{only(WA), "WA JE", "JE"},
		{Rule{Datasets: []int{0}, Permitted: []Verdict{AC}}, "AC WA", ""},
		{Rule{Datasets: []int{0}, Required: []Verdict{WA, TLE}}, "AC WA", "no test is WA or TLE"},
	} {
		var spans []Span
		for i, code := range strings.Fields(test.verdicts) {
			spans = append(spans, Span{Dataset: strconv.Itoa(i), Verdict: Verdict(code)})
		}
		if got := (&Promise{Rules: []Rule{test.rule}}).Broken(spans); got != test.want {
			t.Errorf("%s under %v: got %q, want %q", test.verdicts, test.rule, got, test.want)
		}
	}
}
