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
	// Answer and Output are what differs. A search that found nothing has neither.
	Answer, Output Spot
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
		if difference := r.compare(want, got); difference != nil {
			difference.Surplus = len(want.token) == 0
			return difference, nil
		}
		if len(want.token) == 0 {
			return nil, nil
		}
	}
}

// differenceAt words a difference with its line in the output.
func differenceAt(answer, output Spot, cause string) *Difference {
	return &Difference{Message: fmt.Sprintf("line %d: %s", output.Line, cause), Answer: answer, Output: output}
}

func (r *tokenRules) compare(want, got *tokenizer) *Difference {
	if r.byLine && len(want.token) > 0 && len(got.token) > 0 {
		if difference := layoutDifference(want, got); difference != nil {
			return difference
		}
	}
	switch {
	case len(got.token) == 0 && len(want.token) > 0:
		ends, _ := layoutOf(want.space)
		missing := got.spotAfterLineEnds(ends)
		missing.Size = 0
		return &Difference{Message: "the output ends where " + quote(want.token, 0) + " is expected", Answer: want.tokenSpot(0), Output: missing}
	case len(want.token) == 0 && len(got.token) > 0:
		return differenceAt(want.tokenSpot(0), got.tokenSpot(0), "the output goes on with "+quote(got.token, 0)+" after the answer's end")
	case r.SpaceSensitive && !bytes.Equal(want.space, got.space):
		same := commonPrefix(want.space, got.space)
		return differenceAt(want.spaceSpot(same), got.spaceSpot(same), fmt.Sprintf("expected the white space %.20q, got %.20q", want.space, got.space))
	case bytes.Equal(want.token, got.token):
		return nil
	}
	return r.compareTokens(want, got)
}

// compareTokens is for two tokens whose bytes differ.
func (r *tokenRules) compareTokens(want, got *tokenizer) *Difference {
	if r.HasTolerance() {
		if right, isNumber := text.ParseDecimal(want.token); isNumber {
			cause := r.compareNumbers(right, want.token, got.token)
			if cause == "" {
				return nil
			}
			return differenceAt(want.tokenSpot(0), got.tokenSpot(0), cause)
		}
	}
	same := 0
	for same < min(len(want.token), len(got.token)) && r.fold(want.token[same]) == r.fold(got.token[same]) {
		same++
	}
	if same == len(want.token) && same == len(got.token) {
		return nil
	}
	return differenceAt(want.tokenSpot(same), got.tokenSpot(same), "expected "+quote(want.token, same)+", got "+quote(got.token, same))
}

func (r *tokenRules) fold(b byte) byte {
	if !r.CaseSensitive && 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}

// quotedSize is how much of a token a message shows.
const quotedSize = 40

// quote shows a token around the offset at which it differs.
func quote(token []byte, differsAt int) string {
	if differsAt < quotedSize {
		return `"` + text.Excerpt(token, quotedSize) + `"`
	}
	return `"…` + text.Excerpt(token[differsAt-quotedSize/2:], quotedSize) + `"`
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
