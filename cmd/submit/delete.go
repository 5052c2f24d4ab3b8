package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"gradestream/internal/jobs"
	"gradestream/internal/wire"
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
			return a.withBroker(cmd.Context(), func(s *connection) error { return a.delete(cmd.Context(), s, names, olderThan) })
		},
	}
	cmd.Flags().DurationVar(&olderThan, "older-than", 0, "remove every batch made longer ago than this `age`")
	return cmd
}

func (a *app) delete(ctx context.Context, s *connection, names []string, olderThan time.Duration) error {
	var err error
	if len(names) > 0 {
		err = a.deleteNamed(ctx, s, names)
	} else {
		err = a.deleteOlder(ctx, s, olderThan)
	}
	if err != nil {
		return err
	}
	return a.warnNotFreed(s.Sweep(ctx))
}

func (a *app) deleteNamed(ctx context.Context, s *connection, names []string) error {
	// All names are found before any is deleted, so that a slip in one costs nothing.
	found := make([]*jobs.Batch, len(names))
	for i, name := range names {
		var err error
		found[i], err = findBatch(ctx, s, name)
		if err != nil && !errors.Is(err, wire.ErrDamaged) {
			return err
		}
	}
	for i, name := range names {
		var err error
		if found[i] != nil {
			err = s.DeleteBatch(ctx, found[i])
		} else {
			err = a.warnNotFreed(s.DeleteDamaged(ctx, name))
		}
		if err != nil {
			return err
		}
		a.console.say("deleted batch %s", name)
	}
	return nil
}

func (a *app) deleteOlder(ctx context.Context, s *connection, age time.Duration) error {
	doomed, err := a.namedOrAll(ctx, s, nil)
	if err != nil {
		return err
	}
	doomed = slices.DeleteFunc(doomed, func(b *jobs.Batch) bool { return time.Since(b.Created) < age })
	if len(doomed) == 0 {
		a.console.say("no batch is older than %s", age)
	}
	for _, b := range doomed {
		if err := s.DeleteBatch(ctx, b); err != nil {
			return err
		}
		a.console.say("deleted batch %s", b.Name)
	}
	return nil
}

// warnNotFreed turns data that had to be kept into a warning: the deletion itself succeeded.
func (a *app) warnNotFreed(err error) error {
	if errors.Is(err, jobs.ErrNotFreed) {
		a.console.warn("%v", err)
		return nil
	}
	return err
}
