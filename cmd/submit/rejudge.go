package main

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"gradestream/internal/batch"
	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/problem"
	"gradestream/internal/report"
	"gradestream/internal/report/diff"
	"gradestream/internal/text"
)

type rejudgeFlags struct {
	batchFlags
	problemFlags
	problem        string
	data, verdicts []string
}

func (a *app) rejudgeCommand() *cobra.Command {
	var flags rejudgeFlags
	cmd := &cobra.Command{
		Use:   "rejudge BATCH",
		Short: "Grade a batch's stored submissions again, as a new batch",
		Long: `Grade a batch's stored submissions again, as a new batch. The old one stays.

It needs none of the original files. Data, limits and comparing are the old batch's,
except for what the flags change. It ends by showing what changed, on standard error.`,
		Example: `  submit rejudge hw1 --problem tests/ --batch hw1-fixed --format csv > gradebook.csv
  submit rejudge hw1 --time-limit 3s --verdict TLE
  submit rejudge hw1 --verdict JE`,
		Args:              exactly("BATCH"),
		ValidArgsFunction: a.completeBatch,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.rejudge(cmd.Context(), &flags, args[0]) },
	}
	flags.batchFlags.addTo(cmd)
	flags.problemFlags.addTo(cmd)
	cmd.Flags().StringVar(&flags.problem, "problem", "", "the corrected package or folder of tests; for several problems, the folder of their packages")
	cmd.Flags().StringArrayVar(&flags.data, "data", nil, "a dataset or a folder of them, in place of all the batch's; may be repeated")
	cmd.Flags().StringSliceVar(&flags.verdicts, "verdict", nil, "grade only submissions that have a case with one of these `verdicts`; carry the rest over")
	_ = cmd.RegisterFlagCompletionFunc("verdict", completeVerdict)
	return cmd
}

func (a *app) rejudge(ctx context.Context, flags *rejudgeFlags, name string) error {
	only, err := parseVerdicts(flags.verdicts)
	if err := errors.Join(err, a.checkBatchFlags(&flags.batchFlags), a.checkStdin(flags.data)); err != nil {
		return err
	}
	if flags.name == name {
		return usagef("a rejudge is a new batch, so --batch needs another name than %s", name)
	}
	spool, err := blob.NewSpool()
	if err != nil {
		return err
	}
	defer spool.Close()
	loader := a.newLoader(spool, &flags.problemFlags, flags.data)
	return a.withBroker(ctx, func(s *connection) error {
		old, err := openGrading(ctx, s, name)
		if err != nil {
			return err
		}
		var problems []*problem.Loaded
		if err := readInput(ctx, func() (err error) { problems, err = loader.LoadAgain(old.Manifest, flags.problem); return err }); err != nil {
			return err
		}
		plan, before := loader.NewRejudge(old.Manifest, s.Blobs(old.ID), problems), diff.NewSnapshot(old.Name, old.Manifest)
		err = a.read(ctx, old, false, func(result *grading.Result) error {
			before.Add(result)
			return plan.Add(ctx, result, only)
		})
		if errors.Is(err, problem.ErrOtherTests) {
			return badInput(err)
		}
		if err := errors.Join(err, plan.Close()); err != nil {
			return err
		}
		a.console.say("grading %d of %s again", plan.Judged, text.Plural(len(plan.Manifest.Submissions), "submission"))
		if kept := len(plan.Manifest.Submissions) - plan.Judged; kept > 0 && plan.HasOtherData() {
			a.console.warn("--verdict lets %s keep verdicts from other data or another checker", text.Plural(kept, "submission"))
		}
		flags.finished = func(b *batch.Batch) error {
			a.console.say("")
			_, err := a.compare(ctx, before, b, a.console.stderr, report.Options{Format: report.Text})
			return err
		}
		return a.runBatch(ctx, s, &flags.batchFlags, &plan.Manifest, inherited{spool, s.Blobs(old.ID)})
	})
}

// inherited are the blobs of a rejudge: the new ones, and those of the old batch.
type inherited struct {
	spool *blob.Spool
	old   blob.Source
}

func (i inherited) Open(ctx context.Context, ref blob.Ref) (io.Reader, error) {
	if i.spool.Has(ref) {
		return i.spool.Open(ctx, ref)
	}
	return i.old.Open(ctx, ref)
}
