// Package folder reads a bare folder or zip of tests as a problem.
package folder

import (
	"fmt"
	"path"
	"slices"
	"time"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/problem"
	"gradestream/internal/problem/contents"
)

// defaultTimeLimit stands in where there is no solution to infer one from.
const defaultTimeLimit = 2 * time.Second

// Format is a folder of tests.
type Format struct{ problem.Env }

// Detect takes any folder, so this format is asked last.
func (Format) Detect(*intake.Tree) bool { return true }

// Load gives the tests the default validator and the default limits.
func (f Format) Load(tree *intake.Tree) (*problem.Problem, error) {
	c, err := contents.Open(f.Env, tree)
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(tree.Files, isPackageSettings); at >= 0 {
		return nil, fmt.Errorf(`%s: expected one package, found a folder of them (%s); name one, or give each submission a "problem" in JSON Lines`,
			tree.Origin, tree.Files[at].Path)
	}
	loaded := &problem.Problem{Problem: grading.Problem{
		Name: tree.Name, Forgiving: true, ExactNumbers: true, TimeOrigin: "by default; --time-limit sets another",
		Limits: grading.Limits{
			Time: defaultTimeLimit, Memory: problem.DefaultMemoryLimit, Output: problem.DefaultOutputLimit,
			Source: problem.DefaultSourceLimit, CompileTime: problem.DefaultCompileTime, CompileMemory: problem.DefaultMemoryLimit,
		},
	}}
	if err := c.ReadTimeLimit(loaded); err != nil {
		return nil, err
	}
	loaded.Datasets, err = c.ReadTests(c.Under(""), &loaded.Problem)
	return loaded, err
}

func isPackageSettings(file intake.File) bool { return path.Base(file.Path) == contents.SettingsFile }

// LoadTests also takes a package's data folder, of which sample and secret count.
func (f Format) LoadTests(tree *intake.Tree, into *grading.Problem) ([]grading.Dataset, error) {
	c, err := contents.Open(f.Env, tree)
	if err != nil {
		return nil, err
	}
	return c.ReadTests(c.DropOtherGroups(c.Under("")), into)
}
