package solver

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"strconv"
)

// wide is an unsigned number of up to 1024 bits, least significant word first.
type wide [16]uint64

// setDecimal reads a number of at most 301 digits.
func (w *wide) setDecimal(digits []byte) {
	const chunk, chunkBase = 16, 1e16
	*w = wide{}
	head := len(digits) % chunk
	for _, digit := range digits[:head] {
		w[0] = w[0]*10 + uint64(digit-'0')
	}
	used := 1
	for digits = digits[head:]; len(digits) >= chunk; digits = digits[chunk:] {
		carry := eightDigits(digits)*1e8 + eightDigits(digits[8:])
		for i, word := range w[:used] {
			high, low := bits.Mul64(word, chunkBase)
			low, overflow := bits.Add64(low, carry, 0)
			w[i], carry = low, high+overflow
		}
		if carry != 0 && used < len(w) {
			w[used] = carry
			used++
		}
	}
}

// eightDigits converts eight ASCII digits by joining neighbours: pairs, then fours, then all.
func eightDigits(digits []byte) uint64 {
	v := binary.LittleEndian.Uint64(digits) & 0x0f0f0f0f0f0f0f0f
	v = (v*10 + v>>8) & 0x00ff00ff00ff00ff
	v = (v*100 + v>>16) & 0x0000ffff0000ffff
	return (v*10000 + v>>32) & 0xffffffff
}

func (w wide) appendDecimal(dst []byte) []byte {
	const groupBase, groupDigits = 1e18, 18
	var groups [18]uint64
	count := 0
	for ; count == 0 || w != (wide{}); count++ {
		for i := len(w) - 1; i >= 0; i-- {
			if w[i] != 0 || groups[count] != 0 {
				w[i], groups[count] = bits.Div64(groups[count], w[i], groupBase)
			}
		}
	}
	dst = strconv.AppendUint(dst, groups[count-1], 10)
	var padded [groupDigits + 1]byte
	for i := count - 2; i >= 0; i-- {
		dst = append(dst, strconv.AppendUint(padded[:0], groupBase+groups[i], 10)[1:]...)
	}
	return dst
}

func (w *wide) decrement() {
	for i := range w {
		w[i]--
		if w[i] != ^uint64(0) {
			return
		}
	}
}

func (w *wide) increment() {
	for i := range w {
		w[i]++
		if w[i] != 0 {
			return
		}
	}
}

func (w *wide) xor(other *wide) {
	for i := range w {
		w[i] ^= other[i]
	}
}

func (w *wide) ones() int {
	count := 0
	for _, word := range w {
		count += bits.OnesCount64(word)
	}
	return count
}

func (w *wide) bit(i int) uint64 { return w[i/64] >> (i % 64) & 1 }

func (w *wide) flip(i int) { w[i/64] ^= 1 << (i % 64) }

func randomWide(rng *rand.Rand, n int) (w wide) {
	for i := 0; i*64 < n; i++ {
		w[i] = rng.Uint64() & lowBits(n-i*64)
	}
	return w
}

// lowBits is a mask of the lowest n bits, or of all for n >= 64.
func lowBits(n int) uint64 { return uint64(1)<<n - 1 }

// doubled is an n-bit number written twice in a row, so that each of its rotations is a window.
type doubled [2*len(wide{}) + 1]uint64

func (d *doubled) set(w *wide, n int) {
	copy(d[:], w[:])
	words, shift := n/64, uint(n%64)
	for i, word := range w {
		d[words+i] |= word << shift
		d[words+i+1] |= word >> (64 - shift)
	}
}

// window returns the 64 bits that start at bit at.
func (d *doubled) window(at uint) uint64 {
	// Two shifts, because a single one of 64 would need a branch.
	return d[at/64]>>(at%64) | d[at/64+1]<<1<<(63-at%64)
}

// isRotation reports whether b is a, rotated within n bits.
func isRotation(a, b *wide, n int) bool {
	if a.ones() != b.ones() {
		return false
	}
	var twice doubled
	twice.set(a, n)
	// Each bit of alive stands for one of 64 shifts, and falls at the first bit of b that the shift gets wrong.
	for base := 0; base < n; base += 64 {
		alive := lowBits(n - base)
		for i := 0; i < min(n, 64) && alive != 0; i++ {
			alive &= twice.window(uint(base+i)) ^ (b[0]>>i&1 - 1)
		}
		for ; alive != 0; alive &= alive - 1 {
			shift, at := uint(base+bits.TrailingZeros64(alive)), 64
			for at < n && twice.window(shift+uint(at))&lowBits(n-at) == b[at/64] {
				at += 64
			}
			if at >= n {
				return true
			}
		}
	}
	return false
}
