package main

import (
	"slices"

	"github.com/spf13/cobra"

	"gradestream/internal/grading"
	"gradestream/internal/jobs"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Create the streams and consumers, then exit",
		Long: `Create the streams and consumers that are missing, then exit. Those that exist
keep their settings. Run it where lanes must exist before any worker does, as for
scaling from zero, or where workers and submitters may not create them.

Languages beyond C, C++, Java, Python and Go get lanes if their tools are on this
host's PATH, or if --languages names them.`,
		Example: "  GRADESTREAM_REPLICAS=3 worker init",
		Args:    cobra.NoArgs,
		PreRunE: a.setUp,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withBroker(cmd.Context(), func(client *jobs.Client) error {
				lanes := jobs.Lanes(jobs.Classes(), slices.Concat(a.required().Names(), a.optional().Names(), []string{grading.NativeLane}))
				if _, err := client.Prepare(cmd.Context(), lanes); err != nil {
					return err
				}
				a.log.Info().Int("lanes", len(lanes)).Msg("streams ready")
				return nil
			})
		},
	}
}
