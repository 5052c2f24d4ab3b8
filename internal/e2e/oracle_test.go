package e2e

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
)

// The oracle follows the statements naively and shares no code with the solvers.

// dataset is a problem's input with its right answer.
type dataset struct{ problem, input, answer string }

func rollingDataset(cases int) dataset {
	rng := rand.New(rand.NewPCG(2135, uint64(cases)))
	var input, answer strings.Builder
	for range cases {
		rows, turns := make([]string, 1+rng.IntN(10)), int32(rng.Uint32())>>rng.IntN(32)
		for i := range rows {
			row := make([]byte, len(rows))
			for j := range row {
				row[j] = byte('!' + rng.IntN(94))
			}
			rows[i] = string(row)
		}
		fmt.Fprintf(&input, "%d %d\n%s\n", len(rows), turns, strings.Join(rows, "\n"))
		for range (turns%4 + 4) % 4 {
			rows = clockwise(rows)
		}
		fmt.Fprintln(&answer, strings.Join(rows, "\n"))
	}
	return dataset{rolling, input.String(), answer.String()}
}

// clockwise makes each column, read from the bottom, a row.
func clockwise(rows []string) []string {
	turned := make([]string, len(rows))
	for column := range rows {
		cells := make([]byte, 0, len(rows))
		for _, row := range slices.Backward(rows) {
			cells = append(cells, row[column])
		}
		turned[column] = string(cells)
	}
	return turned
}

// pokerDataset has decks of up to 2^maxN cards. About half its cases are made to be reachable.
func pokerDataset(cases, maxN int) dataset {
	rng := rand.New(rand.NewPCG(4759, uint64(cases)))
	var input, answer strings.Builder
	fmt.Fprintln(&input, cases)
	for number := 1; number <= cases; number++ {
		n := 1 + rng.IntN(maxN)
		a, x, b, y := randomBits(rng, n), randomBits(rng, n), randomBits(rng, n), randomBits(rng, n)
		places := xorBits(a, b)
		if shift := rng.IntN(2 * n); shift < n {
			y = xorBits(x, places[shift:]+places[:shift])
		}
		verdict := "No"
		if strings.Contains(places+places, xorBits(x, y)) {
			verdict = "Yes"
		}
		fmt.Fprintln(&input, n, fromOne(a), fromOne(x), fromOne(b), fromOne(y))
		fmt.Fprintf(&answer, "Case %d: %s\n", number, verdict)
	}
	return dataset{poker, input.String(), answer.String()}
}

func randomBits(rng *rand.Rand, n int) string {
	bits := make([]byte, n)
	for i := range bits {
		bits[i] = byte('0' + rng.IntN(2))
	}
	return string(bits)
}

func xorBits(a, b string) string {
	bits := make([]byte, len(a))
	for i := range bits {
		bits[i] = '0' + (a[i] ^ b[i])
	}
	return string(bits)
}

// fromOne gives the number of a card or place whose bits count from 0.
func fromOne(bits string) *big.Int {
	value, _ := new(big.Int).SetString(bits, 2)
	return value.Add(value, big.NewInt(1))
}
