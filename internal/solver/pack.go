package solver

import (
	"encoding/binary"
	"slices"
)

// A slice of nothing but digits, spaces and line ends is stored two characters to
// a byte, low half first, which halves what is hashed, sent and synced. A digit is its value.
const (
	packedSpace   = 0xc
	packedNothing = 0xd // fills the last byte
	packedLineEnd = 0xe
)

// appendPacked does not check its text.
func appendPacked(dst, text []byte) []byte {
	const lowBits = 0x0101010101010101
	for ; len(text) >= 8; text = text[8:] {
		v := binary.LittleEndian.Uint64(text)
		// Only the digits have bit 4 set.
		v = v&(0xf*lowBits) | (^v>>4&lowBits)*packedSpace
		v = (v | v>>4) & 0x00ff00ff00ff00ff
		v = (v | v>>8) & 0x0000ffff0000ffff
		dst = binary.LittleEndian.AppendUint32(dst, uint32(v|v>>16))
	}
	for i, char := range text {
		if half := char&0xf | (^char>>4&1)*packedSpace; i%2 == 0 {
			dst = append(dst, packedNothing<<4|half)
		} else {
			dst[len(dst)-1] = half<<4 | dst[len(dst)-1]&0xf
		}
	}
	return dst
}

var unpacked = func() (pairs [256]uint16) {
	chars := [16]uint16{'0', '1', '2', '3', '4', '5', '6', '7', '8', '9', packedSpace: ' ', packedLineEnd: '\n'}
	for b := range pairs {
		pairs[b] = chars[b>>4]<<8 | chars[b&0xf]
	}
	return pairs
}()

// AppendUnpacked appends the clean form of a packed slice.
func AppendUnpacked(dst, packed []byte) []byte {
	dst = slices.Grow(dst, 2*len(packed))
	rest := packed
	for ; len(rest) >= 4; rest = rest[4:] {
		dst = binary.LittleEndian.AppendUint64(dst,
			uint64(unpacked[rest[0]])|uint64(unpacked[rest[1]])<<16|uint64(unpacked[rest[2]])<<32|uint64(unpacked[rest[3]])<<48)
	}
	for _, pair := range rest {
		dst = binary.LittleEndian.AppendUint16(dst, unpacked[pair])
	}
	if len(packed) > 0 && packed[len(packed)-1]>>4 == packedNothing {
		dst = dst[:len(dst)-1]
	}
	return dst
}
