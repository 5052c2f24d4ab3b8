package grading

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestBadFlagsAreNamed(t *testing.T) {
	for flags, want := range map[string]string{
		"float_tolerance": "found nothing", "float_tolerance -1": `"-1"`, "float_tolerance nan": `"nan"`, "ignore_case": `"ignore_case"`,
	} {
		if _, err := ParseComparison(strings.Fields(flags)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", flags, err)
		}
	}
}

func TestComparisonIsStoredAsTheArgumentsOfFormat1(t *testing.T) {
	const stored = `{"validator_args":["float_tolerance","1e-6","float_relative_tolerance","0.50","case_sensitive"]}`
	want := Overrides{Comparison: Comparison{CaseSensitive: true, Tolerance: "1e-6", Relative: "0.50"}}
	if data, err := json.Marshal(want); string(data) != stored || err != nil {
		t.Errorf("got %s, %v", data, err)
	}
	var got Overrides
	if err := json.Unmarshal([]byte(stored), &got); got != want || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
	if absolute, relative := got.Comparison.Tolerances(); absolute != 1e-6 || relative != 0.5 {
		t.Errorf("got the tolerances %g and %g", absolute, relative)
	}
}
