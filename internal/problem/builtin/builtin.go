// Package builtin reads the datasets of the built-in problems.
package builtin

import (
	"fmt"
	"io"
	"strings"
	"time"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/problem"
	"gradestream/internal/solver"
	"gradestream/internal/text"
)

const (
	compileMemory = 1 << 30
	// maxProgramDataset bounds a built-in dataset for programs, whose result is one message.
	maxProgramDataset = 64 << 20
)

// Find looks up a built-in problem; the error lists those that exist.
func Find(name string) (solver.Problem, error) {
	if found, ok := solver.Find(name); ok {
		return found, nil
	}
	var names []string
	for _, p := range solver.All() {
		names = append(names, p.Info().Name)
	}
	return nil, fmt.Errorf("%q is not a built-in problem (%s)", name, strings.Join(names, ", "))
}

// summaryCheck may refuse a dataset that could be read.
type summaryCheck func(*grading.Dataset, solver.Summary) error

// load checks the datasets and keeps their clean form in the spool.
func load(builtIn solver.Problem, files []intake.File, spool *blob.Spool, accept summaryCheck) (grading.Problem, error) {
	info := builtIn.Info()
	loaded := grading.Problem{Name: info.Name, BuiltIn: true, Limits: grading.Limits{
		Time: info.Time, LanguageTime: map[string]time.Duration{"java": info.JavaTime},
		Memory: info.Memory, Output: problem.DefaultOutputLimit,
		Source: problem.DefaultSourceLimit, CompileTime: problem.DefaultCompileTime, CompileMemory: compileMemory,
	}}
	for _, file := range files {
		dataset := grading.Dataset{Name: file.Path}
		err := file.Read(func(r io.Reader) error {
			kept, summary, err := splitInto(spool, builtIn, r)
			if err != nil {
				return err
			}
			dataset.Slices, dataset.Cases, dataset.AnswerSize = kept, summary.Cases, summary.AnswerSize
			return accept(&dataset, summary)
		})
		if err != nil {
			return loaded, err
		}
		loaded.Datasets = append(loaded.Datasets, dataset)
	}
	return loaded, nil
}

// ForSolving loads datasets to solve. Cases out of bounds are kept, to be reported as INVALID.
func ForSolving(builtIn solver.Problem, files []intake.File, spool *blob.Spool) (grading.Problem, error) {
	return load(builtIn, files, spool, func(*grading.Dataset, solver.Summary) error { return nil })
}

// ForGrading loads datasets to grade on, or with none the problem's own suite.
// It refuses cases out of bounds, so that nobody is blamed for them.
func ForGrading(builtIn solver.Problem, files []intake.File, forPrograms bool, spool *blob.Spool) (grading.Problem, error) {
	if len(files) == 0 {
		for _, dataset := range solver.Suite(builtIn) {
			files = append(files, intake.InMemory(dataset.Name, dataset.Data))
		}
	}
	loaded, err := load(builtIn, files, spool, func(dataset *grading.Dataset, summary solver.Summary) error {
		var size int64
		for _, slice := range dataset.Slices {
			size += slice.TextSize()
		}
		switch {
		case summary.FirstInvalid != nil:
			return fmt.Errorf("%w; nobody can be graded on that case", summary.FirstInvalid)
		case forPrograms && summary.FirstNonASCII != nil:
			return fmt.Errorf("%w; programs read bytes, so their datasets must be ASCII", summary.FirstNonASCII)
		case forPrograms && size > maxProgramDataset:
			return fmt.Errorf("larger than the limit of %s for one run of a program; split it", text.Size(maxProgramDataset))
		}
		return nil
	})
	loaded.Forgiving = forPrograms
	return loaded, err
}
