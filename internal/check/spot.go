package check

import (
	"bytes"
	"io"

	"gradestream/internal/grading"
)

// Spot is a stretch of an answer or output. Its zero value is no place at all.
type Spot struct {
	// At and Size count bytes. Size is 0 where something is missing.
	At   int64
	Size int
	// Line is the line on which it starts, from 1.
	Line int
}

// FirstInText finds the first tokens that are not the same or, failing that, the first bytes.
// It is for output that was rejected by rules that we do not know.
func FirstInText(answer, output *io.SectionReader) (*Difference, error) {
	whole := func(file *io.SectionReader) io.Reader { return io.NewSectionReader(file, 0, file.Size()) }
	difference, err := Tokens(whole(answer), whole(output), grading.Comparison{CaseSensitive: true}, false)
	if difference != nil || err != nil {
		return difference, err
	}
	return sameBytes(whole(answer), whole(output))
}

// tokenSpot is the token or, if a long one differs far in, the rest of it from there.
func (t *tokenizer) tokenSpot(differsAt int) Spot {
	if differsAt < quotedSize {
		differsAt = 0
	}
	return Spot{At: t.at + int64(differsAt), Size: len(t.token) - differsAt, Line: t.line}
}

// spaceSpot is the white space before the token, from an offset in it to the end of that line.
func (t *tokenizer) spaceSpot(from int) Spot {
	rest := t.space[from:]
	size := len(rest)
	if end := bytes.IndexByte(rest, '\n'); end >= 0 {
		// The line end belongs to it only if nothing else does.
		size = max(end, 1)
	}
	return Spot{At: t.at - int64(len(rest)), Size: size, Line: t.line - bytes.Count(rest, []byte{'\n'})}
}

// spotAfterLineEnds is what follows so many of the line ends before the token: more of them, or else the token.
func (t *tokenizer) spotAfterLineEnds(count int) Spot {
	if ends, _ := layoutOf(t.space); ends <= count {
		return t.tokenSpot(0)
	}
	from := 0
	for range count {
		from += bytes.IndexAny(t.space[from:], "\r\n") + 1
		if t.space[from-1] == '\r' && t.space[from] == '\n' {
			from++
		}
	}
	return t.spaceSpot(from)
}

func commonPrefix(a, b []byte) int {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	return same
}

// differingWords finds where two lines part. Each spot is the word there, or the blank in its place.
func differingWords(want, got []byte) (inWant, inGot Spot) {
	same := commonPrefix(want, got)
	inWord := func(line []byte) bool { return same < len(line) && !isSpace(line[same]) }
	start := same
	if inWord(want) || inWord(got) {
		start = bytes.LastIndexAny(want[:same], blanks) + 1
	}
	wordOf := func(line []byte) Spot {
		size := bytes.IndexAny(line[start:], blanks)
		if size < 0 {
			return Spot{At: int64(start), Size: len(line) - start}
		}
		return Spot{At: int64(start), Size: max(size, 1)}
	}
	return wordOf(want), wordOf(got)
}
