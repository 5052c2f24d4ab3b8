package intake

import (
	"fmt"
	"io"
	"slices"

	"gradestream/internal/blob"
	"gradestream/internal/text"
)

// Expected names the encodings that need no guess.
func (e Env) Expected() string { return expected(e.Encoding) }

func expected(given text.Encoding) string {
	if !given.IsKnown() || given.String() == "utf-8" {
		return "UTF-8"
	}
	return "UTF-8 or " + given.String()
}

// Decoder reads the files of one hand-in as UTF-8, and remembers what it guessed.
type Decoder struct {
	// Given is the encoding that the user named. Likely is the first choice for a guess.
	Given, Likely text.Encoding

	guesses []guess
}

type guess struct {
	path     string
	encoding text.Encoding
	// firstHash is that of the text as the first release read it.
	firstHash string
}

// ReadSource reads a source file as clean text. It stops soon after the text has passed a limit.
func (d *Decoder) ReadSource(file File, limit int64) (source []byte, err error) {
	err = file.Read(func(r io.Reader) error {
		// Cleaning shrinks UTF-16 with CRLF to a quarter at best.
		saved, err := io.ReadAll(io.LimitReader(r, 4*limit+8))
		source = d.DecodeSource(file.Path, saved)
		return err
	})
	return source, err
}

// DecodeSource turns the source code at a path into clean text.
func (d *Decoder) DecodeSource(path string, saved []byte) []byte {
	source, guessed := text.DecodeSource(saved, d.Given, d.Likely)
	if guessed.IsKnown() {
		d.guesses = append(d.guesses, guess{path: path, encoding: guessed, firstHash: blob.Of(text.FirstReading(saved)).Hash})
	}
	return source
}

// DecodeAnswer turns an answer file that is legacy text or unmarked UTF-16 into UTF-8.
func (d *Decoder) DecodeAnswer(path string, saved []byte) []byte {
	encoding := text.UnmarkedUTF16(saved)
	if !encoding.IsKnown() {
		encoding, _ = d.Given.OrGuess(saved)
	}
	if encoding.String() != d.Given.String() {
		d.guesses = append(d.guesses, guess{path: path, encoding: encoding})
	}
	return encoding.Decode(saved)
}

// FirstHash is what grading.SourceFile.FirstHash holds for the file at a path.
func (d *Decoder) FirstHash(path string) string {
	for _, guessed := range d.guesses {
		if guessed.path == path {
			return guessed.firstHash
		}
	}
	return ""
}

// Notes has a sentence for each encoding that was guessed for the files that are used.
func (d *Decoder) Notes(used []string) (notes []string) {
	noted := map[string]bool{}
	for _, first := range d.guesses {
		if name := first.encoding.String(); slices.Contains(used, first.path) && !noted[name] {
			noted[name] = true
			notes = append(notes, fmt.Sprintf("%s is not %s, and was read as %s; if that is wrong, --encoding names its encoding.", first.path, expected(d.Given), name))
		}
	}
	return notes
}
