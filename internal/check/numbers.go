package check

import (
	"bytes"
	"fmt"
	"math"
	"math/big"

	"gradestream/internal/text"
)

// largestExact is the size up to which a float64 holds every whole number.
const largestExact = 1 << 53

// compareNumbers holds a token against a number of the answer, whose value is right.
func (r *tokenRules) compareNumbers(right float64, want, got []byte) (cause string) {
	given, isNumber := text.ParseDecimal(got)
	off := math.Abs(given - right)
	if r.exactNumbers && isNumber && math.Abs(right) >= largestExact && off < math.Abs(right) {
		off = exactDistance(want, got, off)
	}
	// A tolerance that is given for both kinds is meant for fractions, and a count that is off by one is wrong however large it is.
	bothWhole := r.exactNumbers && r.Relative == "" && isWhole(want) && isWhole(got)
	switch {
	case !isNumber:
	case off <= r.absolute, !bothWhole && r.relative >= 0 && off <= r.relative*math.Abs(right):
		return ""
	case bothWhole:
		return fmt.Sprintf("expected the whole number %s, got %s", quote(want, 0), quote(got, 0))
	}
	return fmt.Sprintf("expected %s within the tolerance, got %s", quote(want, 0), quote(got, 0))
}

func isWhole(number []byte) bool { return !bytes.ContainsAny(number, ".eE") }

// exactDistance is the distance between two numbers that a float64 would round. It gives rounded for one of absurd length.
func exactDistance(a, b []byte, rounded float64) float64 {
	// The largest float64 has 309 digits, or 1,024 bits.
	const maxDigits, precision = 1000, 1200
	if len(a) > maxDigits || len(b) > maxDigits {
		return rounded
	}
	x, xParsed := new(big.Float).SetPrec(precision).SetString(string(a))
	y, yParsed := new(big.Float).SetPrec(precision).SetString(string(b))
	if !xParsed || !yParsed {
		return rounded
	}
	distance, _ := x.Sub(x, y).Float64()
	return math.Abs(distance)
}
