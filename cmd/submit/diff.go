package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"gradestream/internal/batch"
	"gradestream/internal/grading"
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
			return a.withBroker(cmd.Context(), func(s *connection) error { return a.diff(cmd.Context(), s, args[0], args[1]) })
		},
	}
}

func (a *app) diff(ctx context.Context, s *connection, oldName, newName string) error {
	old, err := openGrading(ctx, s, oldName)
	if err != nil {
		return err
	}
	current, err := openGrading(ctx, s, newName)
	if err != nil {
		return err
	}
	before, err := a.snapshot(ctx, old)
	if err != nil {
		return err
	}
	after, err := a.compare(ctx, before, current, a.console.stdout, a.reportOptions(report.Filter{}))
	if err != nil {
		return err
	}
	for _, side := range []*diff.Snapshot{before, after} {
		if side.Unfinished {
			a.console.warn("batch %s is unfinished or cancelled", side.Batch)
			err = errNotClean
		}
	}
	return err
}

func openGrading(ctx context.Context, s *connection, name string) (*batch.Batch, error) {
	b, err := openBatch(ctx, s, name)
	if err == nil && b.Kind == grading.Solve {
		return nil, badInput(fmt.Errorf("batch %s solved datasets, and has no submissions", name))
	}
	return b, err
}

func (a *app) snapshot(ctx context.Context, b *batch.Batch) (*diff.Snapshot, error) {
	snapshot := diff.NewSnapshot(b.Name, b.Manifest)
	return snapshot, a.read(ctx, b, false, func(result *grading.Result) error {
		snapshot.Add(result)
		return nil
	})
}

// compare writes how a batch differs from an earlier one, and returns its snapshot.
func (a *app) compare(ctx context.Context, before *diff.Snapshot, b *batch.Batch, out io.Writer, opts report.Options) (*diff.Snapshot, error) {
	after, err := a.snapshot(ctx, b)
	if err != nil {
		return nil, err
	}
	return after, diff.Write(out, before, after, opts)
}
