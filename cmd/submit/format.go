package main

import (
	"slices"

	"github.com/spf13/cobra"

	"gradestream/internal/report"
)

// checkHTML refuses --format html where no grading would be printed.
func (a *app) checkHTML(cmd *cobra.Command) error {
	if a.format != report.HTML || cmd.Name() == cobra.ShellCompRequestCmd {
		return nil
	}
	if !slices.Contains([]string{"grade", "verify", "rejudge", "replay"}, cmd.Name()) {
		return usagef("--format html is the report of a grading, which %s does not print", cmd.Name())
	}
	for _, flag := range []string{"all", "dry-run", "detach"} {
		if set, _ := cmd.Flags().GetBool(flag); set {
			return usagef("--format html is the report of one graded batch, which --%s does not print", flag)
		}
	}
	if a.console.stdout.terminal {
		return usagef("--format html writes a page for a browser; send it to a file, as in > report.html")
	}
	return nil
}
