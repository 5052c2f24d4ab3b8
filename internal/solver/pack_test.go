package solver

import (
	"math/rand/v2"
	"testing"
)

func TestPackingKeepsTextOfAnyLength(t *testing.T) {
	const alphabet = "0123456789 \n"
	rng := rand.New(rand.NewPCG(1, 0))
	for size := range 200 {
		text := make([]byte, size)
		for i := range text {
			text[i] = alphabet[rng.IntN(len(alphabet))]
		}
		packed := appendPacked(nil, text)
		if got := AppendUnpacked([]byte("x"), packed); string(got) != "x"+string(text) || len(packed) != (size+1)/2 {
			t.Errorf("%q became %d bytes, and then %q", text, len(packed), got)
		}
	}
}

// Stored batches hold this form.
func TestThePackedFormIsFixed(t *testing.T) {
	if got := appendPacked(nil, []byte("1 234567 89\n0")); string(got) != "\xc1\x32\x54\x76\x8c\xe9\xd0" {
		t.Errorf("got %x", got)
	}
}
