package runner

import (
	"path"
	"slices"
	"strings"

	"gradestream/internal/grading"
)

// testSetup is what a program's frameworks for unit tests add to its build.
type testSetup struct {
	jars []string
	// compile, if set, takes the place of the language's command.
	compile []string
}

// setupFor uses the host's jars unless the teacher gave JUnit's, since two versions of it do not mix.
func (lang *installation) setupFor(program *grading.Program) (setup testSetup, err error) {
	hasOwnJars := slices.ContainsFunc(program.Files, func(file grading.SourceFile) bool {
		return file.Teachers && path.Ext(file.Path) == ".jar" && strings.Contains(path.Base(file.Path), "junit")
	})
	for _, name := range program.Frameworks {
		framework := lang.UnitTests[name]
		if framework.Compile != nil {
			setup.compile = framework.Compile
		}
		if hasOwnJars {
			continue
		}
		if err := framework.CheckJars(name); err != nil {
			return setup, err
		}
		setup.jars = append(setup.jars, framework.Jars...)
	}
	return setup, nil
}
