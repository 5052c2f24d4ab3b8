package language

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// File is a file of a program.
type File struct {
	// Path is relative, with forward slashes.
	Path    string
	Content []byte
}

// Layout is a program under names that its compiler accepts.
type Layout struct {
	Files []File
	// Sources are the paths to compile; Main is the one of them to start from.
	Sources []string
	Main    string
}

// maxNameSize leaves room below the usual limit of 255 bytes for what compilers append.
const maxNameSize = 200

var (
	// A suffix after an underscore, such as _test or _windows, means something to Go.
	plainName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9.-]*$`)
	mainGuard = regexp.MustCompile(`__name__\s*==\s*['"]__main__['"]|\bfn\s+main\s*\(`)
)

// LayOut names a program's files. They keep their names wherever the compiler allows.
func (d *Definition) LayOut(files []File) Layout {
	var layout Layout
	taken := map[string]bool{}
	mainRank := -1
	for i, file := range files {
		name := d.nameFor(file, i)
		for clashes(taken, name) {
			name = fmt.Sprintf("copy%d%s%s", i+1, d.copySeparator(), name)
		}
		taken[name] = true
		layout.Files = append(layout.Files, File{Path: name, Content: file.Content})
		if d.Compiles(name) {
			layout.Sources = append(layout.Sources, name)
			if rank := rankAsMain(file, files); rank > mainRank {
				layout.Main, mainRank = name, rank
			}
		}
	}
	return layout
}

// clashes also finds a name that is one file's folder and another file, which a zip can hold.
func clashes(taken map[string]bool, name string) bool {
	for other := range taken {
		if other == name || strings.HasPrefix(other, name+"/") || strings.HasPrefix(name, other+"/") {
			return true
		}
	}
	return false
}

// copySeparator moves a twin to a folder of its own where its name is fixed.
func (d *Definition) copySeparator() string {
	if d.FileNames == PublicClass {
		return "/"
	}
	return "-"
}

func (d *Definition) nameFor(file File, index int) string {
	extension := path.Ext(file.Path)
	if !slices.Contains(slices.Concat(d.Extensions, d.AlsoCompiles), extension) && d.Compiles(file.Path) {
		extension = strings.ToLower(extension)
	}
	stem := strings.TrimSuffix(file.Path, path.Ext(file.Path))
	numbered := fmt.Sprintf("source%d%s", index+1, extension)
	if d.FileNames != "" && d.Compiles(file.Path) {
		stem = path.Base(stem)
		if d.FileNames == PublicClass {
			if class := publicClass(d.codeOf(file.Content)); class != "" && len(class) <= maxNameSize {
				return class + extension
			}
		}
		if !plainName.MatchString(stem) {
			return numbered
		}
	}
	elements := strings.Split(stem+extension, "/")
	for i, element := range elements {
		if element == "" || element == "." || element == ".." || len(element) > maxNameSize || strings.ContainsRune(element, 0) {
			return numbered
		}
		// A compiler would take these for an option or a file of options.
		if element[0] == '-' || element[0] == '@' {
			elements[i] = "_" + element
		}
	}
	if name := strings.Join(elements, "/"); len(name) <= 4*maxNameSize {
		return name
	}
	return numbered
}

// rankAsMain prefers a file named main, then one that no other file mentions, then one that says it starts a program.
func rankAsMain(file File, files []File) (rank int) {
	if len(files) == 1 {
		return 0
	}
	stem := strings.TrimSuffix(path.Base(file.Path), path.Ext(file.Path))
	if lower := strings.ToLower(stem); lower == "main" || lower == "__main__" {
		rank += 4
	}
	imported := regexp.MustCompile(`(?m)^[^#/\n]*\b(?:import|from|mod|require)\b.*\b` + regexp.QuoteMeta(strings.ToValidUTF8(stem, "")) + `\b`)
	if stem != "__init__" && !slices.ContainsFunc(files, func(other File) bool { return other.Path != file.Path && imported.Match(other.Content) }) {
		rank += 2
	}
	if mainGuard.Match(file.Content) {
		rank++
	}
	return rank
}

// NoBreakSpace finds the first no-break space outside comments and strings, with its line counted from 1.
func (d *Definition) NoBreakSpace(files []File) (name string, line int) {
	for _, file := range files {
		code := d.codeOf(file.Content)
		if at := bytes.IndexAny(code, "\u00a0\u202f"); at >= 0 {
			return file.Path, bytes.Count(code[:at], []byte("\n")) + 1
		}
	}
	return "", 0
}

// codeOf returns source with its comments and strings blanked. Lines keep their numbers.
func (d *Definition) codeOf(source []byte) []byte {
	delimiters := [][2]string{{cmp.Or(d.LineComment, "//"), "\n"}, {`"""`, `"""`}, {"'''", "'''"}, {`"`, `"`}, {"'", "'"}, {"`", "`"}}
	if d.LineComment == "" {
		delimiters = append(delimiters, [2]string{"/*", "*/"})
	}
	code := slices.Clone(source)
	for at := 0; at < len(code); {
		kind := slices.IndexFunc(delimiters, func(pair [2]string) bool { return bytes.HasPrefix(source[at:], []byte(pair[0])) })
		if kind < 0 {
			_, size := utf8.DecodeRune(source[at:])
			at += size
			continue
		}
		for end := endOfQuoted(source, at, delimiters[kind]); at < end; at++ {
			if code[at] != '\n' {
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
