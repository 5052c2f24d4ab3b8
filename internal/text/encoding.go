package text

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
)

// Encoding is how text that is not UTF-8 was saved. The zero value is not known, and has it guessed.
type Encoding struct {
	name  string
	codec encoding.Encoding
}

// ParseEncoding takes a name as browsers or IANA have it, in any letter case.
func ParseEncoding(name string) (Encoding, error) {
	codec, err := ianaindex.IANA.Encoding(name)
	if codec == nil || err != nil {
		codec, err = htmlindex.Get(name)
	}
	if err != nil {
		return Encoding{}, fmt.Errorf("%q is not a known encoding; use a name such as windows-1251, cp866, gbk or shift_jis", name)
	}
	return Encoding{name: strings.ToLower(name), codec: codec}, nil
}

// IsKnown reports whether the encoding was given.
func (e Encoding) IsKnown() bool { return e.codec != nil }

func (e Encoding) String() string { return e.name }

// Decode turns bytes in a known encoding into UTF-8.
func (e Encoding) Decode(data []byte) []byte {
	decoded, _ := e.codec.NewDecoder().Bytes(data) // Every byte has a meaning or a stand-in.
	return decoded
}
