package folder

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"go.yaml.in/yaml/v3"

	"gradestream/internal/grading"
	"gradestream/internal/language"
	"gradestream/internal/problem"
)

// SettingsFile holds the settings of a folder of tests.
const SettingsFile = "gradestream.yaml"

// settings is what a folder's gradestream.yaml says, over what it inherits.
type settings struct {
	languages language.Set
	// exist is set if there is such a file.
	exist      bool
	time       time.Duration
	memory     int64
	match      grading.Match
	tolerance  grading.Tolerance
	assignment grading.Assignment
	solution   *word
	with       []word

	// The rest is about one folder's own tests, and is not inherited.
	points    []share
	visible   []word
	exercises []word
	tests     []inlineTest
}

// share is points for the tests that a pattern matches.
type share struct {
	word
	points float64
}

// inlineTest is a test that the settings spell out.
type inlineTest struct {
	place
	draft
	hasExit bool
}

// settingKeys are in docs/gradestream.schema.json too.
var settingKeys = []key[settings]{
	{"time_limit", func(s *settings, v value) (err error) { s.time, err = parsed(v, problem.ParseTimeLimit); return err }},
	{"memory_limit", func(s *settings, v value) (err error) {
		s.memory, err = parsed(v, problem.ParseMemoryLimit)
		return err
	}},
	{"match", func(s *settings, v value) (err error) { s.match, err = parsed(v, grading.ParseMatch); return err }},
	{"float_tolerance", (*settings).readTolerance},
	{"solution", func(s *settings, v value) error {
		name, err := v.path()
		s.solution = &word{v.place, name}
		return err
	}},
	{"main", func(s *settings, v value) (err error) { s.assignment.Main, err = v.path(); return err }},
	{"with", func(s *settings, v value) error {
		patterns, err := v.words(value.path)
		// An empty list, unlike none, joins nothing to a Classroom assignment.
		s.with = append([]word{}, patterns...)
		return err
	}},
	{"flags", (*settings).readFlags},
	{"build", func(s *settings, v value) (err error) { s.assignment.Build, err = v.filled(); return err }},
	{"allow", (*settings).readAllow},
	{"input_file", func(s *settings, v value) (err error) { s.assignment.InputFile, err = v.path(); return err }},
	{"output_file", func(s *settings, v value) (err error) { s.assignment.OutputFile, err = v.path(); return err }},
	{"points", (*settings).readPoints},
	{"visible", func(s *settings, v value) error {
		patterns, err := v.words(value.filled)
		// An empty list, unlike none, hides the samples too.
		s.visible = append([]word{}, patterns...)
		return err
	}},
	{"exercises", func(s *settings, v value) error {
		names, err := v.words(value.path)
		// An empty list, unlike none, says that the sub-folders are groups.
		s.exercises = append([]word{}, names...)
		return err
	}},
	{"tests", (*settings).readTests},
}

var testKeys = []key[inlineTest]{
	{"name", func(t *inlineTest, v value) (err error) {
		t.name, err = v.filled()
		if err == nil && (strings.ContainsFunc(t.name, unicode.IsControl) || !fs.ValidPath(t.name)) {
			return v.expected("a name on one line, with no empty part between slashes")
		}
		return err
	}},
	{"run", func(t *inlineTest, v value) (err error) { t.Run, err = v.filled(); return err }},
	{"input", func(t *inlineTest, v value) error {
		text, err := v.text()
		t.input = inMemory(v.String(), text)
		return err
	}},
	{"output", func(t *inlineTest, v value) error {
		text, err := v.text()
		t.answer = inMemory(v.String(), text)
		return err
	}},
	{"exit", func(t *inlineTest, v value) (err error) {
		t.hasExit = true
		t.Exit, err = parsed(v, parseExit)
		return err
	}},
	{"points", func(t *inlineTest, v value) (err error) { t.Points, err = v.points(); return err }},
	{"match", func(t *inlineTest, v value) (err error) { t.Match, err = parsed(v, grading.ParseMatch); return err }},
}

// readSettings reads the folder's own file over the settings that the reader has.
func (r *reader) readSettings() error {
	s := &r.settings
	s.languages, s.points, s.visible, s.exercises, s.tests = r.Languages, nil, nil, nil, nil
	for _, file := range r.files {
		stem, rest, _ := strings.Cut(strings.ToLower(file.Path), ".")
		if file.Path != SettingsFile && stem == "gradestream" && slices.Contains([]string{"yaml", "yml", "yaml.txt"}, rest) {
			return fmt.Errorf("%s: settings are read from %s alone; rename it", file.Origin, SettingsFile)
		}
	}
	file, found := r.File(r.inTree(SettingsFile))
	if !found {
		return nil
	}
	s.exist = true
	document, err := readDocument(file, r.dir)
	if err != nil {
		return err
	}
	if err := readKeys(document, settingKeys, s); err != nil {
		return err
	}
	if name := s.assignment.InputFile; name != "" && name == s.assignment.OutputFile {
		return fmt.Errorf("%s: input_file and output_file are both %s; give them different names", file.Origin, name)
	}
	return nil
}

func (s *settings) readTolerance(v value) error {
	tolerance, ok := grading.ParseTolerance(v.node.Value)
	if !ok {
		return v.expected("a number of 0 or more, such as 1e-6")
	}
	s.tolerance = tolerance
	return nil
}

func (s *settings) readFlags(v value) error {
	fields, err := v.fields()
	if err != nil {
		return err
	}
	s.assignment.Flags = nil
	for _, field := range fields {
		lang, err := s.languages.Find(field.key)
		if err != nil {
			return field.errorf("flags: %w", err)
		}
		flags, err := flagsOf(field)
		if err != nil {
			return err
		}
		if s.assignment.Flags == nil {
			s.assignment.Flags = map[string][]string{}
		}
		s.assignment.Flags[lang.Name] = append(s.assignment.Flags[lang.Name], flags...)
	}
	return nil
}

// flagsOf takes a list, or words on one line.
func flagsOf(v value) (flags []string, err error) {
	if v.node.Kind != yaml.SequenceNode {
		return parsed(v, splitWords)
	}
	words, err := v.words(value.filled)
	for _, flag := range words {
		flags = append(flags, flag.text)
	}
	return flags, err
}

func (s *settings) readAllow(v value) error {
	s.assignment.AllowFiles, s.assignment.AllowProcesses = false, false
	for _, item := range v.items() {
		switch item.node.Value {
		case "files":
			s.assignment.AllowFiles = true
		case "processes":
			s.assignment.AllowProcesses = true
		default:
			return item.expected("files or processes")
		}
	}
	return nil
}

func (s *settings) readPoints(v value) error {
	fields, err := v.fields()
	if err != nil {
		return err
	}
	for _, field := range fields {
		points, err := field.points()
		if err != nil {
			return err
		}
		s.points = append(s.points, share{word{field.place, field.key}, points})
	}
	return nil
}

func (s *settings) readTests(v value) error {
	if v.node.Kind != yaml.SequenceNode {
		return v.expected("a list of tests")
	}
	lines := map[string]int{}
	for i, item := range v.items() {
		test := inlineTest{place: item.place, draft: draft{name: "test" + strconv.Itoa(i+1)}}
		if err := readKeys(item, testKeys, &test); err != nil {
			return err
		}
		if line, twice := lines[test.name]; twice {
			return item.errorf("the test on line %d is named %s too", line, test.name)
		}
		lines[test.name], s.tests = item.line, append(s.tests, test)
	}
	return nil
}

func (s *settings) applyTo(loaded *problem.Problem) {
	if s.time != 0 {
		loaded.Limits.Time, loaded.TimeOrigin = s.time, "from "+SettingsFile
	}
	loaded.Limits.Memory = cmp.Or(s.memory, loaded.Limits.Memory)
	loaded.ValidatorArgs = grading.Comparison{Tolerance: s.tolerance}.Args()
	loaded.Assignment = s.assignment
	loaded.Assignment.Flags = maps.Clone(s.assignment.Flags)
	loaded.Assignment.AllowFiles = s.assignment.AllowFiles || s.assignment.OutputFile != ""
}
