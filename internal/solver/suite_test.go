package solver

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestSuitesNeverChange(t *testing.T) {
	want := []string{
		"rolling-table/sample.in 4a8e225583eb0327df991ea30b924131",
		"rolling-table/small.in 2888b566ee10ad1f5e0e2d0b066f683b",
		"rolling-table/bounds.in e74da05682a95105e7146648ceeb2ed1",
		"rolling-table/random.in ee09e10807b06236ac053120db0bc6e9",
		"poker-shuffle/sample.in 0e2cf386b1609729c984a02dc5c9cd78",
		"poker-shuffle/small.in 16133313aa7d99b5de1932fb6a964d11",
		"poker-shuffle/bounds.in 6c11d9dad012eb95013bb57cfedbfb2a",
		"poker-shuffle/random.in 8f3eceab4115f5277f391b0b6abe91f3",
	}
	var got []string
	for _, p := range All() {
		for _, dataset := range Suite(p) {
			sum := sha256.Sum256(dataset.Data)
			got = append(got, fmt.Sprintf("%s/%s %x", p.Info().Name, dataset.Name, sum[:16]))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("the suites changed, and with them people's grades:\n%s", strings.Join(got, "\n"))
	}
}

func TestSuitesAreValidCleanAndVisibleASCII(t *testing.T) {
	for _, p := range All() {
		for _, dataset := range Suite(p) {
			name, text := p.Info().Name+"/"+dataset.Name, string(dataset.Data)
			answers, clean, err := solveText(p, text)
			if err != nil || len(answers.Invalid) > 0 || clean != text {
				t.Errorf("%s: error %v, invalid cases %v, clean %t", name, err, answers.Invalid, clean == text)
			}
			if p == (rollingTable{}) && strings.ContainsFunc(string(answers.Text), func(r rune) bool { return r != '\n' && (r < '!' || r > '~') }) {
				t.Errorf("%s has a cell that is not visible ASCII", name)
			}
		}
	}
}

// passesSuite reports whether solve, given each dataset's tokens, prints the right answers.
func passesSuite(t *testing.T, p Problem, solve func(tokens []string) string) bool {
	t.Helper()
	for _, dataset := range Suite(p) {
		answers, _, err := solveText(p, string(dataset.Data))
		if err != nil {
			t.Fatal(err)
		}
		if solve(strings.Fields(string(dataset.Data))) != string(answers.Text) {
			return false
		}
	}
	return true
}

func TestRollingSuiteCatchesTypicalMistakes(t *testing.T) {
	for name, turns := range map[string]func(m int) int{
		"right":                      func(m int) int { return m & 3 },
		"negative remainder":         func(m int) int { return m % 4 },
		"sign ignored":               func(m int) int { return max(m%4, -(m % 4)) },
		"counter-clockwise":          func(m int) int { return -m & 3 },
		"magnitude held in an int32": func(m int) int { return max(m, -math.MaxInt32) & 3 },
		"m read as a float":          func(m int) int { return int(int64(float32(m)) & 3) },
		"always at least one turn":   func(m int) int { return max(m&3, 1) },
	} {
		passed := passesSuite(t, rollingTable{}, func(tokens []string) string {
			var out strings.Builder
			for len(tokens) > 0 {
				n, _ := strconv.Atoi(tokens[0])
				m, _ := strconv.Atoi(tokens[1])
				var grid [][]rune
				for _, row := range tokens[2 : 2+n] {
					grid = append(grid, []rune(row))
				}
				for range turns(m) {
					grid = quarterTurn(grid)
				}
				out.WriteString(gridText(grid))
				tokens = tokens[2+n:]
			}
			return out.String()
		})
		if passed != (name == "right") {
			t.Errorf("%s: passed is %t", name, passed)
		}
	}
}

func TestPokerSuiteCatchesTypicalMistakes(t *testing.T) {
	rotates := func(a, b string) bool { return strings.Contains(a+a, b) }
	lowest := func(width int) func(a, b string) bool {
		return func(a, b string) bool { return rotates(a[max(0, len(a)-width):], b[max(0, len(b)-width):]) }
	}
	for name, attempt := range map[string]struct {
		firstCard int64
		reachable func(places, cards string) bool
	}{
		"right":                 {1, rotates},
		"counted from 1":        {0, rotates},
		"64 bits":               {1, lowest(64)},
		"128 bits":              {1, lowest(128)},
		"999 bits":              {1, lowest(999)},
		"no zero shuffles":      {1, func(a, b string) bool { return len(a) == 1 && a == b || strings.Contains(a[1:]+a[:len(a)-1], b) }},
		"last rotation missed":  {1, func(a, b string) bool { return strings.Contains(a+a[:max(0, len(a)-2)], b) }},
		"any order of the bits": {1, func(a, b string) bool { return strings.Count(a, "1") == strings.Count(b, "1") }},
		"mirror images": {1, func(a, b string) bool {
			mirror := []byte(b)
			slices.Reverse(mirror)
			return rotates(a, b) || rotates(a, string(mirror))
		}},
	} {
		difference := func(n int, first, second string) string {
			x, _ := new(big.Int).SetString(first, 10)
			y, _ := new(big.Int).SetString(second, 10)
			offset := big.NewInt(attempt.firstCard)
			bits := fmt.Sprintf("%0*b", n, x.Xor(x.Sub(x, offset), y.Sub(y, offset)))
			return bits[len(bits)-n:]
		}
		passed := passesSuite(t, pokerShuffle{}, func(tokens []string) string {
			var out strings.Builder
			for i, deal := range slices.Collect(slices.Chunk(tokens[1:], 5)) {
				n, _ := strconv.Atoi(deal[0])
				answer := "No"
				if attempt.reachable(difference(n, deal[1], deal[3]), difference(n, deal[2], deal[4])) {
					answer = "Yes"
				}
				fmt.Fprintf(&out, "Case %d: %s\n", i+1, answer)
			}
			return out.String()
		})
		if passed != (name == "right") {
			t.Errorf("%s: passed is %t", name, passed)
		}
	}
}
