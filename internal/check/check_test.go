package check

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func TestCases(t *testing.T) {
	const answer = "ab\nc \nx\n"
	blankRun := strings.Repeat(" ", 100_000)
	for _, test := range []struct {
		name, output string
		want         []string
	}{
		{"equal", answer, nil},
		{"blanks at line ends", "ab \t\nc\nx", nil},
		{"empty lines at the end", answer + "\n \n", nil},
		{"blanks past the buffer", "ab" + blankRun + "\nc\nx\n", nil},
		{"text past the buffer", "ab" + blankRun + "!\nc\nx\n", []string{"0: line 1 of the case differs"}},
		{"letter case", "ab\nc\nX\n", []string{"1: the line differs"}},
		{"leading blank", "ab\n c\nx\n", []string{"0: line 2 of the case differs"}},
		{"no resynchronising", "\n" + answer, []string{"0: line 1 of the case differs", "1: the line differs"}},
		{"short", "ab\n", []string{"0: the output ends within this case", "1: the output ends before this case"}},
		{"empty", "", []string{"0: the output ends before this case", "1: the output ends before this case"}},
		{"surplus", answer + "\nmore", []string{"1: the output goes on after the last case"}},
	} {
		var got []string
		err := Cases([]byte(answer), []int{2, 1}, strings.NewReader(test.output), true, func(m *Mismatch) {
			got = append(got, fmt.Sprintf("%d: %s", m.Index, m.Message))
		})
		if err != nil || !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, %v; want %q", test.name, got, err, test.want)
		}
	}
}

func TestMismatchHoldsOnlyItsOwnCase(t *testing.T) {
	var got []string
	err := Cases([]byte("a\nb\nc\nd\n"), []int{1, 2, 1}, strings.NewReader("a\nb\nX\nd\nnext piece\n"), false, func(m *Mismatch) {
		got = append(got, string(m.Expected), string(m.Got))
	})
	if err != nil || !slices.Equal(got, []string{"b\nc\n", "b\nX\n"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestSameTokens(t *testing.T) {
	for output, want := range map[string]bool{
		"ab c": true, "\n ab\t\r\n\v\fc\n\n": true,
		"abc": false, "a b c": false, "ab C": false, "ab": false, "ab c d": false, "ab c\x00": false, "": false,
	} {
		if got, err := SameTokens(strings.NewReader("ab\nc\n"), strings.NewReader(output)); got != want || err != nil {
			t.Errorf("%q: got %t, %v", output, got, err)
		}
	}
}

func TestFailedReadIsAnErrorNotAMismatch(t *testing.T) {
	lost := errors.New("lost")
	output := func() io.Reader { return io.MultiReader(strings.NewReader("a\n"), iotest.ErrReader(lost)) }
	err := Cases([]byte("a\nb\n"), []int{1, 1}, output(), true, func(m *Mismatch) { t.Errorf("blamed case %d", m.Index) })
	if !errors.Is(err, lost) {
		t.Errorf("Cases: %v", err)
	}
	if _, err := SameTokens(strings.NewReader("a b"), output()); !errors.Is(err, lost) {
		t.Errorf("SameTokens: %v", err)
	}
}
