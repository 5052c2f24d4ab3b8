package score

import (
	"strconv"
	"strings"
	"testing"

	"gradestream/internal/grading"
)

func TestPromiseBroken(t *testing.T) {
	only := func(verdict grading.Verdict) grading.Rule {
		return grading.Rule{Permitted: []grading.Verdict{grading.AC, verdict}, Required: []grading.Verdict{verdict}}
	}
	for _, test := range []struct {
		rule           grading.Rule
		verdicts, want string
	}{
		{only(grading.WA), "AC WA SKIPPED", ""},
		{only(grading.WA), "OLE", ""},
		{only(grading.RTE), "MLE OLE", ""},
		{only(grading.WA), "AC AC", "no test is WA"},
		{only(grading.WA), "WA TLE", "TLE on 1"},
		{grading.Rule{}, "WA TLE", ""},
		{grading.Rule{}, "CE", "CE"},
		{only(grading.WA), "PENDING PENDING", "not judged"},
		{only(grading.WA), "AC PENDING", "not judged"},
		{only(grading.WA), "WA PENDING", "not judged"},
		{only(grading.WA), "PENDING TLE", "TLE on 1"},
		{grading.Rule{Datasets: []int{0}, Required: []grading.Verdict{grading.WA}}, "AC PENDING", "no test is WA"},
		{only(grading.WA), "WA JE", "JE"},
		{grading.Rule{Datasets: []int{0}, Permitted: []grading.Verdict{grading.AC}}, "AC WA", ""},
		{grading.Rule{Datasets: []int{0}, Required: []grading.Verdict{grading.WA, grading.TLE}}, "AC WA", "no test is WA or TLE"},
	} {
		var spans []grading.Span
		for i, code := range strings.Fields(test.verdicts) {
			spans = append(spans, grading.Span{Dataset: strconv.Itoa(i), Verdict: grading.Verdict(code)})
		}
		standing, got := CheckPromise(&grading.Promise{Rules: []grading.Rule{test.rule}}, spans)
		if (standing == Broken) != (got != "") {
			t.Errorf("%s under %v is %s because of %q", test.verdicts, test.rule, standing, got)
		}
		if standing == Unjudged {
			got = string(standing)
		}
		if got != test.want {
			t.Errorf("%s under %v: got %q, want %q", test.verdicts, test.rule, got, test.want)
		}
	}
}
