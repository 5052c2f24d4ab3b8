package main

import (
	"time"

	"github.com/spf13/cobra"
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
			if len(names) > 0 {
				return a.service.Delete(cmd.Context(), names)
			}
			return a.service.DeleteOlder(cmd.Context(), olderThan)
		},
	}
	cmd.Flags().DurationVar(&olderThan, "older-than", 0, "remove every batch made longer ago than this `age`")
	return cmd
}
