package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"gradestream/internal/intake"
	"gradestream/internal/problem"
)

type gradeFlags struct {
	batchFlags
	data   []string
	single bool
}

func (a *app) gradeCommand() *cobra.Command {
	var flags gradeFlags
	cmd := &cobra.Command{
		Use:   "grade PROBLEM SUBMISSION...",
		Short: "Give each submission a verdict per case",
		Long: `Give each submission a verdict per case.

A SUBMISSION is an answer file (.out, .ans, .txt), or a folder in which each file
or sub-folder is one submission. With several datasets, a submission is a folder
that holds NAME.out for each NAME.in.`,
		Example: `  submit grade rolling-table examples/answers --data examples/rolling-table.in
  submit grade poker-shuffle class/ --data tests/ --format csv > gradebook.csv`,
		Args:              needs("PROBLEM", "SUBMISSION"),
		ValidArgsFunction: completeProblem,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.grade(cmd.Context(), &flags, args[0], args[1:])
		},
	}
	flags.addTo(cmd)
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
	plan, err := untilInterrupted(ctx, func() (*problem.Plan, error) { return flags.plan(problemName, paths, spool) })
	if err != nil {
		return badInput(err)
	}
	a.warnLeftOut(plan)
	return a.runBatch(ctx, &flags.batchFlags, &plan.Manifest, spool)
}

func (f *gradeFlags) plan(problemName string, paths []string, spool *intake.Spool) (*problem.Plan, error) {
	builtIn, err := problem.FindBuiltIn(problemName)
	if err != nil {
		return nil, err
	}
	if len(f.data) == 0 {
		return nil, errors.New("answer files need --data, the dataset that they answer")
	}
	handIns, err := intake.Collect(paths, f.single)
	if err != nil {
		return nil, err
	}
	datasets, err := intake.Datasets(f.data, true)
	if err != nil {
		return nil, err
	}
	graded, err := problem.BuiltInForGrading(builtIn, datasets, spool)
	if err != nil {
		return nil, err
	}
	plan := problem.NewPlan(spool, graded)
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
