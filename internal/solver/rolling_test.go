package solver

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func quarterTurn(grid [][]rune) [][]rune {
	turned := make([][]rune, len(grid))
	for column := range grid {
		for _, row := range slices.Backward(grid) {
			turned[column] = append(turned[column], row[column])
		}
	}
	return turned
}

func gridText(grid [][]rune) string {
	var text strings.Builder
	for _, row := range grid {
		text.WriteString(string(row) + "\n")
	}
	return text.String()
}

func TestRollingTableAgreesWithNaiveTurns(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cell := rapid.SampledFrom([]rune(rapid.SampledFrom([]string{"ab1 !-", "aé中🂡 "}).Draw(t, "alphabet")))
		var input, want strings.Builder
		for range rapid.IntRange(1, 20).Draw(t, "cases") {
			n, m := rapid.IntRange(1, maxSide).Draw(t, "n"), rapid.Int32().Draw(t, "m")
			grid := rapid.SliceOfN(rapid.SliceOfN(cell, n, n), n, n).Draw(t, "grid")
			fmt.Fprintf(&input, "%d %d\n%s", n, m, gridText(grid))
			for range (m%4 + 4) % 4 {
				grid = quarterTurn(grid)
			}
			want.WriteString(gridText(grid))
		}
		answers, _, err := solveText(rollingTable{}, input.String())
		if err != nil || string(answers.Text) != want.String() {
			t.Fatalf("got %q, %v; want %q", answers.Text, err, want.String())
		}
	})
}
