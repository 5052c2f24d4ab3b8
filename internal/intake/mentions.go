package intake

import (
	"bytes"
	"path"
	"slices"
)

// sourceTexts are the beginnings of a hand-in's sources, by path.
type sourceTexts map[string][]byte

func textsOf(files []File) sourceTexts {
	const enough = 256 << 10
	texts := sourceTexts{}
	for _, file := range files {
		if file.isSource() && len(texts) < MaxSourceFiles {
			texts[file.Path] = file.Head(enough)
		}
	}
	return texts
}

// name reports whether another source has a string, or a path in one, that begins with a text.
func (t sourceTexts) name(file File, text string) bool {
	for own, source := range t {
		if own != file.Path && slices.ContainsFunc([]string{`"`, `'`, `/`, `\`}, func(before string) bool {
			return bytes.Contains(source, []byte(before+text))
		}) {
			return true
		}
	}
	return false
}

// open reports whether another source has a file's name in a string.
func (t sourceTexts) open(file File) bool {
	base := path.Base(file.Path)
	return t.name(file, base+`"`) || t.name(file, base+`'`)
}
