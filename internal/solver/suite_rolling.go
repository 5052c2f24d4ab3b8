package solver

import (
	"fmt"
	"math"
)

func rollingSuite() []Dataset {
	rng := splitMix(2135)
	var small, bounds, random []byte
	for n := 1; n <= maxSide; n++ {
		for m := int32(-8); m <= 8; m++ {
			small = appendSuiteTable(small, &rng, n, m)
		}
	}
	for _, n := range []int{maxSide, 1, maxSide - 1, 2} {
		for step := range int32(4) {
			bounds = appendSuiteTable(bounds, &rng, n, math.MinInt32+step)
			bounds = appendSuiteTable(bounds, &rng, n, math.MaxInt32-step)
		}
	}
	for range 300 {
		n := 1 + rng.below(maxSide)
		random = appendSuiteTable(random, &rng, n, int32(rng.next()))
	}
	return []Dataset{
		{"sample.in", []byte("3 2\n123\n456\n789\n3 -1\n123\n456\n789\n")},
		{"small.in", small},
		{"bounds.in", bounds},
		{"random.in", random},
	}
}

// appendSuiteTable leaves spaces out of the grid, because many right solutions read rows as tokens.
func appendSuiteTable(dst []byte, rng *splitMix, n int, m int32) []byte {
	dst = fmt.Appendf(dst, "%d %d\n", n, m)
	for range n {
		for range n {
			dst = append(dst, byte('!'+rng.below('~'-'!'+1)))
		}
		dst = append(dst, '\n')
	}
	return dst
}
