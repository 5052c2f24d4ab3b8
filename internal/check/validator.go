package check

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"gradestream/internal/text"
)

// Flags are the options of the problem package format's default validator.
type Flags struct {
	CaseSensitive, SpaceSensitive bool
	// A negative tolerance is none.
	Absolute, Relative float64
}

// ParseFlags reads the default validator's arguments. Of two tolerances of a kind, the later holds.
func ParseFlags(args []string) (Flags, error) {
	flags := Flags{Absolute: -1, Relative: -1}
	for i := 0; i < len(args); i++ {
		switch name := args[i]; name {
		case "case_sensitive":
			flags.CaseSensitive = true
		case "space_change_sensitive":
			flags.SpaceSensitive = true
		case "float_tolerance", "float_absolute_tolerance", "float_relative_tolerance":
			i++
			if i == len(args) {
				return flags, fmt.Errorf("expected a number after %s, found nothing", name)
			}
			tolerance, ok := parseFloat([]byte(args[i]))
			if !ok || tolerance < 0 {
				return flags, fmt.Errorf("expected a number of 0 or more after %s, found %q", name, args[i])
			}
			if !strings.Contains(name, "relative") {
				flags.Absolute = tolerance
			}
			if !strings.Contains(name, "absolute") {
				flags.Relative = tolerance
			}
		default:
			return flags, fmt.Errorf("%q is not a flag of the default validator", name)
		}
	}
	return flags, nil
}

// Difference is the first place where output fails its answer.
type Difference struct {
	Message string
	// AnswerAt and OutputAt are the offsets of the tokens that differ.
	AnswerAt, OutputAt int64
}

// Tokens is the default validator. It returns nil for output that it accepts.
func Tokens(answer, output io.Reader, flags Flags) (*Difference, error) {
	want, got := newTokenizer(answer), newTokenizer(output)
	for {
		want.next()
		got.next()
		if err := errors.Join(want.err, got.err); err != nil {
			return nil, err
		}
		if cause := flags.compare(want, got); cause != "" {
			message := fmt.Sprintf("line %d: %s", got.line, cause)
			if len(got.token) == 0 && len(want.token) > 0 {
				message = cause
			}
			return &Difference{Message: message, AnswerAt: want.at, OutputAt: got.at}, nil
		}
		if len(want.token) == 0 {
			return nil, nil
		}
	}
}

func (f Flags) compare(want, got *tokenizer) (cause string) {
	switch {
	case len(got.token) == 0 && len(want.token) > 0:
		return "the output ends where " + quote(want.token, 0) + " is expected"
	case len(want.token) == 0 && len(got.token) > 0:
		return "the output goes on with " + quote(got.token, 0) + " after the answer's end"
	case f.SpaceSensitive && !bytes.Equal(want.space, got.space):
		return fmt.Sprintf("expected the white space %.20q, got %.20q", want.space, got.space)
	case bytes.Equal(want.token, got.token):
		return ""
	}
	if f.Absolute >= 0 || f.Relative >= 0 {
		if right, isNumber := parseFloat(want.token); isNumber {
			given, isNumber := parseFloat(got.token)
			off := math.Abs(given - right)
			if isNumber && (off <= f.Absolute || f.Relative >= 0 && off <= f.Relative*math.Abs(right)) {
				return ""
			}
			return fmt.Sprintf("expected %s within the tolerance, got %s", quote(want.token, 0), quote(got.token, 0))
		}
	}
	same := 0
	for same < min(len(want.token), len(got.token)) && f.fold(want.token[same]) == f.fold(got.token[same]) {
		same++
	}
	if same == len(want.token) && same == len(got.token) {
		return ""
	}
	return "expected " + quote(want.token, same) + ", got " + quote(got.token, same)
}

func (f Flags) fold(b byte) byte {
	if !f.CaseSensitive && 'A' <= b && b <= 'Z' {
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

// decimal is the format's grammar of numbers, which has no hex, inf or nan.
var decimal = regexp.MustCompile(`^[+-]?(\d*\.\d+|\d+\.?)([eE][+-]?\d+)?$`)

func parseFloat(token []byte) (float64, bool) {
	value, err := strconv.ParseFloat(string(token), 64)
	// Only a letter or an underscore can take a parsed number outside the grammar.
	suspect := bytes.ContainsFunc(token, func(r rune) bool { return r > '9' })
	return value, err == nil && (!suspect || decimal.Match(token))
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
