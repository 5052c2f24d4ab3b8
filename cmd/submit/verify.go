package main

import (
	"context"

	"github.com/spf13/cobra"

	"gradestream/internal/report"
	"gradestream/internal/service"
	"gradestream/internal/text"
)

type verifyFlags struct {
	batchFlags
	problemFlags
	encoding text.Encoding
}

func (a *app) verifyCommand() *cobra.Command {
	var flags verifyFlags
	cmd := &cobra.Command{
		Use:   "verify PACKAGE",
		Short: "Check that reference solutions get their expected verdicts",
		Long: `Check that a package's reference solutions get their expected verdicts. Each one's folder
says what to expect: accepted, wrong_answer, time_limit_exceeded and so on. It exits 3 if
one gets another verdict. Solutions in languages that cannot be run are only listed.`,
		Example: "  submit verify examples/packages/mean\n  submit verify problem.zip --time-limit 2s",
		Args:    exactly("PACKAGE"),
		RunE:    func(cmd *cobra.Command, args []string) error { return a.verify(cmd.Context(), &flags, args[0]) },
	}
	flags.batchFlags.addTo(cmd)
	flags.problemFlags.addTo(cmd)
	a.addPreferTo(cmd)
	addEncodingTo(cmd, &flags.encoding, "sources and tests")
	return cmd
}

func (a *app) verify(ctx context.Context, flags *verifyFlags, path string) error {
	return a.withBatch(flags.batchFlags, nil, func(opts service.BatchOptions) error {
		return a.service.Verify(ctx, service.VerifyRequest{
			BatchOptions: opts, Package: path, Overrides: flags.overrides(), Encoding: flags.encoding,
			OutputListsNotRun: a.format == report.Text,
		})
	})
}
