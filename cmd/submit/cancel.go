package main

import (
	"context"

	"github.com/spf13/cobra"

	"gradestream/internal/batch"
)

func (a *app) cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "cancel BATCH",
		Short:             "Stop a batch's waiting and running tasks",
		Long:              "Stop a batch's waiting and running tasks. Its results so far stay, and repeating\nthe command that made it, with --batch, resumes it.",
		Example:           "  submit cancel hw1",
		Args:              exactly("BATCH"),
		ValidArgsFunction: a.completeBatch,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withBroker(cmd.Context(), func(s *connection) error { return a.cancel(cmd.Context(), s, args[0]) })
		},
	}
}

func (a *app) cancel(ctx context.Context, s *connection, name string) error {
	found, err := findBatch(ctx, s, name)
	if err != nil {
		return err
	}
	status, err := batch.StatusOf(ctx, s.Client, found)
	if err != nil {
		return err
	}
	if status.State == batch.Finished {
		a.console.say("batch %s had already finished", name)
		return nil
	}
	if err := s.Cancel(ctx, found); err != nil {
		return err
	}
	a.console.say("batch %s is cancelled, with %d of %d tasks done", name, status.TasksDone, status.Tasks)
	return nil
}
