package solver

import "fmt"

// Dataset is one named input, in its clean form.
type Dataset struct {
	Name string
	Data []byte
}

// Suite returns the datasets that programs are graded on when no others are
// given: the sample, the small cases, the bounds, then random cases.
//
// The bytes are part of a batch's identity and of every grade given, so they
// must never change. That is why no code is shared with Generate.
func Suite(p Problem) []Dataset {
	switch p.(type) {
	case rollingTable:
		return rollingSuite()
	case pokerShuffle:
		return pokerSuite()
	}
	panic(fmt.Sprintf("solver: %T has no suite", p))
}

// splitMix is the SplitMix64 generator, spelled out so that no Go release can alter a suite.
type splitMix uint64

func (s *splitMix) next() uint64 {
	*s += 0x9e3779b97f4a7c15
	z := uint64(*s)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

func (s *splitMix) below(n int) int { return int(s.next() % uint64(n)) }
