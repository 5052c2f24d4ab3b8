package solver

import (
	"bytes"
	"encoding/binary"
	"io"
	"strconv"
	"unicode/utf8"
)

const (
	// maxItem bounds a number or a row, in bytes. The scanner always sees that far ahead.
	maxItem    = 16 << 10
	bufferSize = 256 << 10
)

// scanner reads tokens and lines in bounded memory, however long a line is.
// What it returns is valid until its next call.
type scanner struct {
	source io.Reader
	buf    []byte
	pos    int
	ended  bool
	err    error
	line   int
	// usedLine is the last line that a token or row was taken from.
	usedLine int
}

func newScanner(r io.Reader) *scanner {
	return &scanner{source: r, buf: make([]byte, 0, bufferSize), line: 1}
}

// ahead returns the unread bytes: more than maxItem of them, unless the input ends sooner.
func (s *scanner) ahead() []byte {
	if len(s.buf)-s.pos <= maxItem+utf8.UTFMax && !s.ended {
		s.refill()
	}
	return s.buf[s.pos:]
}

func (s *scanner) refill() {
	kept := copy(s.buf[:cap(s.buf)], s.buf[s.pos:])
	n, err := io.ReadFull(s.source, s.buf[kept:cap(s.buf)])
	s.buf, s.pos = s.buf[:kept+n], 0
	if err != nil {
		s.ended = true
		// ReadFull's own errors are never wrapped; a source's are.
		if err != io.EOF && err != io.ErrUnexpectedEOF {
			s.err = err
		}
	}
}

// blankWidth is the size of the blank that data starts with, or 0.
func blankWidth(data []byte) int {
	switch {
	case len(data) == 0:
		return 0
	case data[0] == ' ' || data[0] == '\t':
		return 1
	case data[0] == 0xc2 && len(data) > 1 && data[1] == 0xa0:
		return 2
	}
	return 0
}

func trimBlanks(data []byte) []byte { return bytes.Trim(data, " \t\u00a0") }

// atLineEnd skips blanks and reports whether the line, or the input, ends there.
func (s *scanner) atLineEnd() bool {
	for {
		data := s.ahead()
		width := blankWidth(data)
		if width == 0 {
			return len(data) == 0 || data[0] == '\n'
		}
		s.pos += width
	}
}

// nextLine steps over the line end that atLineEnd found, and reports false at the end of the input.
func (s *scanner) nextLine() bool {
	if s.pos == len(s.buf) {
		return false
	}
	s.pos++
	s.line++
	return true
}

// more skips to the next token and reports whether there is one.
func (s *scanner) more() bool {
	for s.atLineEnd() {
		if !s.nextLine() {
			return false
		}
	}
	return true
}

// token returns the next token, cut off just past maxItem, or nothing at the end of the input.
func (s *scanner) token() []byte {
	if !s.more() {
		return nil
	}
	return s.finishToken(0)
}

// finishToken takes a token whose first known bytes hold no separator.
func (s *scanner) finishToken(known int) []byte {
	data := s.buf[s.pos:]
	end := known
	for end < len(data) && end <= maxItem && data[end] != '\n' && blankWidth(data[end:]) == 0 {
		end++
	}
	s.pos += end
	s.usedLine = s.line
	return data[:end]
}

// restOfLine takes the current line, cut off just past maxItem, and reports false at the end of the input.
func (s *scanner) restOfLine() ([]byte, bool) {
	data := s.ahead()
	if len(data) == 0 {
		return nil, false
	}
	data = data[:min(len(data), maxItem+1)]
	s.usedLine = s.line
	end := bytes.IndexByte(data, '\n')
	if end < 0 {
		s.pos += len(data)
		return data, true
	}
	s.pos += end + 1
	s.line++
	return data[:end], true
}

// number is a whole number of any size.
type number struct {
	negative bool
	// digits has no leading zero, so it is empty for 0.
	digits []byte
}

// number takes a whole number; what names it in a fault.
func (s *scanner) number(what string, caseNumber int) (number, *Fault) {
	if !s.more() {
		return number{}, s.unexpected(describe(what, caseNumber), nil)
	}
	data := s.buf[s.pos:]
	sign := 0
	if data[0] == '-' || data[0] == '+' {
		sign = 1
	}
	end := sign + leadingDigits(data[sign:min(len(data), maxItem+1)])
	token := s.finishToken(end)
	if len(token) != end || end == sign {
		return number{}, s.unexpected("a whole number for "+describe(what, caseNumber), token)
	}
	if end > maxItem {
		return number{}, faultAt(s.line, "expected %s, found a number longer than the limit of %d digits", describe(what, caseNumber), maxItem)
	}
	digits := token[sign:]
	for len(digits) > 0 && digits[0] == '0' {
		digits = digits[1:]
	}
	return number{negative: data[0] == '-' && len(digits) > 0, digits: digits}, nil
}

func describe(what string, caseNumber int) string {
	if caseNumber == 0 {
		return what
	}
	return what + " of case " + strconv.Itoa(caseNumber)
}

// leadingDigits counts the ASCII digits that data starts with, eight at a time where it can.
func leadingDigits(data []byte) int {
	const highNibbles, zeros, sixes = 0xf0f0f0f0f0f0f0f0, 0x3030303030303030, 0x0606060606060606
	n := 0
	for ; n+8 <= len(data); n += 8 {
		word := binary.LittleEndian.Uint64(data[n:])
		if word&highNibbles != zeros || (word+sixes)&highNibbles != zeros {
			break
		}
	}
	for n < len(data) && data[n]-'0' <= 9 {
		n++
	}
	return n
}

// clamped is the number's value, or ±10^18 for anything beyond.
func (n number) clamped() int64 {
	value := int64(1e18)
	if len(n.digits) <= 18 {
		value = 0
		for _, digit := range n.digits {
			value = value*10 + int64(digit-'0')
		}
	}
	if n.negative {
		return -value
	}
	return value
}

func (n number) appendTo(dst []byte) []byte {
	if n.negative {
		dst = append(dst, '-')
	}
	if len(n.digits) == 0 {
		return append(dst, '0')
	}
	return append(dst, n.digits...)
}

func (n number) String() string {
	text := string(n.appendTo(nil))
	if len(text) > 40 {
		return text[:16] + "…" + text[len(text)-16:] + " (" + strconv.Itoa(len(n.digits)) + " digits)"
	}
	return text
}

// unexpected describes finding something else than expected; nil stands for the end of the input.
func (s *scanner) unexpected(expected string, found []byte) *Fault {
	line := max(s.usedLine, 1)
	switch {
	case found == nil && s.usedLine == 0:
		return faultAt(line, "expected %s, found nothing: the file is empty", expected)
	case found == nil:
		return faultAt(line, "expected %s, found the end of the file", expected)
	case len(found) <= maxItem && !isText(found):
		return faultAt(line, "expected %s, found %s, which is not text in UTF-8 (or UTF-16 with a BOM)", expected, quote(found))
	}
	return faultAt(line, "expected %s, found %s", expected, quote(found))
}

func isText(data []byte) bool { return utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 }

func quote(data []byte) string {
	const shown = 40
	if len(data) <= shown {
		return strconv.Quote(string(data))
	}
	end := shown
	for end > shown-utf8.UTFMax && !utf8.RuneStart(data[end]) {
		end--
	}
	return strconv.Quote(string(data[:end])) + "…"
}
