package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"gradestream/internal/report"
	"gradestream/internal/service"
	"gradestream/internal/text"
)

type verifyFlags struct {
	batchFlags
	problemFlags
	encoding    text.Encoding
	submissions []string
}

func (a *app) verifyCommand() *cobra.Command {
	var flags verifyFlags
	cmd := &cobra.Command{
		Use:   "verify PACKAGE...",
		Short: "Check packages: their reference solutions, inputs and validators",
		Long: `Check that a package's reference solutions get their expected verdicts. Each one's folder
says what to expect: accepted, wrong_answer, time_limit_exceeded and so on. The inputs are
validated, and the output validator is tried on the jury's answers and on junk.

PACKAGE may be a folder of packages, such as a whole contest. It exits 3 if a promise is
broken or a package has a fault. What cannot be run or checked is listed as such.`,
		Example: "  submit verify examples/packages/mean\n  submit verify contest/\n  submit verify problem.zip --submission accepted/a.py --time-limit 2s",
		Args:    needs("PACKAGE"),
		RunE:    func(cmd *cobra.Command, args []string) error { return a.verify(cmd.Context(), &flags, args) },
	}
	flags.batchFlags.addTo(cmd)
	flags.problemFlags.addTo(cmd)
	a.addPreferTo(cmd)
	addEncodingTo(cmd, &flags.encoding, "sources and tests")
	cmd.Flags().StringArrayVar(&flags.submissions, "submission", nil, "run only the solutions of this `name`, folder or pattern, and no validator check; may be repeated")
	return cmd
}

func (a *app) verify(ctx context.Context, flags *verifyFlags, paths []string) error {
	err := a.withBatch(flags.batchFlags, nil, func(opts service.BatchOptions) error {
		return a.service.Verify(ctx, service.VerifyRequest{
			BatchOptions: opts, Packages: paths, Submissions: flags.submissions, Overrides: flags.overrides(), Encoding: flags.encoding,
			OutputListsNotRun: a.format == report.Text,
		})
	})
	if errors.Is(err, service.ErrNoneVerified) {
		a.console.warn("%s", err)
		a.notClean = true
		return nil
	}
	return err
}
