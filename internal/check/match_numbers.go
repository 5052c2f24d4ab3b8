package check

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"

	"gradestream/internal/text"
)

// sameNumbers compares the numbers in two texts, in order and by value.
func sameNumbers(answer, output io.Reader, given Rules) (*Difference, error) {
	rules := newTokenRules(given.Comparison, given.ExactNumbers)
	want, got := newNumberScanner(answer), newNumberScanner(output)
	for count := 1; ; count++ {
		want.next()
		got.next()
		if err := errors.Join(want.err, got.err); err != nil || len(want.number)+len(got.number) == 0 {
			return nil, err
		}
		difference := Difference{Answer: want.spot(), Output: got.spot(), Surplus: len(want.number) == 0}
		switch {
		case len(got.number) == 0:
			difference.Message = fmt.Sprintf("the output ends after %s, where %s is expected", text.Plural(count-1, "number"), quote(want.number, 0))
		case len(want.number) == 0:
			difference.Message = fmt.Sprintf("line %d: the output goes on with %s after the answer's %s", got.line, quote(got.number, 0), text.Plural(count-1, "number"))
		default:
			cause := rules.compareValues(want.number, got.number)
			if cause == "" {
				continue
			}
			difference.Message = fmt.Sprintf("line %d, number %d: %s", got.line, count, cause)
		}
		return new(difference), nil
	}
}

func (r *tokenRules) compareValues(want, got []byte) (cause string) {
	if bytes.Equal(want, got) || valueOf(want) == valueOf(got) {
		return ""
	}
	if right, fits := text.ParseDecimal(want); fits && r.HasTolerance() {
		return r.compareNumbers(right, want, got)
	}
	return "expected " + quote(want, 0) + ", got " + quote(got, 0)
}

// value is a number of any size, in a form that is the same however it was written: digits times ten to the exponent.
type value struct {
	negative bool
	digits   string
	exponent int64
}

func valueOf(number []byte) value {
	mantissa, power, hasPower := bytes.Cut(bytes.ToLower(number), []byte("e"))
	exponent, err := strconv.ParseInt(string(power), 10, 32)
	if hasPower && err != nil {
		return value{digits: string(number)}
	}
	whole, fraction, _ := bytes.Cut(bytes.TrimLeft(mantissa, "-"), []byte("."))
	digits := bytes.TrimLeft(bytes.Join([][]byte{whole, fraction}, nil), "0")
	significant := bytes.TrimRight(digits, "0")
	if len(significant) == 0 {
		return value{}
	}
	return value{number[0] == '-', string(significant), exponent + int64(len(digits)-len(significant)-len(fraction))}
}

// numberScanner reads a number at a time, and passes over all else. At the end the number is empty.
type numberScanner struct {
	source *bufio.Reader
	number []byte
	// at is the number's offset, and line its line.
	at   int64
	line int
	// last is the byte before the next.
	last byte
	err  error
}

func newNumberScanner(r io.Reader) *numberScanner {
	return &numberScanner{source: bufio.NewReader(r), line: 1}
}

func (s *numberScanner) spot() Spot { return Spot{At: s.at, Size: len(s.number), Line: s.line} }

func isDigit(b byte) bool  { return '0' <= b && b <= '9' }
func isLetter(b byte) bool { return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' }

// ahead gives the byte at a distance, or zero past the end.
func (s *numberScanner) ahead(distance int) byte {
	data, err := peek(s.source, distance+1)
	if err != nil {
		s.err = err
	}
	if len(data) <= distance {
		return 0
	}
	return data[distance]
}

// atNumber takes neither the dash of 3-5 for a sign, nor the dot of No.5 or ...5 for a decimal point.
func (s *numberScanner) atNumber() bool {
	switch first := s.ahead(0); first {
	case '-':
		return !isDigit(s.last) && (isDigit(s.ahead(1)) || s.ahead(1) == '.' && isDigit(s.ahead(2)))
	case '.':
		return !isDigit(s.last) && !isLetter(s.last) && s.last != '.' && isDigit(s.ahead(1))
	default:
		return isDigit(first)
	}
}

func (s *numberScanner) next() {
	s.at, s.number = s.at+int64(len(s.number)), s.number[:0]
	for !s.atNumber() {
		skipped, err := s.source.ReadByte()
		if err != nil {
			return // Looking ahead has noted a failure.
		}
		s.at, s.last = s.at+1, skipped
		if skipped == '\n' {
			s.line++
		}
	}
	if s.ahead(0) == '-' {
		s.take()
	}
	s.takeDigits()
	if s.ahead(0) == '.' && isDigit(s.ahead(1)) {
		s.take()
		s.takeDigits()
	}
	isSigned := s.ahead(1) == '-' || s.ahead(1) == '+'
	if mark := s.ahead(0); (mark == 'e' || mark == 'E') && (isDigit(s.ahead(1)) || isSigned && isDigit(s.ahead(2))) {
		s.take()
		s.take()
		s.takeDigits()
	}
}

func (s *numberScanner) take() {
	s.last, _ = s.source.ReadByte() // It has been looked at.
	s.number = append(s.number, s.last)
}

func (s *numberScanner) takeDigits() {
	for isDigit(s.ahead(0)) {
		s.take()
	}
}
