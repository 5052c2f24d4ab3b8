package grading

import (
	"maps"
	"reflect"
	"slices"
	"testing"
)

func TestRecordsAndCountsExpandSpans(t *testing.T) {
	result := Result{Batch: "b", OutputLines: []int{2, 0, 1}, Output: "ab\ncd\ne\n", Spans: []Span{
		{Dataset: "a.in", FirstCase: 5, Cases: 3, Verdict: OK, Details: []Detail{{Case: 6, Verdict: Invalid, Message: "n"}}},
		{Submission: "ana", Verdict: Ungraded, Message: "empty"},
	}}
	want := []Record{
		{Batch: "b", Dataset: "a.in", Detail: Detail{Case: 5, Verdict: OK}, Output: "ab\ncd\n"},
		{Batch: "b", Dataset: "a.in", Detail: Detail{Case: 6, Verdict: Invalid, Message: "n"}},
		{Batch: "b", Dataset: "a.in", Detail: Detail{Case: 7, Verdict: OK}, Output: "e\n"},
		{Batch: "b", Submission: "ana", Detail: Detail{Verdict: Ungraded, Message: "empty"}},
	}
	if got := slices.Collect(result.Records()); !reflect.DeepEqual(got, want) {
		t.Errorf("records:\n got %+v\nwant %+v", got, want)
	}
	counts := map[Verdict]int{}
	for _, span := range result.Spans {
		span.Count(counts)
	}
	if !maps.Equal(counts, map[Verdict]int{OK: 2, Invalid: 1, Ungraded: 1}) {
		t.Errorf("counts: %v", counts)
	}
}

func TestCheckRefusesDamagedResults(t *testing.T) {
	listing := func(cases ...int) []Span {
		span := Span{FirstCase: 3, Cases: 2, Verdict: AC}
		for _, number := range cases {
			span.Details = append(span.Details, Detail{Case: number, Verdict: WA})
		}
		return []Span{span}
	}
	for name, spans := range map[string][]Span{
		"no span": nil, "no verdict": {{Cases: 1}},
		"negative count": {{Cases: -1, Verdict: OK}}, "endless count": {{Cases: maxSpanCases + 1, Verdict: OK}},
		"detail before": listing(2), "detail after": listing(5), "detail twice": listing(3, 3), "out of order": listing(4, 3),
	} {
		if (&Result{Spans: spans}).Validate() == nil {
			t.Errorf("%s: accepted", name)
		}
	}
	for _, spans := range [][]Span{listing(3, 4), {{Verdict: "NEWER"}}} {
		if err := (&Result{Spans: spans}).Validate(); err != nil {
			t.Errorf("%+v: %v", spans, err)
		}
	}
}

func TestParseVerdict(t *testing.T) {
	for code, want := range map[string]Verdict{"WA": WA, "tle": TLE, "PENDING": "", "": "", "wrong": ""} {
		if got, err := ParseVerdict(code); got != want || (err != nil) != (want == "") {
			t.Errorf("ParseVerdict(%q) = %q, %v; want %q", code, got, err, want)
		}
	}
}
