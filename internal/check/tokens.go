package check

import (
	"bufio"
	"errors"
	"io"
)

// SameTokens reports whether two texts differ at most in their white space.
// It stops reading at the first difference.
func SameTokens(a, b io.Reader) (bool, error) {
	left, right := tokenStream{source: bufio.NewReader(a)}, tokenStream{source: bufio.NewReader(b)}
	for {
		x, y := left.next(), right.next()
		if x != y || x == endOfText {
			return x == y, errors.Join(left.err, right.err)
		}
	}
}

const (
	endOfText = -1
	// startsToken is added to the first byte of each token.
	startsToken = 256
)

type tokenStream struct {
	source  *bufio.Reader
	inToken bool
	err     error
}

func (s *tokenStream) next() int {
	for {
		b, err := s.source.ReadByte()
		switch {
		case err != nil:
			if !errors.Is(err, io.EOF) {
				s.err = err
			}
			return endOfText
		case isSpace(b):
			s.inToken = false
		case s.inToken:
			return int(b)
		default:
			s.inToken = true
			return int(b) + startsToken
		}
	}
}

func isSpace(b byte) bool { return b == ' ' || '\t' <= b && b <= '\r' }
