// Package problem says what a problem is once it has been read. Each way to write one
// is a Format in a sub-package, and the package loader chooses among them.
package problem

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/language"
)

// Limits for a problem that states none.
const (
	DefaultOutputLimit = 8 << 20
	DefaultSourceLimit = 128 << 10
	DefaultCompileTime = time.Minute
	// DefaultMemoryLimit is the package format's, for programs, compilers and validators alike.
	DefaultMemoryLimit = 2 << 30
)

// The bounds of a time limit.
const (
	MinTimeLimit = time.Millisecond
	MaxTimeLimit = time.Hour
)

// Format reads problems that are written in one way.
type Format interface {
	// Detect reports whether a folder or zip is in this format.
	Detect(*intake.Tree) bool
	Load(*intake.Tree) (*Problem, error)
	// LoadTests reads the tests alone, to stand in for those of another problem.
	LoadTests(*intake.Tree, *grading.Problem) ([]grading.Dataset, error)
}

// Env is what every format reads with.
type Env struct {
	intake.Env
	Languages language.Set
	// Match and Solution are what flags ask for, in place of a folder's own settings.
	Match    grading.Match
	Solution *intake.HandIn
	// HasTolerance is set if a flag lets numbers differ.
	HasTolerance bool
	// AreExercises, if set, tells whether the hand-ins take the sub-folders of these names for exercises.
	AreExercises func(names []string) bool
}

// Problem is what a manifest holds of a problem, with what only planning needs.
// Its time limit is zero if it has yet to be inferred.
type Problem struct {
	grading.Problem
	// Solutions are a package's own submissions.
	Solutions []ReferenceSolution
	Timing    Timing
	// Findings are what only a jury need hear of.
	Findings []grading.Finding
	// ReadValidation, if set, reads what only verifying needs.
	ReadValidation func() (*Validation, error)
	// Solution, if set, is the program that gives the answers to the tests whose indexes Unanswered lists.
	Solution   *intake.HandIn
	Unanswered []int
	// Exercises, if set, are the problems that it consists of. It then has no tests of its own.
	Exercises []*Problem
	// Suite is set for a built-in problem on its own datasets.
	Suite bool
}

// ReferenceSolution is one of a package's own submissions.
type ReferenceSolution struct {
	intake.HandIn
	Promise grading.Promise
	// Accepted is set for one that the time limit may be inferred from.
	Accepted bool
	// Note, if set, says what in the package bends the format.
	Note string
	// Entrypoint, if set, names the file or class that starts it.
	Entrypoint string
}

// Validation is a package's input validators, and the files that it has for trying its validators.
type Validation struct {
	InputValidators []grading.InputValidator
	// Unusable are the input validators that no worker could run.
	Unusable []grading.NotRun
	// Inputs are all that must be valid, those of the tests first.
	Inputs, InvalidInputs []grading.Trial
	// A valid output that has a test's name is tried in place of that test's answer.
	ValidOutputs, InvalidOutputs []grading.Trial
}

// Timing is how a package turns its slowest accepted run into a limit: times Factor, rounded up to a Step.
type Timing struct {
	Factor float64
	Step   time.Duration
}

// Override applies overrides on top of those that the problem has.
func (p *Problem) Override(o grading.Overrides) {
	if o.Time != 0 {
		p.Overrides.Time = o.Time
		p.Limits.Time, p.Limits.LanguageTime = o.Time, nil
		p.TimeOrigin, p.TimeInferred = "from --time-limit", false
	}
	if o.Memory != 0 {
		p.Overrides.Memory, p.Limits.Memory = o.Memory, o.Memory
	}
	if o.Encoding != "" {
		p.Overrides.Encoding = o.Encoding
	}
	p.Overrides.Match = cmp.Or(o.Match, p.Overrides.Match)
	if o.Strict {
		p.Overrides.Strict, p.Forgiving = true, false
	}
	p.Overrides.Comparison = p.Overrides.Comparison.With(o.Comparison)
}

// InferTimeLimit sets the time limit from the slowest run of a solution that may not be TLE.
func (p *Problem) InferTimeLimit(slowest *grading.Span) {
	took := time.Duration(slowest.CPUMillis) * time.Millisecond
	steps := max(math.Ceil(float64(took)*p.Timing.Factor/float64(p.Timing.Step)), 1)
	p.Limits.Time, p.TimeInferred = min(time.Duration(steps)*p.Timing.Step, MaxTimeLimit), true
	p.TimeOrigin = fmt.Sprintf("inferred: %s took %s on %s, times %g, rounded up", slowest.Submission, took, slowest.Dataset, p.Timing.Factor)
}

// KeepTimeOf takes over the limit that an earlier batch had, if this problem has none yet.
func (p *Problem) KeepTimeOf(earlier *grading.Problem) {
	if p.Limits.Time == 0 {
		p.Limits.Time, p.TimeOrigin, p.TimeInferred = earlier.Limits.Time, earlier.TimeOrigin, earlier.TimeInferred
	}
}
