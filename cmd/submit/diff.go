package main

import (
	"context"

	"github.com/spf13/cobra"

	"gradestream/internal/report"
	"gradestream/internal/report/diff"
)

func (a *app) diffCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show whose verdict changed between two batches, and what differed",
		Long: `Show whose verdict changed between two gradings and on which cases, count the
changes, and say what differed: data, limits, checker, toolchain.
JSONL and CSV list the changed submissions alone.`,
		Example:           "  submit diff hw1 hw1-fixed\n  submit diff hw1 hw1-fixed --format csv",
		Args:              exactly("OLD", "NEW"),
		ValidArgsFunction: a.completeBatch,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.diff(cmd.Context(), args[0], args[1])
		},
	}
}

func (a *app) diff(ctx context.Context, oldName, newName string) error {
	gradings, err := a.service.Diff(ctx, oldName, newName)
	if err != nil {
		return err
	}
	if err := diff.Write(a.console.stdout, gradings.Old, gradings.New, a.reportOptions(report.Filter{})); err != nil {
		return err
	}
	for _, side := range []*diff.Snapshot{gradings.Old, gradings.New} {
		if side.Unfinished {
			a.console.warn("batch %s is unfinished or cancelled", side.Batch)
			a.notClean = true
		}
	}
	return nil
}
