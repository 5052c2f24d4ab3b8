package text

import (
	"bytes"
	"cmp"
	"slices"
	"unicode"
	"unicode/utf8"
)

// SampleSize is as much as a guess looks at.
const SampleSize = 4096

// Sample gives about SampleSize bytes of a text's words that are not ASCII.
func Sample(data []byte) []byte { return wordsWithout(data, IsASCII) }

func wordsWithout(data []byte, isLeftOut func([]byte) bool) (sample []byte) {
	for word := range bytes.FieldsFuncSeq(data, func(r rune) bool { return r <= ' ' }) {
		if len(sample) >= SampleSize {
			break
		}
		if !isLeftOut(word) {
			sample = append(append(sample, word...), ' ')
		}
	}
	return sample
}

// IsASCII reports whether text is the same in UTF-8 and in every code page.
func IsASCII(data []byte) bool {
	return !slices.ContainsFunc(data, func(b byte) bool { return b >= utf8.RuneSelf })
}

// IsBinary reports whether data has control characters that text does not.
func IsBinary(data []byte) bool {
	const escape = 0x1b
	return slices.ContainsFunc(data, func(b byte) bool { return b < '\a' || b > '\r' && b < ' ' && b != escape && b != ctrlZ })
}

// Guesses lists the encodings that text can be in, the likeliest first. There always is one.
func Guesses(data []byte) []Encoding {
	// Words in UTF-8 say nothing of the encoding of the rest.
	sample := wordsWithout(data, utf8.Valid)
	var fitting []Encoding
	costs := map[string]float64{}
	for _, s := range scripts() {
		name := s.encoding.name
		lowest, isListed := costs[name]
		if !isListed && !s.encoding.fits(data) {
			continue
		}
		decoded := s.encoding.Decode(sample)
		cost := s.prior + s.cost(decoded[:min(len(decoded), 8*SampleSize)])
		if !isListed {
			fitting, lowest = append(fitting, s.encoding), cost
		}
		costs[name] = min(lowest, cost)
	}
	slices.SortStableFunc(fitting, func(a, b Encoding) int { return cmp.Compare(costs[a.name], costs[b.name]) })
	return fitting
}

// OrGuess is the encoding itself if text can be in it, and else the likeliest.
func (e Encoding) OrGuess(data []byte) (chosen Encoding, isGuess bool) {
	if e.fits(data) {
		return e, false
	}
	return Guesses(data)[0], true
}

// PassesForUTF8 reports whether text is in the encoding, and valid UTF-8 only by chance, as 一 and 小 are in GBK.
func (e Encoding) PassesForUTF8(data []byte) bool {
	const longestByChance, lastOfTwoBytes = 64, 0x7ff
	sample := Sample(data)
	at := slices.IndexFunc(scripts(), func(s *script) bool { return s.encoding.name == e.name && s.writing == ideographic })
	if at < 0 || len(sample) == 0 || len(sample) > longestByChance || bytes.ContainsFunc(sample, func(r rune) bool { return r > lastOfTwoBytes }) || !e.fits(data) {
		return false
	}
	cost := scripts()[at].cost(e.Decode(sample))
	return !slices.ContainsFunc(scripts(), func(s *script) bool { return s.cost(sample)+costASCII < cost })
}

// UnmarkedUTF16 gives the encoding of text that begins with head, if that is UTF-16 without a BOM, and else the zero value.
func UnmarkedUTF16(head []byte) Encoding {
	head = head[:min(len(head), SampleSize)]
	if bytes.IndexByte(head, 0) < 0 || len(head)%2 != 0 || isUTF16(head) {
		return Encoding{}
	}
	for _, name := range []string{"utf-16le", "utf-16be"} {
		candidate := EncodingNamed(name)
		// The head may end within a character.
		decoded := bytes.TrimSuffix(candidate.Decode(head), []byte("\ufffd"))
		ascii := 0
		for _, b := range decoded {
			if b < utf8.RuneSelf {
				ascii++
			}
		}
		isOdd := func(r rune) bool { return r == utf8.RuneError || unicode.Is(unicode.Co, r) }
		hasEnoughASCII := 4*ascii >= len(head) || bytes.HasSuffix(decoded, []byte("\n"))
		if hasEnoughASCII && len(bytes.TrimSpace(decoded)) > 0 && !IsBinary(decoded) && !bytes.ContainsFunc(decoded, isOdd) {
			return candidate
		}
	}
	return Encoding{}
}
