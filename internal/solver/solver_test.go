package solver

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/iotest"
)

func TestMain(m *testing.M) {
	// A fixed seed; -rapid.seed on the command line still wins.
	if err := flag.Set("rapid.seed", "2135"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// solveText runs a dataset through Split and Solve, and also returns its clean form.
func solveText(p Problem, text string) (answers Answers, clean string, err error) {
	var cases []byte
	summary, err := Split(p, strings.NewReader(text), func(s Slice) error {
		cases = append(cases, s.Data...)
		return p.Solve(s.Data, s.FirstCase, &answers)
	})
	return answers, p.Header(summary.Cases) + string(cases), err
}

func TestAcceptedForms(t *testing.T) {
	const turned, dealt = "987\n654\n321\n369\n258\n147\n", "Case 1: Yes\nCase 2: Yes\nCase 3: No\n"
	for _, tc := range []struct {
		name        string
		problem     Problem
		input, want string
	}{
		{"rolling sample", rollingTable{}, "3 2\n123\n456\n789\n3 -1\n123\n456\n789\n", turned},
		{"rolling flattened", rollingTable{}, "3 2 123 456 789 3 -1 123 456 789", turned},
		{"rolling untidy", rollingTable{}, "\n +3\u00a0002 \n\n 123\t\n456  \n \n789\n\n03\t-1\n123\n456\n789", turned},
		{"spaces are cells", rollingTable{}, "2 1\n a\n  \n", "  \n a\n"},
		{"code points", rollingTable{}, "2 1\né中\n🂡x\n1 0\na\n", "🂡é\nx中\na\n"},
		{"int32 bounds", rollingTable{}, "2 2147483647\nab\ncd\n2 -2147483648\nab\ncd\n", "bd\nac\nab\ncd\n"},
		{"poker sample", pokerShuffle{}, "3\n1 1 1 2 2\n2 1 2 4 3\n2 1 1 4 2\n", dealt},
		{"poker flattened", pokerShuffle{}, "3 1 1 1 2 2 2 1 2 4 3 2 1 1 4 2", dealt},
		{"poker spanning lines", pokerShuffle{}, "3\n\n1\n1 1\n2 2 \n+2 01 2 4 3 2\u00a01 1 4 2\n\n", dealt},
	} {
		t.Run(tc.name, func(t *testing.T) {
			answers, _, err := solveText(tc.problem, tc.input)
			if err != nil || string(answers.Text) != tc.want {
				t.Fatalf("got %q, %v; want %q", answers.Text, err, tc.want)
			}
		})
	}
}

func TestOutOfBoundsCasesAreInvalidAndTheRestIsSolved(t *testing.T) {
	for _, tc := range []struct {
		problem               Problem
		input, reason, solved string
	}{
		{rollingTable{}, "11 0\n" + strings.Repeat("abcdefghijk\n", 11) + "1 0\nx\n", "line 1: n = 11 is out of bounds (1 to 10)", "x\n"},
		{rollingTable{}, "1 2147483648\na\n1 0\nx\n", "line 1: m = 2147483648 is out", "x\n"},
		{rollingTable{}, "1 -99999999999999999999999\na\n1 0\nx\n", "m = -99999999999999999999999 is out", "x\n"},
		{pokerShuffle{}, "2\n0 1 1 1 1\n1 1 1 2 2\n", "line 2: N = 0 is out", "Case 2: Yes\n"},
		{pokerShuffle{}, "2\n1001 1 1 1 1\n1 1 1 2 2\n", "N = 1001 is out", "Case 2: Yes\n"},
		{pokerShuffle{}, "2\n3 9 1 1 1\n1 1 1 2 2\n", "A = 9 is out of bounds (1 to 2^3)", "Case 2: Yes\n"},
		{pokerShuffle{}, "2\n3 1 1 1 -1\n1 1 1 2 2\n", "Y = -1 is out", "Case 2: Yes\n"},
		{pokerShuffle{}, "2\n3 1 0 1 1\n1 1 1 2 2\n", "X = 0 is out", "Case 2: Yes\n"},
	} {
		answers, _, err := solveText(tc.problem, tc.input)
		if err != nil || string(answers.Text) != tc.solved || len(answers.Invalid) != 1 ||
			answers.Invalid[0].Case != 1 || !strings.Contains(answers.Invalid[0].Message, tc.reason) {
			t.Errorf("%.30q: got %q, %v, %v; want %q", tc.input, answers.Text, answers.Invalid, err, tc.reason)
		}
	}
}

func TestRefusedDatasets(t *testing.T) {
	for _, tc := range []struct {
		problem     Problem
		input, want string
	}{
		{rollingTable{}, "", "line 1: expected at least one case"},
		{rollingTable{}, "0 1\n", "line 1: expected n of case 1, from 1 to 10, found 0"},
		{rollingTable{}, "2 1\nab\nc\n", `line 3: expected row 2 of case 1, of length 2, found "c"`},
		{rollingTable{}, "3 1\na\nb\nabc\nabc\n", `line 2: expected row 1`},
		{rollingTable{}, "2 1\nab\n", "line 2: expected row 2 of case 1, of length 2, found the end"},
		{rollingTable{}, "1 1\na\n1 two\na\n", `line 3: expected a whole number for m of case 2, found "two"`},
		{rollingTable{}, "1 1\n\xe9\n", "not text in UTF-8"},
		{rollingTable{}, "1 1\n\x00\n", "not text in UTF-8"},
		{rollingTable{}, "1 1\n" + strings.Repeat("x", 1<<20), "line 2: expected row 1"},
		{pokerShuffle{}, " \n", "the file is empty"},
		{pokerShuffle{}, "\x89PNG\n", "not text"},
		{pokerShuffle{}, "1000000000000000000\n", "limit of 1000000000, found 1000000000000000000"},
		{pokerShuffle{}, "2\n1 1 1 2 2\n", "line 2: expected 2 cases, as T on line 1 says, found the end of the file after 1"},
		{pokerShuffle{}, "1\n1 1 1 2 2\n1 1 1 2 2\n", "line 3: expected the end of the file"},
		{pokerShuffle{}, "2\n1 1 1 2\n1 1 1 2 2 2\n", "line 2: expected the 5 numbers N A X B Y of case 1, found 4"},
		{pokerShuffle{}, "1\n1 1.0 1 2 2\n", `for A of case 1, found "1.0"`},
		{pokerShuffle{}, "1\n1 " + strings.Repeat("7", 1<<20), "longer than the limit"},
	} {
		_, _, err := solveText(tc.problem, tc.input)
		if fault := (*Fault)(nil); !errors.As(err, &fault) || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%.30q: got %v, want %q", tc.input, err, tc.want)
		}
	}
}

func TestAFailedReadIsNotAnEarlyEnd(t *testing.T) {
	_, err := Split(rollingTable{}, iotest.ErrReader(os.ErrPermission), func(Slice) error { return nil })
	if !errors.Is(err, os.ErrPermission) {
		t.Fatalf("got %v", err)
	}
}

func generated(tb testing.TB, p Problem, cases, size int) string {
	tb.Helper()
	var data bytes.Buffer
	if err := Generate(&data, p, cases, 7, size); err != nil {
		tb.Fatal(err)
	}
	return data.String()
}

func TestGeneratedDatasetsAreCleanOnManyLinesAndOnOne(t *testing.T) {
	for _, p := range All() {
		data := generated(t, p, 20_000, 0)
		for _, form := range []string{data, strings.ReplaceAll(data, "\n", " ")} {
			answers, clean, err := solveText(p, form)
			if err != nil || clean != data || len(answers.Lines) != 20_000 || len(answers.Invalid) > 0 {
				t.Errorf("%s: %d cases, %v, %v", p.Info().Name, len(answers.Lines), answers.Invalid, err)
			}
		}
	}
}

func TestHotLoopsDoNotAllocatePerCase(t *testing.T) {
	for _, p := range All() {
		const cases = 20_000
		data := generated(t, p, cases, 0)
		var answers Answers
		allocations := testing.AllocsPerRun(2, func() {
			_, err := Split(p, strings.NewReader(data), func(s Slice) error {
				answers.Reset()
				return p.Solve(s.Data, s.FirstCase, &answers)
			})
			if err != nil {
				t.Fatal(err)
			}
		})
		if allocations > cases/100 {
			t.Errorf("%s: %.0f allocations for %d cases", p.Info().Name, allocations, cases)
		}
	}
}

// fuzzSplit holds that any input is refused with a line, or has a clean form with the same answers.
func fuzzSplit(f *testing.F, p Problem, seeds ...string) {
	f.Helper()
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_ = p.Solve([]byte(text), 1, &Answers{}) // Must not panic on a damaged slice.
		answers, clean, err := solveText(p, text)
		if err != nil {
			if fault := (*Fault)(nil); !errors.As(err, &fault) || fault.Line < 1 {
				t.Fatalf("not a fault with a line: %v", err)
			}
			return
		}
		if len(answers.Invalid) > 0 {
			return
		}
		again, cleaner, err := solveText(p, clean)
		if err != nil || cleaner != clean || !bytes.Equal(again.Text, answers.Text) {
			t.Fatalf("the clean form %q gives %q, %v; want %q", clean, again.Text, err, answers.Text)
		}
	})
}

func FuzzRollingTable(f *testing.F) {
	fuzzSplit(f, rollingTable{}, "2 1\nab\ncd\n", "2 -3 é1 2中", "1 +0\n \n", "11 1\n")
}

func FuzzPokerShuffle(f *testing.F) {
	fuzzSplit(f, pokerShuffle{}, "1\n1 1 1 2 2\n", "2 70 1 1 4 2 0 1 1 1 1", "1\n3\n+1 007\n8 8")
}

func BenchmarkSplitAndSolve(b *testing.B) {
	for _, p := range All() {
		data := generated(b, p, 50_000, 0)
		for _, solve := range []bool{false, true} {
			b.Run(fmt.Sprintf("%s/solve=%t", p.Info().Name, solve), func(b *testing.B) {
				b.SetBytes(int64(len(data)))
				var answers Answers
				for b.Loop() {
					if _, err := Split(p, strings.NewReader(data), func(s Slice) error {
						answers.Reset()
						if !solve {
							return nil
						}
						return p.Solve(s.Data, s.FirstCase, &answers)
					}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
