package intake

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"gradestream/internal/text"
)

const maxJSONLine = 16 << 20

// programLine is one line of JSON Lines. Other keys are the user's own.
type programLine struct {
	ID       json.RawMessage `json:"id"`
	Language string          `json:"language"`
	Source   *string         `json:"source"`
	Problem  string          `json:"problem"`
}

// readJSONLines keeps each line's source in the spool, so that memory stays bounded.
func readJSONLines(file File, env Env) (handIns []HandIn, err error) {
	err = file.Read(func(r io.Reader) error {
		decoder := &lineDecoder{Env: env, origin: file.Origin}
		lines := bufio.NewScanner(decoder.open(r))
		lines.Buffer(nil, maxJSONLine)
		firstUse := map[[2]string]int{}
		number := 1
		for ; lines.Scan(); number++ {
			if len(bytes.TrimSpace(lines.Bytes())) == 0 {
				continue
			}
			handIn, source, err := decoder.parse(lines.Bytes(), number)
			if err != nil {
				return fmt.Errorf("line %d: %w", number, err)
			}
			key := [2]string{handIn.Name, handIn.Problem}
			if first := firstUse[key]; first > 0 {
				return fmt.Errorf("line %d: the id %q is taken by line %d", number, handIn.Name, first)
			}
			firstUse[key] = number
			ref, err := env.Spool.Add([]byte(source))
			if err != nil {
				return err
			}
			handIn.Line = fmt.Sprintf("%s: line %d", file.Origin, number)
			handIn.Files = []File{{Path: "main", Origin: handIn.Line, Open: func() (io.ReadCloser, error) { return io.NopCloser(env.Spool.Section(ref)), nil }}}
			handIns = append(handIns, handIn)
		}
		if errors.Is(lines.Err(), bufio.ErrTooLong) {
			return fmt.Errorf("line %d: longer than the limit of %d MiB", number, maxJSONLine>>20)
		}
		return lines.Err()
	})
	return handIns, err
}

// lineDecoder reads JSON Lines that may not be UTF-8, and warns of its first guess.
type lineDecoder struct {
	Env
	origin string
	warned bool
}

func (d *lineDecoder) warnOfGuess(number int, encoding text.Encoding) {
	if !d.warned && encoding.String() != d.Encoding.String() {
		d.warned = true
		d.Warn(fmt.Sprintf("%s: line %d is not %s, and was read as %s; if that is wrong, --encoding names the file's encoding",
			d.origin, number, d.Expected(), encoding))
	}
}

func (d *lineDecoder) open(r io.Reader) io.Reader {
	source := bufio.NewReaderSize(r, text.SampleSize)
	head, err := source.Peek(text.SampleSize)
	if err != nil {
		// Peek has used up the end of a short file, or its error.
		source = bufio.NewReader(io.MultiReader(bytes.NewReader(head), failingReader{err}))
	}
	if wide := text.UnmarkedUTF16(head); wide.IsKnown() {
		d.warnOfGuess(1, wide)
		return text.Clean(wide.Reader(source))
	}
	return text.Clean(source)
}

type failingReader struct{ err error }

func (f failingReader) Read([]byte) (int, error) { return 0, f.err }

// parse decodes a line first, since package json would silently replace its bytes.
func (d *lineDecoder) parse(line []byte, number int) (handIn HandIn, source string, err error) {
	if utf8.Valid(line) {
		return parseProgramLine(line)
	}
	first, _ := d.Encoding.OrGuess(line)
	candidates := append([]text.Encoding{first}, text.Guesses(line)...)
	// A second byte that looks like a backslash is no JSON in the wrong encoding.
	encoding := candidates[max(slices.IndexFunc(candidates, func(e text.Encoding) bool { return json.Valid(e.Decode(line)) }), 0)]
	d.warnOfGuess(number, encoding)
	handIn, source, err = parseProgramLine(encoding.Decode(line))
	// The source goes on in its own bytes, to be read like any file once its problem's encoding is known.
	if saved, lacking := encoding.Encode([]byte(source)); lacking == nil && !utf8.Valid(saved) {
		source = string(saved)
	}
	return handIn, source, err
}

func parseProgramLine(line []byte) (handIn HandIn, source string, err error) {
	var parsed programLine
	err = json.Unmarshal(bytes.TrimPrefix(line, []byte("\ufeff")), &parsed)
	switch wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); {
	case ok && wrong.Field != "":
		return handIn, "", fmt.Errorf("expected text for %q, found a JSON %s", wrong.Field, wrong.Value)
	case ok:
		return handIn, "", fmt.Errorf("expected one JSON object on each line, found a JSON %s", wrong.Value)
	case bytes.HasPrefix(bytes.TrimSpace(line), []byte("[")):
		return handIn, "", errors.New("expected one JSON object on each line, found a JSON array")
	case err != nil:
		return handIn, "", fmt.Errorf("expected one JSON object on each line: %w", err)
	}
	var id string
	if number := json.Number(""); json.Unmarshal(parsed.ID, &id) != nil && json.Unmarshal(parsed.ID, &number) == nil {
		id = number.String()
	}
	switch {
	case id == "":
		err = errors.New(`expected an "id", as text or a number`)
	case parsed.Source == nil:
		err = errors.New(`expected a "source"`)
	default:
		handIn, source = HandIn{Name: cleanName(id), Language: parsed.Language, Problem: parsed.Problem}, *parsed.Source
	}
	return handIn, source, err
}
