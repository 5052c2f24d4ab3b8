// Package text turns text, as people and their programs write it, into UTF-8 with LF line ends.
package text

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const (
	utf8BOM = "\xef\xbb\xbf"
	utf32LE = "\xff\xfe\x00\x00"
	utf32BE = "\x00\x00\xfe\xff"
	ctrlZ   = 0x1a
)

// Clean reads a text file as UTF-8 with LF line ends. It takes UTF-8, UTF-16 or UTF-32
// with a BOM, CRLF or CR, and drops a final Ctrl-Z. Other bytes pass unchanged.
func Clean(r io.Reader) io.Reader {
	source := bufio.NewReader(r)
	head, err := source.Peek(len(utf32LE))
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return &lineEnds{err: err}
	case bytes.HasPrefix(head, []byte(utf8BOM)):
		_, _ = source.Discard(len(utf8BOM)) // Peek has buffered them.
	case isUTF32(head):
		source = bufio.NewReader(utf32.UTF32(utf32.LittleEndian, utf32.ExpectBOM).NewDecoder().Reader(source))
	case isUTF16(head):
		source = bufio.NewReader(unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Reader(source))
	}
	return &lineEnds{source: source}
}

// isClean reports whether Clean would change nothing.
func isClean(data []byte) bool {
	return !bytes.HasPrefix(data, []byte(utf8BOM)) && !isUTF16(data) && !isUTF32(data) && !bytes.ContainsRune(data, '\r') && !bytes.HasSuffix(data, []byte{ctrlZ})
}

func isUTF32(head []byte) bool {
	return bytes.HasPrefix(head, []byte(utf32LE)) || bytes.HasPrefix(head, []byte(utf32BE))
}

func isUTF16(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))
}

type lineEnds struct {
	source  *bufio.Reader
	afterCR bool
	err     error
}

func (l *lineEnds) Read(p []byte) (n int, err error) {
	for n == 0 && l.err == nil && len(p) > 0 {
		n, l.err = l.source.Read(p)
		if n > 0 && p[n-1] == ctrlZ {
			if l.err == nil {
				_, l.err = l.source.Peek(1)
			}
			if errors.Is(l.err, io.EOF) {
				n--
			}
		}
		if l.afterCR || bytes.IndexByte(p[:n], '\r') >= 0 {
			n = l.rewrite(p[:n])
		}
	}
	return n, l.err
}

func (l *lineEnds) rewrite(data []byte) (size int) {
	for _, b := range data {
		secondOfPair := b == '\n' && l.afterCR
		l.afterCR = b == '\r'
		if l.afterCR {
			b = '\n'
		}
		if !secondOfPair {
			data[size] = b
			size++
		}
	}
	return size
}

// Data is Clean for test data, which passes unchanged if a NUL byte near its start shows that it is no text.
// With endLine, a last line that lacks its line end gets one.
func Data(r io.Reader, endLine bool) io.Reader {
	source := bufio.NewReader(r)
	head, err := source.Peek(source.Size())
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return &lineEnds{err: err}
	case !isUTF16(head) && !isUTF32(head) && bytes.IndexByte(head, 0) >= 0:
		return source
	case endLine:
		return &lineEnder{source: Clean(source)}
	}
	return Clean(source)
}

type lineEnder struct {
	source   io.Reader
	lineOpen bool
}

func (l *lineEnder) Read(p []byte) (int, error) {
	n, err := l.source.Read(p)
	if n > 0 {
		l.lineOpen = p[n-1] != '\n'
	}
	if !errors.Is(err, io.EOF) || !l.lineOpen {
		return n, err
	}
	if n < len(p) {
		p[n], l.lineOpen = '\n', false
		n++
	}
	return n, nil
}
