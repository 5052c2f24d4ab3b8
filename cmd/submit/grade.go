package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"gradestream/internal/intake"
	"gradestream/internal/language"
	"gradestream/internal/problem"
)

type gradeFlags struct {
	batchFlags
	limitFlags
	data     []string
	single   bool
	language string
}

func (a *app) gradeCommand() *cobra.Command {
	var flags gradeFlags
	cmd := &cobra.Command{
		Use:   "grade PROBLEM SUBMISSION...",
		Short: "Give each submission a verdict per case",
		Long: `Give each submission a verdict per case.

A SUBMISSION is source code (C, C++, Java, Python, Go), an answer file (.out, .ans,
.txt), or a folder in which each file or sub-folder is one submission. Programs are
compiled once and run confined. Without --data, a built-in problem uses its own suite.
With several datasets, answers are a folder that holds NAME.out for each NAME.in.`,
		Example: `  submit grade rolling-table examples/programs/rolling-table
  submit grade rolling-table examples/answers --data examples/rolling-table.in
  submit grade poker-shuffle class/ --data tests/ --format csv > gradebook.csv`,
		Args:              needs("PROBLEM", "SUBMISSION"),
		ValidArgsFunction: completeProblem,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.grade(cmd.Context(), &flags, args[0], args[1:])
		},
	}
	flags.batchFlags.addTo(cmd)
	flags.limitFlags.addTo(cmd)
	cmd.Flags().StringVar(&flags.language, "language", "", "take every submission as this language, whatever its files are called")
	cmd.Flags().StringArrayVar(&flags.data, "data", nil, "a dataset, or a folder of .in files; may be repeated")
	cmd.Flags().BoolVar(&flags.single, "single", false, "take a folder as one submission")
	return cmd
}

func (a *app) grade(ctx context.Context, flags *gradeFlags, problemName string, paths []string) error {
	if err := errors.Join(a.checkBatchFlags(&flags.batchFlags), a.checkStdin(slices.Concat(flags.data, paths))); err != nil {
		return err
	}
	spool, err := intake.NewSpool()
	if err != nil {
		return err
	}
	defer spool.Close()
	plan, err := untilInterrupted(ctx, func() (*problem.Plan, error) { return flags.plan(a.languages, problemName, paths, spool) })
	if err != nil {
		return badInput(err)
	}
	a.warnLeftOut(plan)
	return a.runBatch(ctx, &flags.batchFlags, &plan.Manifest, spool)
}

func (f *gradeFlags) plan(languages language.Set, problemName string, paths []string, spool *intake.Spool) (*problem.Plan, error) {
	builtIn, err := problem.FindBuiltIn(problemName)
	if err != nil {
		return nil, err
	}
	var forced *language.Definition
	if f.language != "" {
		if forced, err = languages.Find(f.language); err != nil {
			return nil, fmt.Errorf("--language: %w", err)
		}
	}
	handIns, err := intake.Collect(paths, f.single, spool)
	if err != nil {
		return nil, err
	}
	programs, answers := problem.Kinds(handIns, languages)
	if programs = programs || forced != nil; answers && !programs && len(f.data) == 0 {
		return nil, errors.New("answer files need --data, the dataset that they answer")
	}
	datasets, err := intake.Datasets(f.data, true)
	if err != nil {
		return nil, err
	}
	graded, err := problem.BuiltInForGrading(builtIn, datasets, programs, spool)
	if err != nil {
		return nil, err
	}
	f.apply(&graded.Limits)
	plan := problem.NewPlan(spool, languages, graded)
	plan.Language, plan.NoAnswers, plan.Manifest.FailFast = forced, len(f.data) == 0, f.failFast
	for i := range handIns {
		if err := plan.Add(&handIns[i], 0); err != nil {
			return nil, err
		}
	}
	return plan, nil
}

// warnLeftOut names files that play no part in a verdict. An UNGRADED submission's record names its own.
func (a *app) warnLeftOut(plan *problem.Plan) {
	for i, files := range plan.LeftOut {
		for _, file := range files {
			if submission := &plan.Manifest.Submissions[i]; submission.Ungraded == "" {
				a.console.warn("%s: %s is left out: %s", submission.Name, file.Path, file.Reason)
			}
		}
	}
}
