package folder

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/language"
	"gradestream/internal/problem/contents"
	"gradestream/internal/text"
)

// maxTeacherSource bounds one of the teacher's sources, which is decoded in memory.
const maxTeacherSource = 16 << 20

// secretsOf finds the files of a tree that give answers away.
func secretsOf(c *contents.Contents) map[string]string {
	secret := map[string]string{}
	for _, file := range c.Files {
		if path.Base(file.Path) == SettingsFile || slices.Contains(classroomFiles, file.Path) {
			secret[file.Path] = "the settings"
		}
	}
	for _, place := range classroomFiles {
		if _, found := c.File(place); found {
			return secret // Only its commands know what the other files are.
		}
	}
	for _, test := range pair(c.Under("")) {
		if test.isWhole() {
			for _, answer := range slices.Concat(test.all(roleAnswer), test.all(roleExit)) {
				secret[answer.Path] = "an answer"
			}
		}
	}
	return secret
}

// readSolution finds the program that gives missing answers. A flag goes before the settings.
func (r *reader) readSolution() error {
	r.loaded.Solution = r.Solution
	given := r.settings.solution
	if given == nil {
		return nil
	}
	name := path.Join(given.dir, given.text)
	solution := &intake.HandIn{Name: given.text, Files: r.Under(name)}
	for _, file := range solution.Files {
		r.hideSolution(path.Join(name, file.Path))
	}
	if file, found := r.File(name); found {
		r.hideSolution(name)
		file.Path = path.Base(name)
		solution.Files, solution.Direct = []intake.File{file}, true
	}
	switch {
	case r.Solution != nil:
		return nil
	case len(solution.Files) == 0:
		return given.errorf("solution: the folder has no %s", given.text)
	case r.settings.assignment.Build == "" && intake.LanguageOf(solution.Files, r.Languages) == nil:
		return given.errorf("solution: %s is in none of the languages %s", given.text, strings.Join(r.Languages.Names(), ", "))
	}
	r.loaded.Solution = solution
	return nil
}

func (r *reader) hideSolution(name string) { r.secret[name], r.taken[name] = "the solution", true }

// readWith stores the files that the settings join to every hand-in.
func (r *reader) readWith() error {
	var files []intake.File
	for _, pattern := range r.settings.with {
		found := false
		for _, file := range r.Files {
			inside, isInside := strings.CutPrefix(file.Path, pattern.dir+"/")
			isHidden := strings.Contains("/"+inside, "/.") && !strings.Contains("/"+pattern.text, "/.")
			if pattern.dir != "" && !isInside || isHidden || !text.MatchesPath(pattern.text, inside) {
				continue
			}
			if what := r.secret[file.Path]; what != "" {
				return pattern.errorf("with: %s would hand students %s, %s; name only the files that programs need", pattern.text, what, inside)
			}
			r.taken[file.Path], found = true, true
			file.Path = inside
			files = append(files, file)
		}
		if !found {
			return pattern.errorf("with: the folder has no %s", pattern.text)
		}
	}
	return r.join(files)
}

// join stores the teacher's files: sources as clean text, and the rest byte for byte.
func (r *reader) join(files []intake.File) error {
	files = withFirstMakefiles(files)
	slices.SortFunc(files, func(a, b intake.File) int { return cmp.Compare(a.Path, b.Path) })
	files = slices.CompactFunc(files, func(a, b intake.File) bool { return a.Path == b.Path })
	if len(files) > intake.MaxSourceFiles {
		return fmt.Errorf("%s: %d files would join each hand-in, and the limit is %d; name fewer under with in %s", r.origin(), len(files), intake.MaxSourceFiles, SettingsFile)
	}
	decoder := &intake.Decoder{Given: r.Encoding}
	var sources []string
	for _, file := range files {
		if r.isSource(file.Path) {
			source, err := decoder.ReadSource(file, maxTeacherSource)
			if err != nil {
				return err
			}
			if len(source) > maxTeacherSource {
				return fmt.Errorf("%s: larger than the limit of %s", file.Origin, text.Size(maxTeacherSource))
			}
			sources = append(sources, file.Path)
			file.Open = intake.InMemory(file.Path, source).Open
		}
		content, err := r.KeepRaw(file)
		if err != nil {
			return err
		}
		r.loaded.Assignment.With = append(r.loaded.Assignment.With, grading.SourceFile{Path: file.Path, Content: content})
	}
	for _, note := range decoder.Notes(sources) {
		r.Warn(r.origin() + ": " + note)
	}
	return nil
}

// withFirstMakefiles adds each makefile under the name that make tries first, so that no hand-in's goes before it.
func withFirstMakefiles(files []intake.File) []intake.File {
	for _, name := range []string{"makefile", "Makefile"} {
		for _, file := range files {
			first := path.Join(path.Dir(file.Path), "GNUmakefile")
			if path.Base(file.Path) == name && !slices.ContainsFunc(files, func(other intake.File) bool { return other.Path == first }) {
				file.Path = first
				files = append(files, file)
			}
		}
	}
	return files
}

func (r *reader) isSource(name string) bool {
	return slices.ContainsFunc(r.Languages, func(lang *language.Definition) bool { return lang.Uses(name) })
}

// namedFile is a file of the folder under the path by which a command names it.
type namedFile struct {
	intake.File
	inTree string
}

// named finds the files that a word of a command names: by a path, a folder or a pattern.
// The command may be written for the folder above, as in tests/1.in.
func (r *reader) named(word string) (found []namedFile) {
	word = path.Clean(word)
	if word == "." || !filepath.IsLocal(word) && !strings.Contains(word, `\`) {
		return nil
	}
	for _, prefix := range []string{"", r.dir, path.Join(r.Name, r.dir), "tests", "test"} {
		rest, hasPrefix := strings.CutPrefix(word, prefix+"/")
		if prefix != "" && !hasPrefix {
			continue
		}
		candidates := r.files
		if file, isFile := r.File(r.inTree(rest)); isFile {
			file.Path = rest
			candidates = []intake.File{file}
		}
		for _, file := range candidates {
			if !strings.HasPrefix(file.Path, rest) && !strings.ContainsAny(rest, `*?[\`) || !text.MatchesPath(rest, file.Path) {
				continue
			}
			inTree := r.inTree(file.Path)
			file.Path = path.Join(prefix, file.Path)
			found = append(found, namedFile{file, inTree})
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}

// takeNamed notes that the files which a command names are no tests.
func (r *reader) takeNamed(command string) {
	for _, word := range commandWords(command) {
		for _, file := range r.named(word) {
			r.taken[file.inTree] = r.taken[file.inTree] || r.secret[file.inTree] == ""
		}
	}
}

// withNamed adds to a test's files those of the folder that its words name.
func (r *reader) withNamed(files []intake.File, words []string) []intake.File {
	for _, word := range words {
		for _, file := range r.named(word) {
			isThere := slices.ContainsFunc(files, func(other intake.File) bool { return other.Path == file.Path }) ||
				slices.ContainsFunc(r.loaded.Assignment.With, func(other grading.SourceFile) bool { return other.Path == file.Path })
			switch what := r.secret[file.inTree]; {
			case isThere:
			case what != "":
				r.warnOnce(file.File, "a test names it, but programs are never given "+what)
			case isExecutable(file.File) && strings.HasPrefix(word, "./"):
				r.warnOnce(file.File, "it is a compiled program, so the tests start the hand-in's of that name; with would join this one")
			default:
				if r.isSource(file.Path) {
					r.warnOnce(file.File, "a test names it, so it takes the place of a hand-in's file of that path; if it is a solution, name it as that")
				}
				files, r.taken[file.inTree] = append(files, file.File), true
			}
		}
	}
	return files
}

func (r *reader) warnOnce(file intake.File, warning string) {
	if !r.warned[file.Origin] {
		r.warned[file.Origin] = true
		r.Warnf(file, "%s", warning)
	}
}

// isExecutable knows the starts of Linux's and macOS's compiled programs.
func isExecutable(file intake.File) bool {
	return slices.Contains([]string{"\x7fELF", "\xcf\xfa\xed\xfe"}, string(file.Head(4)))
}
