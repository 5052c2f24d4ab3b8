package check

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"gradestream/internal/grading"
	"gradestream/internal/text"
)

// tokenRules is a comparison with its tolerances as numbers.
type tokenRules struct {
	grading.Comparison
	absolute, relative float64
	exactNumbers       bool
	// byLine makes white space count, but for that at the ends of lines and of the text.
	byLine bool
}

func newTokenRules(comparison grading.Comparison, exactNumbers bool) *tokenRules {
	rules := &tokenRules{Comparison: comparison, exactNumbers: exactNumbers}
	rules.absolute, rules.relative = comparison.Tolerances()
	return rules
}

// Difference is the first place where output fails its answer.
type Difference struct {
	Message string
	// AnswerAt and OutputAt are the offsets of the tokens that differ.
	AnswerAt, OutputAt int64
	// Surplus is set if the output has all of the answer, and then more.
	Surplus bool
}

// Tokens is the default validator. It returns nil for output that it accepts.
// Without exactNumbers it rounds numbers as the package format does.
func Tokens(answer, output io.Reader, comparison grading.Comparison, exactNumbers bool) (*Difference, error) {
	return newTokenRules(comparison, exactNumbers).firstDifference(answer, output)
}

func (r *tokenRules) firstDifference(answer, output io.Reader) (*Difference, error) {
	want, got := newTokenizer(answer), newTokenizer(output)
	for {
		want.next()
		got.next()
		if err := errors.Join(want.err, got.err); err != nil {
			return nil, err
		}
		if cause := r.compare(want, got); cause != "" {
			message := fmt.Sprintf("line %d: %s", got.line, cause)
			if len(got.token) == 0 && len(want.token) > 0 {
				message = cause
			}
			return &Difference{Message: message, AnswerAt: want.at, OutputAt: got.at, Surplus: len(want.token) == 0}, nil
		}
		if len(want.token) == 0 {
			return nil, nil
		}
	}
}

func (r *tokenRules) compare(want, got *tokenizer) (cause string) {
	if r.byLine && len(want.token) > 0 && len(got.token) > 0 {
		if cause := layoutDifference(want, got); cause != "" {
			return cause
		}
	}
	switch {
	case len(got.token) == 0 && len(want.token) > 0:
		return "the output ends where " + quote(want.token, 0) + " is expected"
	case len(want.token) == 0 && len(got.token) > 0:
		return "the output goes on with " + quote(got.token, 0) + " after the answer's end"
	case r.SpaceSensitive && !bytes.Equal(want.space, got.space):
		return fmt.Sprintf("expected the white space %.20q, got %.20q", want.space, got.space)
	case bytes.Equal(want.token, got.token):
		return ""
	}
	if r.HasTolerance() {
		if right, isNumber := text.ParseDecimal(want.token); isNumber {
			return r.compareNumbers(right, want.token, got.token)
		}
	}
	same := 0
	for same < min(len(want.token), len(got.token)) && r.fold(want.token[same]) == r.fold(got.token[same]) {
		same++
	}
	if same == len(want.token) && same == len(got.token) {
		return ""
	}
	return "expected " + quote(want.token, same) + ", got " + quote(got.token, same)
}

func (r *tokenRules) fold(b byte) byte {
	if !r.CaseSensitive && 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}

// quote shows a token around the offset at which it differs.
func quote(token []byte, differsAt int) string {
	const shown = 40
	if differsAt < shown {
		return `"` + text.Excerpt(token, shown) + `"`
	}
	return `"…` + text.Excerpt(token[differsAt-shown/2:], shown) + `"`
}

// tokenizer reads a token at a time, with the white space before it. At the end the token is empty.
type tokenizer struct {
	source       *bufio.Reader
	space, token []byte
	// at is the token's offset, and line its line.
	at   int64
	line int
	err  error
}

func newTokenizer(r io.Reader) *tokenizer {
	return &tokenizer{source: bufio.NewReader(r), line: 1}
}

func (t *tokenizer) next() {
	t.at += int64(len(t.token))
	t.space = t.run(t.space[:0], true)
	t.at += int64(len(t.space))
	t.line += bytes.Count(t.space, []byte{'\n'})
	t.token = t.run(t.token[:0], false)
}

// run appends the next bytes for as long as they are, or are not, white space.
func (t *tokenizer) run(dst []byte, spaces bool) []byte {
	for {
		data, err := t.source.Peek(max(t.source.Buffered(), 1))
		end := 0
		for end < len(data) && isSpace(data[end]) == spaces {
			end++
		}
		dst = append(dst, data[:end]...)
		_, _ = t.source.Discard(end) // They are buffered.
		if err != nil && !errors.Is(err, io.EOF) {
			t.err = err
		}
		if end < len(data) || err != nil {
			return dst
		}
	}
}
