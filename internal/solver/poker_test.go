package solver

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// reachableDecks shuffles real decks, both ways, until no new order turns up.
func reachableDecks(n int) []string {
	first := make([]byte, 1<<n)
	for i := range first {
		first[i] = byte(i + 1)
	}
	decks, seen := []string{string(first)}, map[string]bool{string(first): true}
	for next := 0; next < len(decks); next++ {
		var halves [2][]byte
		for place, card := range []byte(decks[next]) {
			halves[place%2] = append(halves[place%2], card)
		}
		for _, deck := range []string{string(halves[0]) + string(halves[1]), string(halves[1]) + string(halves[0])} {
			if !seen[deck] {
				seen[deck] = true
				decks = append(decks, deck)
			}
		}
	}
	return decks
}

func yesOrNo(yes bool) string {
	if yes {
		return "Yes"
	}
	return "No"
}

func TestPokerShuffleAgreesWithRealShuffles(t *testing.T) {
	for n := 1; n <= 4; n++ {
		size := 1 << n
		reachable := map[[4]int]bool{}
		for _, deck := range reachableDecks(n) {
			for i := range size * size {
				a, b := i/size, i%size
				reachable[[4]int{a + 1, int(deck[a]), b + 1, int(deck[b])}] = true
			}
		}
		var input, want strings.Builder
		cases := size * size * size * size
		fmt.Fprintln(&input, cases)
		for i := range cases {
			q := [4]int{i%size + 1, i/size%size + 1, i/size/size%size + 1, i/size/size/size + 1}
			fmt.Fprintln(&input, n, q[0], q[1], q[2], q[3])
			fmt.Fprintf(&want, "Case %d: %s\n", i+1, yesOrNo(reachable[q]))
		}
		answers, _, err := solveText(pokerShuffle{}, input.String())
		if err != nil || string(answers.Text) != want.String() {
			t.Errorf("N = %d differs from the search (%v)", n, err)
		}
	}
}

func TestPokerShuffleAgreesWithBigIntegers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.OneOf(rapid.IntRange(1, 1000), rapid.SampledFrom([]int{63, 64, 65, 128, 960, 1000})).Draw(t, "N")
		one := big.NewInt(1)
		mask := new(big.Int).Sub(new(big.Int).Lsh(one, uint(n)), one)
		draw := func() *big.Int {
			// Short patterns repeated give periodic, all-zero and all-one numbers.
			pattern := rapid.SliceOfN(rapid.OneOf(rapid.Byte(), rapid.Just[byte](255)), 1, 125).Draw(t, "pattern")
			v := new(big.Int).SetBytes([]byte(strings.Repeat(string(pattern), 125)))
			return v.And(v, mask)
		}
		rotate := func(v *big.Int, by int) *big.Int {
			r := new(big.Int).Or(new(big.Int).Lsh(v, uint(by)), new(big.Int).Rsh(v, uint(n-by)))
			return r.And(r, mask)
		}
		a, x, b := draw(), draw(), draw()
		places := new(big.Int).Xor(a, b)
		cards := rotate(places, rapid.IntRange(0, n-1).Draw(t, "rotation"))
		if rapid.Bool().Draw(t, "swap two bits") {
			i, j := rapid.IntRange(0, n-1).Draw(t, "i"), rapid.IntRange(0, n-1).Draw(t, "j")
			atI, atJ := cards.Bit(i), cards.Bit(j)
			cards.SetBit(cards, i, atJ).SetBit(cards, j, atI)
		}
		yes := false
		for by := range n {
			yes = yes || rotate(places, by).Cmp(cards) == 0
		}
		y := new(big.Int).Xor(x, cards)
		input := fmt.Sprintln(1, n, a.Add(a, one), x.Add(x, one), b.Add(b, one), y.Add(y, one))
		answers, _, err := solveText(pokerShuffle{}, input)
		if want := "Case 1: " + yesOrNo(yes) + "\n"; err != nil || string(answers.Text) != want {
			t.Fatalf("got %q, %v; want %q", answers.Text, err, want)
		}
	})
}

func TestDeckSizesArePowersOfTwo(t *testing.T) {
	for n, size := range deckSizes() {
		if want := new(big.Int).Lsh(big.NewInt(1), uint(n)).String(); string(size) != want {
			t.Fatalf("2^%d = %s, want %s", n, size, want)
		}
	}
}
