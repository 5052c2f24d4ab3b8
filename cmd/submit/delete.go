package main

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"gradestream/internal/jobs"
)

func (a *app) deleteCommand() *cobra.Command {
	var olderThan time.Duration
	cmd := &cobra.Command{
		Use:               "delete BATCH... | --older-than AGE",
		Short:             "Remove batches with their results and data",
		Long:              "Remove batches with their results and data, stopping them if they run.\nNothing expires by itself.",
		Example:           "  submit delete hw1 hw2\n  submit delete --older-than 720h",
		ValidArgsFunction: a.completeBatch,
		RunE: func(cmd *cobra.Command, names []string) error {
			if cmd.Flags().Changed("older-than") == (len(names) > 0) {
				return usagef("delete needs either BATCH names or --older-than")
			}
			if olderThan < 0 {
				return usagef("--older-than: %s is negative", olderThan)
			}
			return a.withBroker(cmd.Context(), func(s *session) error { return a.delete(cmd.Context(), s, names, olderThan) })
		},
	}
	cmd.Flags().DurationVar(&olderThan, "older-than", 0, "remove every batch made longer ago than this `age`")
	return cmd
}

func (a *app) delete(ctx context.Context, s *session, names []string, olderThan time.Duration) error {
	// All names are found before any is deleted, so that a slip in one costs nothing.
	doomed, err := a.namedOrAll(ctx, s, names)
	if err != nil {
		return err
	}
	if len(names) == 0 {
		doomed = slices.DeleteFunc(doomed, func(b *jobs.Batch) bool { return time.Since(b.Created) < olderThan })
	}
	if len(doomed) == 0 {
		a.console.say("no batch is older than %s", olderThan)
	}
	for _, b := range doomed {
		if err := s.DeleteBatch(ctx, b); err != nil {
			return err
		}
		a.console.say("deleted batch %s", b.Name)
	}
	return s.Sweep(ctx)
}
