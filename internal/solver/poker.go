package solver

import (
	"bytes"
	"math/rand/v2"
	"strconv"
	"sync"
	"time"
)

const (
	maxDeckBits   = 1000
	maxCardDigits = 302 // of 2^1000
)

// pokerShuffle is HDU 4759: can perfect shuffles of 2^N cards bring card X to
// place A and card Y to place B? A clean case is "N A X B Y" on a line.
//
// Counted from 0, a shuffle rotates the N bits of every card's place and may
// flip the top one. Flips reach any mask and cancel out in the xor of two
// places, so only the rotation matters.
type pokerShuffle struct{}

func (pokerShuffle) Info() Info {
	return Info{
		Name: "poker-shuffle", Alias: "hdu4759", Title: "Poker Shuffle",
		Time: time.Second, JavaTime: 2 * time.Second, Memory: 32 << 20, MaxSize: maxDeckBits,
	}
}

func (pokerShuffle) Header(cases int) string { return strconv.Itoa(cases) + "\n" }

// deckSizes holds 2^N in decimal, so that bounds are checked without converting a number.
var deckSizes = sync.OnceValue(func() [][]byte {
	sizes := make([][]byte, maxDeckBits+1)
	for n := range sizes {
		var size wide
		size.flip(n)
		sizes[n] = size.appendDecimal(nil)
	}
	return sizes
})

func (pokerShuffle) split(in *scanner, out *cutter) error {
	out.numeric = true
	count, fault := in.number("T, the number of cases", 0)
	if fault != nil {
		return fault
	}
	if total := count.clamped(); total < 1 || total > MaxCases {
		return faultAt(in.line, "expected T, the number of cases, from 1 to the limit of %d, found %s", MaxCases, count.String())
	}
	total, totalLine := int(count.clamped()), in.line
	for done := range total {
		if !in.more() {
			return faultAt(in.usedLine, "expected %d cases, as T on line %d says, found the end of the file after %d", total, totalLine, done)
		}
		if err := splitDeal(in, out); err != nil {
			return err
		}
	}
	if surplus := in.token(); surplus != nil {
		return in.unexpected("the end of the file, as T on line "+strconv.Itoa(totalLine)+" is "+strconv.Itoa(total), surplus)
	}
	return nil
}

func splitDeal(in *scanner, out *cutter) error {
	start, caseNumber := len(out.slice.Data), out.summary.Cases+1
	firstLine, beginsLine := in.line, in.usedLine != in.line
	var invalid *Fault
	var n int64
	onFirstLine := 0
	for i, name := range [...]string{"N", "A", "X", "B", "Y"} {
		value, fault := in.number(name, caseNumber)
		if fault != nil {
			return fault
		}
		if in.line == firstLine {
			onFirstLine++
		}
		if i == 0 {
			n = value.clamped()
			if n < 1 || n > maxDeckBits {
				invalid = faultAt(in.line, "N = %s is out of bounds (1 to %d)", value.String(), maxDeckBits)
			}
		} else if invalid == nil && !inDeck(value, deckSizes()[n]) {
			invalid = faultAt(in.line, "%s = %s is out of bounds (1 to 2^%d)", name, value.String(), n)
		}
		out.slice.Data = append(value.appendTo(out.slice.Data), ' ')
	}
	if in.line != firstLine && (!beginsLine || !in.atLineEnd()) {
		return faultAt(firstLine, "expected the 5 numbers N A X B Y of case %d, found %d on this line "+
			"(a case may span lines only if it has them to itself)", caseNumber, onFirstLine)
	}
	if invalid != nil {
		return out.endInvalidCase(start, invalid)
	}
	out.slice.Data[len(out.slice.Data)-1] = '\n'
	answerSize := len("Case : Yes\n")
	for rest := caseNumber; rest > 0; rest /= 10 {
		answerSize++
	}
	return out.endCase(1, answerSize)
}

func inDeck(card number, deckSize []byte) bool {
	if card.negative || len(card.digits) == 0 {
		return false
	}
	return len(card.digits) < len(deckSize) || len(card.digits) == len(deckSize) && bytes.Compare(card.digits, deckSize) <= 0
}

func (pokerShuffle) Solve(slice []byte, firstCase int, out *Answers) error {
	return solveEach(slice, firstCase, out, func(rest []byte, caseNumber int) (int, int) {
		end := bytes.IndexByte(rest, '\n')
		if end < 0 {
			return 0, 0
		}
		field, line, _ := bytes.Cut(rest[:end], []byte{' '})
		n := number{digits: field}.clamped()
		if n < 1 || n > maxDeckBits {
			return 0, 0
		}
		// A and B go into the first, X and Y into the second.
		var differences [2]wide
		var value wide
		for i := range 4 {
			field, line, _ = bytes.Cut(line, []byte{' '})
			if len(field) == 0 || len(field) > maxCardDigits {
				return 0, 0
			}
			value.setDecimal(field)
			value.decrement()
			differences[i%2].xor(&value)
		}
		out.Text = strconv.AppendInt(append(out.Text, "Case "...), int64(caseNumber), 10)
		if isRotation(&differences[0], &differences[1], int(n)) {
			out.Text = append(out.Text, ": Yes\n"...)
		} else {
			out.Text = append(out.Text, ": No\n"...)
		}
		return end + 1, 1
	})
}

// randomCase makes half its cases reachable. The rest swap two bits of a
// reachable one, so that counting bits does not tell them apart.
func (pokerShuffle) randomCase(dst []byte, rng *rand.Rand, n int) []byte {
	if n == 0 {
		n = 1 + rng.IntN([]int{8, 70, maxDeckBits}[rng.IntN(3)])
	}
	a, x, b := randomWide(rng, n), randomWide(rng, n), randomWide(rng, n)
	var y wide
	shift := rng.IntN(n)
	for i := range n {
		if a.bit(i) != b.bit(i) {
			y.flip((i + shift) % n)
		}
	}
	if rng.IntN(2) == 0 {
		i, j := rng.IntN(n), rng.IntN(n)
		for tries := 0; tries < 8 && y.bit(i) == y.bit(j); tries++ {
			j = rng.IntN(n)
		}
		y.flip(i)
		y.flip(j)
	}
	y.xor(&x)
	return appendDeal(dst, n, a, x, b, y)
}

// appendDeal writes a case from places and cards that are counted from 0.
func appendDeal(dst []byte, n int, values ...wide) []byte {
	dst = strconv.AppendInt(dst, int64(n), 10)
	for _, value := range values {
		value.increment()
		dst = value.appendDecimal(append(dst, ' '))
	}
	return append(dst, '\n')
}
