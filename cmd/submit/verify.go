package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"gradestream/internal/blob"
	"gradestream/internal/problem"
	"gradestream/internal/report"
)

type verifyFlags struct {
	batchFlags
	problemFlags
}

func (a *app) verifyCommand() *cobra.Command {
	var flags verifyFlags
	cmd := &cobra.Command{
		Use:   "verify PACKAGE",
		Short: "Hold a package's own submissions against what their folders promise",
		Long: `Grade the submissions in a problem package, and hold each against what its folder
promises: accepted, wrong_answer, time_limit_exceeded and so on. It exits 3 if a promise
is broken. Submissions in languages that cannot be run are listed, and break none.`,
		Example: "  submit verify examples/packages/mean\n  submit verify problem.zip --time-limit 2s",
		Args:    exactly("PACKAGE"),
		RunE:    func(cmd *cobra.Command, args []string) error { return a.verify(cmd.Context(), &flags, args[0]) },
	}
	flags.batchFlags.addTo(cmd)
	flags.problemFlags.addTo(cmd)
	return cmd
}

func (a *app) verify(ctx context.Context, flags *verifyFlags, name string) error {
	if err := a.checkBatchFlags(&flags.batchFlags); err != nil {
		return err
	}
	spool, err := blob.NewSpool()
	if err != nil {
		return err
	}
	defer spool.Close()
	loader := a.newLoader(spool, &flags.problemFlags, nil)
	var loaded *problem.Loaded
	if err := readInput(ctx, func() (err error) { loaded, err = loader.Load(name); return err }); err != nil {
		return err
	}
	if len(loaded.Solutions) == 0 {
		return badInput(fmt.Errorf("%s: expected a package with submissions, as in submissions/accepted/; found none", name))
	}
	noted := map[string]bool{"": true}
	for _, solution := range loaded.Solutions {
		if !noted[solution.Note] {
			noted[solution.Note] = true
			a.console.warn("%s: %s", name, solution.Note)
		}
	}
	return a.withBroker(ctx, func(s *connection) error {
		plan, err := loader.PlanVerify(loaded, a.runs(ctx, s))
		if err != nil {
			return badInput(err)
		}
		manifest := &plan.Manifest
		// The text report lists them itself.
		if a.format != report.Text || flags.detach || len(manifest.Tasks) == 0 {
			for _, left := range manifest.NotRun {
				a.console.warn("%s is not run: %s", left.Name, left.Reason)
			}
		}
		if len(manifest.Tasks) == 0 {
			return badInput(fmt.Errorf("%s: none of its submissions can be run", name))
		}
		if err := a.settleTimeLimits(ctx, s, flags.name, loader, []*problem.Loaded{loaded}, manifest); err != nil {
			return err
		}
		return a.runBatch(ctx, s, &flags.batchFlags, manifest, spool)
	})
}
