package folder

import (
	"path"
	"slices"
	"strings"

	"gradestream/internal/intake"
	"gradestream/internal/problem"
)

// scriptName is the command of a test that has a folder to itself, as in Gradescope's samples.
const scriptName = "run.sh"

// testSettings are the keys of such a folder's settings.yml.
var testSettings = []key[testFiles]{
	{"weight", func(test *testFiles, v value) (err error) {
		test.points, err = v.points()
		test.hasWeight = true
		return err
	}},
	{"timeout", func(test *testFiles, v value) (err error) {
		if strings.Trim(v.node.Value, "0123456789.") == "" {
			v.node.Value += "s"
		}
		test.time, err = parsed(v, problem.ParseTimeLimit)
		return err
	}},
	// These decide no verdict.
	{"msg", func(*testFiles, value) error { return nil }},
	{"visibility", func(*testFiles, value) error { return nil }},
}

// readTestFolders adds what lies beside the input and answer of tests that have a folder each. It gives the files that it has no use for.
func (r *reader) readTestFolders(tests []*testFiles, files []intake.File) (unused []intake.File, err error) {
	byFolder, isPart := map[string]*testFiles{}, map[string]bool{}
	for _, test := range tests {
		for _, p := range test.parts {
			isPart[p.Path] = true
			if path.Dir(p.Path) == test.name {
				byFolder[test.name] = test
			}
		}
	}
	r.testFolders = byFolder
	for _, file := range files {
		test, name := byFolder[path.Dir(file.Path)], strings.ToLower(path.Base(file.Path))
		switch {
		case isPart[file.Path]:
		case test == nil:
			if len(byFolder) > 0 && file.Path == scriptName {
				unused = append(unused, file)
			}
		case name == scriptName:
			test.parts = append(test.parts, part{File: file, role: roleRun, stem: intake.Stem(file.Path)})
		case name == "settings.yml" || name == "settings.yaml":
			if err := r.readTestSettings(test, file); err != nil {
				return nil, err
			}
		default:
			unused = append(unused, file)
		}
	}
	if slices.ContainsFunc(tests, func(test *testFiles) bool { return test.hasWeight }) && len(r.settings.points) == 0 {
		for _, test := range byFolder {
			if !test.hasWeight {
				test.points = 1 // Gradescope's default.
			}
		}
	}
	return unused, nil
}

func (r *reader) readTestSettings(test *testFiles, file intake.File) error {
	document, err := readDocument(file, r.dir)
	if err != nil {
		return err
	}
	return readKeys(document, testSettings, test)
}

// warnOfUnused names the files beside tests that no command has turned out to name.
func (r *reader) warnOfUnused(files []intake.File) {
	var names []string
	for _, file := range files {
		if !r.taken[r.inTree(file.Path)] {
			names = append(names, file.Path)
		}
	}
	if len(names) > 0 {
		r.Warn(r.origin() + ": not used: " + someOf(names) + "; of a test's folder, only the input, the answer, run.sh and settings.yml count")
	}
}
