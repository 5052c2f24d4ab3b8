package main

import (
	"github.com/spf13/cobra"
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
			return a.service.Cancel(cmd.Context(), args[0])
		},
	}
}
