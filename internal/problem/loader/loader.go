// Package loader finds the problems that a command names, and has the right format read each.
package loader

import (
	"fmt"
	"os"
	"slices"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/problem"
	"gradestream/internal/problem/builtin"
	"gradestream/internal/problem/folder"
	"gradestream/internal/problem/kattis"
	"gradestream/internal/problem/polygon"
	"gradestream/internal/solver"
)

// Loader reads problems into a spool.
type Loader struct {
	problem.Env
	// Data, if set, names the datasets or tests to use in place of the problem's own.
	Data      []string
	Overrides grading.Overrides
	// ForPrograms refuses datasets that only answer files could be graded on.
	ForPrograms bool
}

// Load reads the problem that a command names: a built-in one, a package, or a folder of tests.
func (l *Loader) Load(name string) (*problem.Problem, error) {
	loaded, err := l.loadAsSaved(name)
	if err != nil {
		return nil, err
	}
	for _, part := range flatten(loaded) {
		if err := l.decodeTests(&part.Problem); err != nil {
			return nil, err
		}
	}
	return loaded, nil
}

// loadAsSaved is Load that leaves tests in their own encoding.
func (l *Loader) loadAsSaved(name string) (loaded *problem.Problem, err error) {
	if builtIn, ok := solver.Find(name); ok {
		if hasPackageSettings(name) {
			l.Warn(fmt.Sprintf("%s is taken as the built-in problem; for the package, write ./%s", name, name))
		}
		loaded, err = l.loadBuiltIn(builtIn)
	} else if _, statErr := os.Stat(name); statErr != nil {
		_, err = builtin.Find(name)
		err = fmt.Errorf("%w, and no folder or zip has that name", err)
	} else {
		loaded, err = l.loadTree(name)
	}
	if err != nil {
		return nil, err
	}
	for _, part := range flatten(loaded) {
		if err := l.override(part); err != nil {
			return nil, err
		}
	}
	return loaded, nil
}

func (l *Loader) override(loaded *problem.Problem) error {
	if loaded.BuiltIn && l.Overrides.Comparison != (grading.Comparison{}) {
		return fmt.Errorf("%s has its own way of comparing; flags for that go with a package or a folder of tests", loaded.Name)
	}
	if loaded.UsesTestlib() && l.Overrides.Comparison != (grading.Comparison{}) {
		return fmt.Errorf("%s has a testlib checker, which takes no flags for comparing", loaded.Name)
	}
	loaded.Override(l.Overrides)
	loaded.Override(grading.Overrides{Encoding: l.Encoding.String()})
	return checkMatch(&loaded.Problem)
}

// open lists a folder or zip, and finds its format.
func (l *Loader) open(name string) (*intake.Tree, problem.Format, error) {
	env := l.Env
	env.HasTolerance = env.HasTolerance || l.Overrides.Comparison.HasTolerance()
	if info, err := os.Stat(name); err == nil && !info.IsDir() && !intake.IsArchive(name) {
		tree, err := folder.OpenFile(name, l.Env.Env)
		return tree, folder.Format{Env: env}, err
	}
	tree, err := intake.OpenTree(name, l.Env.Env)
	if err != nil {
		return nil, nil, err
	}
	// The last takes any folder.
	formats := []problem.Format{kattis.Format{Env: l.Env}, polygon.Format{Env: l.Env}, folder.Format{Env: env}}
	if slices.ContainsFunc(tree.Files, func(file intake.File) bool { return file.Path == folder.SettingsFile }) {
		// A folder's own settings go before those of another judge.
		formats = []problem.Format{formats[0], formats[2]}
	}
	at := slices.IndexFunc(formats, func(format problem.Format) bool { return format.Detect(tree) })
	return tree, formats[at], nil
}

func (l *Loader) loadTree(name string) (*problem.Problem, error) {
	tree, format, err := l.open(name)
	if err != nil {
		return nil, err
	}
	if _, isFolder := format.(folder.Format); !isFolder {
		if at := slices.IndexFunc(tree.Files, func(f intake.File) bool { return f.Path == folder.SettingsFile }); at >= 0 {
			return nil, fmt.Errorf("%s: these settings are for a folder of tests, and this is laid out as a package, which has its own; "+
				"remove the file, or move it beside the tests and name that folder", tree.Files[at].Origin)
		}
	}
	loaded, err := format.Load(tree)
	if err != nil || len(l.Data) == 0 {
		return loaded, err
	}
	if len(loaded.Exercises) > 0 {
		return nil, fmt.Errorf("%s: %w", name, errDataForExercises)
	}
	loaded.Unanswered = nil
	return loaded, l.replaceTests(&loaded.Problem)
}

// replaceTests takes the tests from the loader's data.
func (l *Loader) replaceTests(into *grading.Problem) error {
	var datasets []grading.Dataset
	for _, name := range l.Data {
		tree, format, err := l.open(name)
		if err != nil {
			return err
		}
		more, err := format.LoadTests(tree, into)
		if err != nil {
			return err
		}
		for _, dataset := range more {
			if slices.ContainsFunc(datasets, func(other grading.Dataset) bool { return other.Name == dataset.Name }) {
				return fmt.Errorf("%s: another --data has a test named %s too", name, dataset.Name)
			}
			inheritArgs(&dataset, into.Datasets)
			datasets = append(datasets, dataset)
		}
	}
	// Static tests have no data to replace.
	for i, dataset := range into.Datasets {
		if dataset.Test.Static != nil {
			datasets = slices.Insert(datasets, min(i, len(datasets)), dataset)
		}
	}
	hasTheSameNames := slices.EqualFunc(into.Datasets, datasets, func(a, b grading.Dataset) bool { return a.Name == b.Name })
	if into.Scoring != nil && !hasTheSameNames {
		l.Warn(fmt.Sprintf("the tests of --data are not those in the groups of %s, so its scoring does not apply, and each test is worth one point", into.Name))
		into.Scoring = nil
	}
	into.Datasets = datasets
	return nil
}

// inheritArgs gives a test that brings no arguments those of the old test of its name.
// A new name takes the validator's arguments from the last old test.
func inheritArgs(dataset *grading.Dataset, old []grading.Dataset) {
	from := old[len(old)-1].Test
	if at := slices.IndexFunc(old, func(other grading.Dataset) bool { return other.Name == dataset.Name }); at >= 0 {
		from = old[at].Test
		if dataset.Test.Args == nil {
			dataset.Test.Args = from.Args
		}
	}
	if dataset.Test.ValidatorArgs == nil {
		dataset.Test.ValidatorArgs = from.ValidatorArgs
		dataset.Test.OnlyValidator = from.OnlyValidator
	}
}

func (l *Loader) loadBuiltIn(builtIn solver.Problem) (*problem.Problem, error) {
	files, err := intake.Datasets(l.Data, true)
	if err != nil {
		return nil, err
	}
	datasets, err := builtin.ForGrading(builtIn, files, l.ForPrograms, l.Spool)
	return &problem.Problem{Problem: datasets, Suite: len(files) == 0}, err
}
