package main

import (
	"context"

	"github.com/spf13/cobra"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/problem"
	"gradestream/internal/tuning"
)

func (a *app) solveCommand() *cobra.Command {
	var flags batchFlags
	cmd := &cobra.Command{
		Use:   "solve PROBLEM [DATASET...]",
		Short: "Print the answer to datasets of a built-in problem",
		Long:  "Print the answer to datasets of a built-in problem, exactly as its statement does.\nWith no DATASET, or with -, it reads standard input.",
		Example: `  submit solve rolling-table examples/rolling-table.in
  submit gen poker-shuffle --cases 1000 | submit solve poker-shuffle --format jsonl`,
		Args:              needs("PROBLEM"),
		ValidArgsFunction: completeProblem,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.solve(cmd.Context(), &flags, args[0], args[1:])
		},
	}
	flags.addTo(cmd)
	return cmd
}

func (a *app) solve(ctx context.Context, flags *batchFlags, problemName string, paths []string) error {
	if err := a.checkBatchFlags(flags); err != nil {
		return err
	}
	builtIn, err := problem.FindBuiltIn(problemName)
	if err != nil {
		return badInput(err)
	}
	if len(paths) == 0 {
		paths = []string{intake.Stdin}
	}
	if err := a.checkStdin(paths); err != nil {
		return err
	}
	spool, err := blob.NewSpool()
	if err != nil {
		return err
	}
	defer spool.Close()
	tuning.ExpectLargeHeap()
	var manifest *grading.Manifest
	return a.withPlan(ctx, func() error {
		files, err := intake.Datasets(paths, false)
		if err == nil {
			manifest, err = problem.PlanSolve(builtIn, files, spool)
		}
		return err
	}, func(s *connection) error { return a.runBatch(ctx, s, flags, manifest, spool) })
}
