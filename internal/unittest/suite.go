// Package unittest knows the frameworks for unit tests. It finds the test functions in a teacher's
// files by reading them, has the harnesses that run one function, and reads their reports. It runs nothing.
package unittest

import (
	"embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"gradestream/internal/language"
)

// The frameworks, as manifests and language definitions name them.
const (
	Unittest = "unittest"
	Pytest   = "pytest"
	JUnit4   = "junit4"
	JUnit5   = "junit5"
	GoTest   = "go-test"
)

//go:embed harness
var harnesses embed.FS

// Test is one test function, with all its parameters.
type Test struct {
	Framework, File string
	// Name is what the harness calls it. Title is its name within its file, for people.
	Name, Title string
	// Args make the harness run it.
	Args []string
	// Points is the weight that its file gives it, or 0.
	Points float64
}

// Suite is what some files of unit tests hold.
type Suite struct {
	Language string
	Tests    []Test
	// Needs are the paths of other files of the teacher's that the tests build on.
	Needs    []string
	Harness  []language.File
	Warnings []Remark
}

// Remark is something to say of a file. Line is 0 for the whole file.
type Remark struct {
	File string
	Line int
	Text string
}

func (r *Remark) Error() string { return r.At(r.File) }

// At words the remark, with another name for its file.
func (r *Remark) At(origin string) string {
	if r.Line == 0 {
		return origin + ": " + r.Text
	}
	return fmt.Sprintf("%s: line %d: %s", origin, r.Line, r.Text)
}

// LanguageOf gives the language of a file whose name says that it holds unit tests, or "".
func LanguageOf(name string) string {
	switch base := path.Base(name); {
	case strings.HasPrefix(base, "test_") && strings.HasSuffix(base, ".py"):
		return "python"
	case strings.HasSuffix(base, "Test.java"):
		return "java"
	case strings.HasSuffix(base, "_test.go"):
		return "go"
	}
	return ""
}

// Find lists the tests in files, of which the first must have a test file's name. others are the rest
// of the teacher's sources, in which base classes are looked for. An error is a *Remark.
func Find(files, others []language.File) (*Suite, error) {
	s := &Suite{Language: LanguageOf(files[0].Path)}
	for _, file := range files {
		if path.Ext(file.Path) != path.Ext(files[0].Path) {
			return nil, &Remark{File: file.Path, Text: "it is in another language than " + files[0].Path + "; make each an exercise of its own"}
		}
	}
	var err error
	switch s.Language {
	case "python":
		s.findPython(files, others)
	case "java":
		s.findJava(files, others)
	default:
		err = s.findGo(files)
	}
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		hasTests := slices.ContainsFunc(s.Tests, func(test Test) bool { return test.File == file.Path })
		isBase := len(s.Tests) > 0 && slices.Contains(s.Needs, file.Path)
		if !hasTests && !isBase {
			return nil, s.noTestIn(file.Path)
		}
	}
	return s, nil
}

func (s *Suite) noTestIn(file string) *Remark {
	refusal := &Remark{File: file, Text: "its name says that it holds unit tests, but none that can be run was found"}
	for _, warning := range s.Warnings {
		if warning.File == file {
			refusal.Text += "; " + warning.Text
			break
		}
	}
	return refusal
}

func (s *Suite) warnf(file string, line int, format string, args ...any) {
	warning := Remark{file, line, fmt.Sprintf(format, args...)}
	if !slices.Contains(s.Warnings, warning) {
		s.Warnings = append(s.Warnings, warning)
	}
}

func (s *Suite) need(file string) {
	if !slices.Contains(s.Needs, file) {
		s.Needs = append(s.Needs, file)
	}
}

func (s *Suite) uses(framework string) bool {
	return slices.ContainsFunc(s.Tests, func(test Test) bool { return test.Framework == framework })
}

func (s *Suite) addHarness(name string) {
	s.Harness = append(s.Harness, language.File{Path: name, Content: harness(name)})
}

func harness(name string) []byte {
	content, err := harnesses.ReadFile("harness/" + name)
	if err != nil {
		panic(err) // The names are constants.
	}
	return content
}
