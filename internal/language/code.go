package language

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// NoBreakSpace finds the first no-break space outside comments and strings, with its line counted from 1.
func (d *Definition) NoBreakSpace(files []File) (name string, line int) {
	for _, file := range files {
		if file.AsIs && !d.Uses(file.Path) {
			continue
		}
		code := d.Code(file.Content)
		if at := bytes.IndexAny(code, "\u00a0\u202f"); at >= 0 {
			return file.Path, bytes.Count(code[:at], []byte("\n")) + 1
		}
	}
	return "", 0
}

// Code returns source with its comments and strings blanked. Lines keep their numbers.
func (d *Definition) Code(source []byte) []byte { return d.blank(source, true) }

// WithoutComments is Code that keeps the strings.
func (d *Definition) WithoutComments(source []byte) []byte { return d.blank(source, false) }

func (d *Definition) blank(source []byte, stringsToo bool) []byte {
	delimiters := [][2]string{{cmp.Or(d.LineComment, "//"), "\n"}, {`"""`, `"""`}, {"'''", "'''"}, {`"`, `"`}, {"'", "'"}, {"`", "`"}}
	if d.LineComment == "" {
		delimiters = append(delimiters, [2]string{"/*", "*/"})
	}
	delimiters = append(delimiters, d.BlockComments...)
	code := slices.Clone(source)
	for at := 0; at < len(code); {
		kind := slices.IndexFunc(delimiters, func(pair [2]string) bool { return bytes.HasPrefix(source[at:], []byte(pair[0])) })
		if kind < 0 {
			_, size := utf8.DecodeRune(source[at:])
			at += size
			continue
		}
		isComment := !strings.ContainsAny(delimiters[kind][0], "\"'`")
		for end := endOfQuoted(source, at, delimiters[kind]); at < end; at++ {
			if code[at] != '\n' && (isComment || stringsToo) {
				code[at] = ' '
			}
		}
	}
	return code
}

func endOfQuoted(source []byte, start int, delimiters [2]string) int {
	opener, closer := delimiters[0], delimiters[1]
	escapes, oneLine := opener[0] == '"' || opener[0] == '\'', opener == `"` || opener == "'"
	for at := start + len(opener); at < len(source); at++ {
		switch {
		case escapes && source[at] == '\\':
			at++
		case bytes.HasPrefix(source[at:], []byte(closer)):
			return at + len(closer)
		case oneLine && source[at] == '\n':
			return at
		}
	}
	return len(source)
}
