package check

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"gradestream/internal/grading"
)

func TestTokens(t *testing.T) {
	long := strings.Repeat("7", 100_000)
	for _, test := range []struct{ flags, answer, output, says string }{
		{"", "Yes 1\n", "\tyES\r\n\n1", ""},
		{"", "", " \n", ""},
		{"", long, long, ""},
		{"", long + "1", long + "2", `71", got "…7`},
		{"", "1000000", "1000001", `expected "1000000", got "1000001"`},
		{"", "1", "1.0", "expected"},
		{"", "É", "é", "expected"},
		{"", "a\nb", "a\n\nc", "line 3: "},
		{"", "a b", "a", `the output ends where "b" is expected`},
		{"", "a", "a b", `the output goes on with "b"`},
		{"case_sensitive", "Yes", "yes", "expected"},
		{"space_change_sensitive", "a b\n", "A b\n", ""},
		{"space_change_sensitive", "a b\n", "a  b\n", "white space"},
		{"space_change_sensitive", "a b\n", "a b", "white space"},
		{"float_tolerance 1e-6", "0.333333333 ok", "0.333333 OK", ""},
		{"float_tolerance 1e-6", "0.333333333", "0.33333", "within the tolerance"},
		{"float_tolerance 1e-6", "100", "+1E2", ""},
		{"float_tolerance 1e-6", "16", "0x1p4", "within the tolerance"},
		{"float_tolerance 1e-6", "1", "nan", "within the tolerance"},
		{"float_tolerance 1e-6", "inf", "INF", ""},
		{"float_tolerance 1e-6", "inf", "1e308", "expected"},
		{"float_absolute_tolerance 0.5", "1000", "1000.5", ""},
		{"float_absolute_tolerance 0.5", "1000", "1001", "within the tolerance"},
		{"float_relative_tolerance 0.5", "-1000", "-1400", ""},
		{"float_relative_tolerance 0.5", "0", "0.1", "within the tolerance"},
	} {
		flags, err := grading.ParseComparison(strings.Fields(test.flags))
		if err != nil {
			t.Fatal(err)
		}
		got, err := Tokens(strings.NewReader(test.answer), iotest.HalfReader(strings.NewReader(test.output)), flags, false)
		if err != nil || (got == nil) != (test.says == "") || got != nil && !strings.Contains(got.Message, test.says) {
			t.Errorf("%.20q for %.20q with %q: got %+v, %v; want %q", test.output, test.answer, test.flags, got, err, test.says)
		}
	}
}

func TestTokensTakeAFailedReadForNoDifference(t *testing.T) {
	lost := errors.New("lost")
	got, err := Tokens(strings.NewReader("a b"), io.MultiReader(strings.NewReader("a "), iotest.ErrReader(lost)), grading.Comparison{}, false)
	if got != nil || !errors.Is(err, lost) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAToleranceSparesNoWholeNumberOutsidePackages(t *testing.T) {
	const long = "50000000000000001"
	for _, test := range []struct {
		flags, answer, output string
		// inPackage and exact say whether it is accepted in either place.
		inPackage, exact bool
	}{
		{"float_absolute_tolerance 1e-6", long, "50000000000000000", true, false},
		{"float_absolute_tolerance 1e-6", long, "5e16", true, false},
		{"float_absolute_tolerance 1e-6", long, "+" + long + ".0000001", true, true},
		{"float_tolerance 1e-6", long, "50000000000000000", true, false},
		{"float_tolerance 1e-6", "1000000007", "1000000008", true, false},
		{"float_tolerance 1e-6", "1000000007", "1000000007.5", true, true},
		{"float_tolerance 1e-6", "7", "007", true, true},
		{"float_tolerance 1e-6", long, "1e-999999999", false, false},
		{"float_absolute_tolerance 1", "7", "8", true, true},
		{"float_relative_tolerance 0.1", "1000", "1050", true, true},
	} {
		flags, err := grading.ParseComparison(strings.Fields(test.flags))
		if err != nil {
			t.Fatal(err)
		}
		for exact, want := range map[bool]bool{false: test.inPackage, true: test.exact} {
			if got, err := Tokens(strings.NewReader(test.answer), strings.NewReader(test.output), flags, exact); (got == nil) != want || err != nil {
				t.Errorf("%s for %s with %s, exact %t: got %+v, %v", test.output, test.answer, test.flags, exact, got, err)
			}
		}
	}
}
