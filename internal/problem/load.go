// Package problem describes a built-in problem or a package as datasets, limits and
// a validator, matches submissions to it, and cuts the work into tasks.
package problem

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/language"
	"gradestream/internal/solver"
)

// Loader reads problems into a spool.
type Loader struct {
	Spool     *blob.Spool
	Languages language.Set
	// Data, if set, names the datasets or tests to use in place of the problem's own.
	Data      []string
	Overrides grading.Overrides
	// ForPrograms refuses datasets that only answer files could be graded on.
	ForPrograms bool
	// Warn is told where a package bends its format.
	Warn func(string)
}

// Loaded is a problem with what only planning needs. Its time limit is zero until it is inferred.
type Loaded struct {
	grading.Problem
	// Solutions holds a package's own submissions.
	Solutions []ReferenceSolution
	// Suite is set for a built-in problem on its own datasets.
	Suite  bool
	timing timing
}

// Load reads the problem that a command names: a built-in one, a package, or a folder of tests.
func (l *Loader) Load(name string) (loaded *Loaded, err error) {
	if builtIn, ok := solver.Find(name); ok {
		if _, err := os.Stat(filepath.Join(name, settingsFile)); err == nil {
			l.Warn(fmt.Sprintf("%s is taken as the built-in problem; for the package, write ./%s", name, name))
		}
		loaded, err = l.loadBuiltIn(builtIn)
	} else if _, statErr := os.Stat(name); statErr != nil {
		_, err = FindBuiltIn(name)
		err = fmt.Errorf("%w, and no folder or zip has that name", err)
	} else {
		loaded, err = l.loadPackage(name)
	}
	if err != nil {
		return nil, err
	}
	return loaded, l.override(&loaded.Problem)
}

func (l *Loader) override(problem *grading.Problem) error {
	if problem.BuiltIn && l.Overrides.ValidatorArgs != nil {
		return fmt.Errorf("%s has its own way of comparing; flags for that go with a package or a folder of tests", problem.Name)
	}
	problem.Override(l.Overrides)
	return nil
}

func (l *Loader) loadBuiltIn(builtIn solver.Problem) (*Loaded, error) {
	files, err := intake.Datasets(l.Data, true)
	if err != nil {
		return nil, err
	}
	problem, err := BuiltInForGrading(builtIn, files, l.ForPrograms, l.Spool)
	return &Loaded{Problem: problem, Suite: len(files) == 0}, err
}

// LoadFor reads the problems that hand-ins are for, and returns the index of each one's.
// Where they name their problem, name is a folder of packages.
func (l *Loader) LoadFor(name string, handIns []intake.HandIn) (problems []*Loaded, indexes []int, err error) {
	indexes = make([]int, len(handIns))
	if !slices.ContainsFunc(handIns, func(h intake.HandIn) bool { return h.Problem != "" }) {
		only, err := l.Load(name)
		return []*Loaded{only}, indexes, err
	}
	indexOf := map[string]int{}
	for i := range handIns {
		handIn := &handIns[i]
		path, err := findAmong(name, handIn.Problem)
		if err != nil && handIn.Line != "" {
			return nil, nil, fmt.Errorf("%s: %w", handIn.Line, err)
		} else if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", handIn.Name, err)
		}
		if _, known := indexOf[path]; !known {
			loaded, err := l.Load(path)
			if err != nil {
				return nil, nil, err
			}
			if slices.ContainsFunc(problems, func(other *Loaded) bool { return other.Name == loaded.Name }) {
				return nil, nil, fmt.Errorf("%s: another problem is named %s too", path, loaded.Name)
			}
			indexOf[path], problems = len(problems), append(problems, loaded)
		}
		indexes[i] = indexOf[path]
	}
	return problems, indexes, nil
}

// findAmong returns what to load for a hand-in's problem, given the command's.
func findAmong(argument, named string) (string, error) {
	builtIn, isBuiltIn := solver.Find(argument)
	namedBuiltIn, namesBuiltIn := solver.Find(named)
	if isBuiltIn || isPackage(argument) {
		absolute, _ := filepath.Abs(argument)
		if own := filepath.Base(absolute); named == "" || named == own || named+".zip" == own || isBuiltIn && builtIn == namedBuiltIn {
			return argument, nil
		}
		return "", fmt.Errorf("it is for the problem %q, not for %s; for several problems, name the folder that holds their packages", named, argument)
	}
	if named == "" {
		return "", errors.New(`expected a "problem", since other submissions name theirs`)
	}
	if filepath.IsLocal(named) && !strings.ContainsAny(named, `/\`) && named != "." {
		for _, path := range []string{named, named + ".zip"} {
			// The separator keeps it from being taken for a built-in problem.
			path = filepath.Clean(argument) + string(filepath.Separator) + path
			if _, err := os.Stat(path); err == nil {
				return path, nil
			}
		}
	}
	switch {
	case namesBuiltIn:
		return namedBuiltIn.Info().Name, nil
	case named == filepath.Base(argument):
		return argument, nil
	}
	return "", fmt.Errorf("%s holds no package named %q", argument, named)
}

func isPackage(name string) bool {
	if info, err := os.Stat(name); err == nil && !info.IsDir() {
		return true
	}
	_, err := os.Stat(filepath.Join(name, settingsFile))
	return err == nil
}
