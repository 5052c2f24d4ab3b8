package intake

import (
	"bytes"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/language"
	"gradestream/internal/text"
)

// MaxSourceFiles bounds one program.
const MaxSourceFiles = 1000

// LanguageOf picks the language that takes most of a hand-in's source files, or nil if it has none.
// A file named main settles a tie. A language that yields is picked only where there is no other.
func LanguageOf(files []File, languages language.Set) *language.Definition {
	if lang := commonestLanguage(files, languages, false); lang != nil {
		return lang
	}
	return commonestLanguage(files, languages, true)
}

func commonestLanguage(files []File, languages language.Set, yielding bool) *language.Definition {
	var best *language.Definition
	bestScore := 0
	for _, candidate := range languages {
		if candidate.Yields() != yielding {
			continue
		}
		score, present := 0, false
		for _, file := range files {
			if file.Unusable != "" || !candidate.Compiles(file.Path) {
				continue
			}
			present = present || languages.OfFile(file.Path) == candidate
			score += 2
			if strings.EqualFold(Stem(path.Base(file.Path)), "main") {
				score++
			}
		}
		if present && score > bestScore {
			best, bestScore = candidate, score
		}
	}
	return best
}

// isDocument reports whether a file with an extension is a PDF or binary, such as a picture or a Word file.
func isDocument(file File) bool {
	if file.Ext() == "" {
		// It may be a pipe, which can be read only once.
		return false
	}
	var head []byte
	// An unreadable file is reported when it is read as source.
	_ = file.Read(func(r io.Reader) (err error) {
		head, err = io.ReadAll(io.LimitReader(text.Clean(r), 1024))
		return err
	})
	return bytes.HasPrefix(head, []byte("%PDF-")) || bytes.IndexByte(head, 0) >= 0 && !text.UnmarkedUTF16(head).IsKnown()
}

// ReadProgram keeps the files of a language in the spool, and lists them. It returns nil if there is no source.
func (d *Decoder) ReadProgram(files []File, lang *language.Definition, limit int64, spool *blob.Spool) (program *grading.Program, used []string, err error) {
	own := slices.DeleteFunc(slices.Clone(files), func(f File) bool { return f.Unusable != "" || !lang.Uses(f.Path) })
	names := make([]string, len(own))
	for i, file := range own {
		names[i] = file.Path
	}
	used = slices.Clone(names)
	if !slices.ContainsFunc(names, lang.Compiles) {
		// The language was named, so a lone file is its source whatever it is called.
		if len(files) != 1 || files[0].Unusable != "" || isDocument(files[0]) {
			return nil, nil, nil
		}
		own, used, names = files, []string{files[0].Path}, []string{Stem(files[0].Path) + lang.Extensions[0]}
	}
	program = &grading.Program{Language: lang.Name}
	refuse := func(format string, args ...any) (*grading.Program, []string, error) {
		return &grading.Program{Language: lang.Name, Refused: fmt.Sprintf(format, args...)}, used, nil
	}
	if len(own) > MaxSourceFiles {
		return refuse("the program has more files than the limit of %d", MaxSourceFiles)
	}
	room := limit
	for i, file := range own {
		source, err := d.ReadSource(file, room)
		if err != nil {
			return nil, nil, err
		}
		room -= int64(len(source))
		if room < 0 {
			return refuse("%s", SourceTooLarge(limit))
		}
		content, err := spool.Add(source)
		if err != nil {
			return nil, nil, err
		}
		program.Files = append(program.Files, grading.SourceFile{Path: names[i], Content: content, FirstHash: d.FirstHash(file.Path)})
	}
	return program, used, nil
}

// SourceTooLarge is why a program past the limit is not compiled.
func SourceTooLarge(limit int64) string {
	return "the source is larger than the limit of " + text.Size(limit)
}

// Head gives up to a number of bytes from a file's start. Of one that cannot be read it gives what it got.
func (f File) Head(size int64) (head []byte) {
	_ = f.Read(func(r io.Reader) (err error) {
		head, err = io.ReadAll(io.LimitReader(r, size))
		return err
	})
	return head
}

// IsPython2 reports whether a file's #! line asks for Python 2.
func (f File) IsPython2() bool { return language.IsPython2(f.Head(200)) }
