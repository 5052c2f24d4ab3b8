package folder

import (
	"path"
	"slices"
	"strings"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/language"
	"gradestream/internal/unittest"
)

// joinHelpers adds the helpers that Python's unit tests import to every hand-in, and warns of imported files that stay out.
func (r *reader) joinHelpers(testFiles []intake.File, datasets []grading.Dataset) error {
	if testFiles[0].Ext() != ".py" {
		return nil
	}
	var joined []string
	for _, file := range r.loaded.Assignment.With {
		joined = append(joined, file.Path)
	}
	modules := r.pythonModules()
	var tests, others []language.File
	for _, file := range testFiles {
		tests = append(tests, language.File{Path: file.Path, Content: file.Head(maxSearchedForImports)})
		delete(modules, file.Path)
	}
	for name, file := range modules {
		others = append(others, language.File{Path: name, Content: file.Head(maxSearchedForImports)})
	}
	slices.SortFunc(others, func(a, b language.File) int { return strings.Compare(a.Path, b.Path) })

	var helpers []intake.File
	for _, imported := range unittest.FindImported(tests, others, joined) {
		file := modules[imported.Path]
		switch {
		case !imported.IsHelper:
			r.warnOnce(file, "the tests import it, but hand-ins do not get it; list it under with if it is a helper, or name it as the solution")
			continue
		case !slices.Contains(joined, file.Path):
			r.warnOnce(file, "it is taken for a helper of the tests, and joins every hand-in; list it under with to say so, or remove it if students write it")
			helpers = append(helpers, file)
		}
		// The harness tells the teacher's imports from the student's by this.
		for _, dataset := range datasets {
			dataset.Test.Args = append(slices.Clip(dataset.Test.Args), file.Path)
		}
	}
	return r.join(helpers)
}

const maxSearchedForImports = 1 << 20

// pythonModules gives the Python files of the problem and, for an exercise, of the folder above. The solution is left out.
func (r *reader) pythonModules() map[string]intake.File {
	modules := map[string]intake.File{}
	add := func(file intake.File, inTree string) {
		if file.Ext() == ".py" && file.Unusable == "" && r.secret[inTree] == "" {
			modules[file.Path] = file
		}
	}
	for _, file := range r.Under("") {
		if path.Dir(file.Path) == "." {
			add(file, file.Path)
		}
	}
	for _, file := range r.files {
		add(file, r.inTree(file.Path))
	}
	return modules
}
