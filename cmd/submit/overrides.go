package main

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gradestream/internal/grading"
	"gradestream/internal/problem"
	"gradestream/internal/text"
)

// problemFlags replace what a problem says about limits and comparing.
type problemFlags struct {
	time       timeLimit
	memory     memoryLimit
	comparison grading.Comparison
	strict     bool
	match      grading.Match
	solution   string
}

func (f *problemFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(&f.time, "time-limit", "CPU time of one run, in every language, such as 2s")
	flags.Var(&f.memory, "memory-limit", "memory of one run, such as 256MiB")
	flags.Var((*tolerance)(&f.comparison.Tolerance), "float-tolerance", "accept numbers within this absolute or relative error, such as 1e-6")
	flags.Var((*tolerance)(&f.comparison.Absolute), "float-absolute-tolerance", "accept numbers within this absolute error")
	flags.Var((*tolerance)(&f.comparison.Relative), "float-relative-tolerance", "accept numbers within this relative error")
	flags.BoolVar(&f.comparison.CaseSensitive, "case-sensitive", false, "tell upper from lower case in a package's output")
	flags.BoolVar(&f.comparison.SpaceSensitive, "space-change-sensitive", false, "require the answer's exact white space")
}

// addStrictTo is for the verbs that take more than packages, which are always strict.
func (f *problemFlags) addStrictTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.strict, "strict", false, "forgive nothing, such as void main() or an uninitialised variable")
}

// addAnswersTo is for the verbs that take a folder of tests.
func (f *problemFlags) addAnswersTo(cmd *cobra.Command) {
	var modes []string
	for _, match := range grading.Matches() {
		modes = append(modes, string(match))
	}
	cmd.Flags().Func("match", "the `mode` of comparing output: "+strings.Join(modes, ", "), func(name string) (err error) {
		f.match, err = grading.ParseMatch(name)
		return err
	})
	cmd.Flags().StringVar(&f.solution, "solution", "", "the `file` of a program whose output is the answer to each test that has none")
	_ = cmd.RegisterFlagCompletionFunc("match", cobra.FixedCompletions(modes, cobra.ShellCompDirectiveNoFileComp))
}

func (a *app) addPreferTo(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&a.prefer, "prefer", nil, "the `language` that takes an extension that several claim, such as pypy; may be repeated")
}

func addEncodingTo(cmd *cobra.Command, encoding *text.Encoding, ofWhat string) {
	cmd.Flags().Func("encoding", "the `name` of the encoding of "+ofWhat+" that are not UTF-8", func(name string) (err error) {
		*encoding, err = text.ParseEncoding(name)
		return err
	})
}

func (f *problemFlags) overrides() grading.Overrides {
	return grading.Overrides{Time: time.Duration(f.time), Memory: int64(f.memory), Comparison: f.comparison, Strict: f.strict, Match: f.match}
}

type tolerance grading.Tolerance

func (t *tolerance) Type() string   { return "number" }
func (t *tolerance) String() string { return string(*t) }

func (t *tolerance) Set(text string) error {
	if _, ok := grading.ParseTolerance(text); !ok {
		return errors.New("use a number of 0 or more, such as 1e-6 or 0.001")
	}
	*t = tolerance(text)
	return nil
}

type timeLimit time.Duration

func (t *timeLimit) Type() string { return "duration" }

func (t *timeLimit) String() string {
	if *t == 0 {
		return ""
	}
	return time.Duration(*t).String()
}

func (t *timeLimit) Set(text string) error {
	limit, err := problem.ParseTimeLimit(text)
	*t = timeLimit(limit)
	return err
}

type memoryLimit int64

func (m *memoryLimit) Type() string { return "size" }

func (m *memoryLimit) String() string {
	if *m == 0 {
		return ""
	}
	return text.Size(int64(*m))
}

func (m *memoryLimit) Set(text string) error {
	limit, err := problem.ParseMemoryLimit(text)
	*m = memoryLimit(limit)
	return err
}
