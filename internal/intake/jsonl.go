package intake

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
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
		lines := bufio.NewScanner(text.Clean(r))
		lines.Buffer(nil, maxJSONLine)
		firstUse := map[[2]string]int{}
		number := 1
		for ; lines.Scan(); number++ {
			if len(bytes.TrimSpace(lines.Bytes())) == 0 {
				continue
			}
			handIn, source, err := parseProgramLine(lines.Bytes())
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

func parseProgramLine(line []byte) (handIn HandIn, source string, err error) {
	if !utf8.Valid(line) {
		// The decoder would silently replace the bytes.
		line = text.Source(line)
	}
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
