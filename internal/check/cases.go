// Package check compares output with an answer.
package check

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"gradestream/internal/text"
)

const (
	blanks = " \t"
	// BufferSize is the size of a bufio.Reader that Cases reads no further than it must.
	BufferSize = 32 << 10
)

// Mismatch is a case whose lines differ from the answer's.
type Mismatch struct {
	// Index counts cases from 0.
	Index         int
	Expected, Got []byte
	Message       string
	// InExpected and InGot are the first words that differ. Their lines count from the start of the answer.
	InExpected, InGot Spot
}

// Cases holds output, with LF line ends, against a built-in problem's answer, in
// which case i owns lines[i] lines. Each wrong case goes to report, whose
// argument is valid until it returns. When final is set, anything after the last
// case makes that case wrong.
func Cases(answer []byte, lines []int, output io.Reader, final bool, report func(*Mismatch)) error {
	got := lineReader{source: bufio.NewReaderSize(output, BufferSize)}
	var wrong Mismatch
	wantLine := 0
	for index, count := range lines {
		wrong = Mismatch{Index: index, Expected: answer, Got: wrong.Got[:0]}
		for row := range count {
			wantAt, gotAt := len(wrong.Expected)-len(answer), len(wrong.Got)
			var want []byte
			want, answer, _ = bytes.Cut(answer, []byte{'\n'})
			wantLine++
			line, present := got.next()
			if present {
				wrong.Got = append(append(wrong.Got, line...), '\n')
			}
			if wrong.Message == "" && !bytes.Equal(line, bytes.TrimRight(want, blanks)) {
				wrong.Message = difference(row, count, present)
				wrong.InExpected, wrong.InGot = differingWords(bytes.TrimRight(want, blanks), line)
				wrong.InExpected.At, wrong.InExpected.Line = wrong.InExpected.At+int64(wantAt), wantLine
				wrong.InGot.At, wrong.InGot.Line = wrong.InGot.At+int64(gotAt), wantLine
			}
		}
		if final && index == len(lines)-1 {
			if surplus := got.nextNotEmpty(); surplus != nil && wrong.Message == "" {
				wrong.Got = withEmptyLines(wrong.Got, got.line-wantLine-1)
				wrong.InExpected = Spot{At: int64(len(wrong.Expected) - len(answer)), Line: wantLine + 1}
				wrong.InGot = Spot{int64(len(wrong.Got)), len(surplus), got.line}
				wrong.Got = append(append(wrong.Got, surplus...), '\n')
				wrong.Message = "the output goes on after the last case"
			}
		}
		if got.err != nil {
			return got.err
		}
		if wrong.Message != "" {
			wrong.Expected = wrong.Expected[:len(wrong.Expected)-len(answer)]
			report(&wrong)
		}
	}
	return nil
}

// withEmptyLines keeps the lines of an example in step with those of the output, or else begins it anew.
func withEmptyLines(lines []byte, count int) []byte {
	const maxShown = 10
	if count > maxShown {
		return append(lines[:0], "…\n"...)
	}
	return append(lines, bytes.Repeat([]byte{'\n'}, count)...)
}

func difference(row, rows int, present bool) string {
	switch {
	case !present && row == 0:
		return "the output ends before this case"
	case !present:
		return "the output ends within this case"
	case rows == 1:
		return "the line differs"
	}
	return fmt.Sprintf("line %d of the case differs", row+1)
}

// lineReader gives lines without their trailing blanks, in bounded memory.
type lineReader struct {
	source *bufio.Reader
	long   []byte
	// line counts the lines that were given.
	line int
	err  error
}

// next cuts a very long line short; no built-in answer has one, so it still differs.
func (r *lineReader) next() (line []byte, present bool) {
	line, err := r.source.ReadSlice('\n')
	present = len(line) > 0
	if present {
		r.line++
	}
	if errors.Is(err, bufio.ErrBufferFull) {
		r.long = append(r.long[:0], line[:text.ExcerptSize]...)
		rest, cut := line[text.ExcerptSize:], false
		for {
			cut = cut || len(bytes.TrimRight(rest, blanks+"\n")) > 0
			if !errors.Is(err, bufio.ErrBufferFull) {
				break
			}
			rest, err = r.source.ReadSlice('\n')
		}
		line = r.long
		if cut {
			line = append(line, "…"...)
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = err
	}
	end := len(line)
	for end > 0 && (line[end-1] == '\n' || line[end-1] == ' ' || line[end-1] == '\t') {
		end--
	}
	return line[:end], present
}

func (r *lineReader) nextNotEmpty() []byte {
	for r.err == nil {
		line, present := r.next()
		if !present {
			break
		}
		if len(line) > 0 {
			return line
		}
	}
	return nil
}
