package check

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"gradestream/internal/grading"
)

// bracket sets a text's spot in brackets, and checks its line.
func bracket(t *testing.T, text string, spot Spot) string {
	t.Helper()
	before, rest := text[:spot.At], text[spot.At:]
	if line := strings.Count(before, "\n") + 1; line != spot.Line {
		t.Errorf("%+v of %q is on line %d", spot, text, line)
	}
	return before + "[" + rest[:spot.Size] + "]" + rest[spot.Size:]
}

var unbracket = strings.NewReplacer("[", "", "]", "").Replace

func TestADifferenceIsWhereItsMessageSays(t *testing.T) {
	long := strings.Repeat("7", 100)
	for _, c := range []struct {
		match                 grading.Match
		flags, answer, output string
	}{
		{"tokens", "", "yes\n[1]\n", "YES \n\n[2]\n"},
		{"tokens", "", long + "[12]", long + "[22]"},
		{"tokens", "", "1 [2]\n", "1[]\n"},
		{"tokens", "", "1\n[2]\n", "1\n[]"},
		{"tokens", "", "1\n[]", "1\n\n[2]"},
		{"tokens", "float_tolerance 1e-3", "0.5\n[0.25]\n", "0.5001\n[0.3]\n"},
		{"tokens", "space_change_sensitive", "1\n2[\n]3\n", "1\n2[ ]\n3\n"},
		{"tokens", "space_change_sensitive", "1\n2[\n]", "1\n2[\r]\n"},
		{"tokens", "space_change_sensitive", "1\n2[\n]", "1\n2[]"},
		{"tokens", "space_change_sensitive", "1\n[]2\n", "1\n[\n]\n2\n"},
		{"lines", "", "a [b]\n", "a[\n]b\n"},
		{"lines", "", "a\n[b]\n", "a \r\n[\r]\n\r\nb\n"},
		{"lines", "", "a\n[\n]b\n", "a\n[b]\n"},
		{"lines", "", "a\n[]b\n", "a \n[\t ]b\n"},
		{"exact", "", "1\n2[\n]3\n", "1\n2[ ]\n3\n"},
		{"exact", "", "1\n2[\n]", "1\n2[]"},
		{"numbers", "", "1 [-2.5]", "is 1.0,\nthen [2.5] cm\n"},
	} {
		comparison, err := grading.ParseComparison(strings.Fields(c.flags))
		if err != nil {
			t.Fatal(err)
		}
		answer, output := unbracket(c.answer), unbracket(c.output)
		found, err := Output(strings.NewReader(answer), strings.NewReader(output), Rules{Match: c.match, Comparison: comparison})
		if found == nil {
			t.Fatalf("%+v: no difference, %v", c, err)
		}
		inAnswer, inOutput := bracket(t, answer, found.Answer), bracket(t, output, found.Output)
		namesLine := strings.HasPrefix(found.Message, fmt.Sprint("line ", found.Output.Line)) || strings.HasPrefix(found.Message, "the output ends")
		if inAnswer != c.answer || inOutput != c.output || !namesLine {
			t.Errorf("%q: got %q and %q, with %q", c, inAnswer, inOutput, found.Message)
		}
	}
}

func TestFirstInTextPrefersTokensToWhiteSpace(t *testing.T) {
	section := func(text string) *io.SectionReader {
		return io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))
	}
	for _, want := range []string{"a \n[B]\n", "a[ ]\nb\n"} {
		output := unbracket(want)
		found, err := FirstInText(section("a\nb\n"), section(output))
		if err != nil || bracket(t, output, found.Output) != want {
			t.Errorf("%q: got %+v, %v", want, found, err)
		}
	}
}

func TestAMismatchMarksTheWord(t *testing.T) {
	const answer = "Case 1: No\n"
	for _, want := range []string{"Case 1: [Yes]\n", "Case 1: [Not]\n", "Case [2:] No\n", "Case [ ]1: No\n", "Case 1:[]\n", "[]", answer + "\n[more]\n"} {
		var got string
		err := Cases([]byte(answer), []int{1}, strings.NewReader(unbracket(want)), true, func(m *Mismatch) {
			bracket(t, string(m.Expected), m.InExpected)
			got = bracket(t, string(m.Got), m.InGot)
		})
		if got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}
