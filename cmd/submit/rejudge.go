package main

import (
	"context"

	"github.com/spf13/cobra"

	"gradestream/internal/report"
	"gradestream/internal/report/diff"
	"gradestream/internal/service"
	"gradestream/internal/text"
)

type rejudgeFlags struct {
	batchFlags
	problemFlags
	problem                     string
	data, verdicts, submissions []string
	onlyChanged                 bool
	encoding                    text.Encoding
}

func (a *app) rejudgeCommand() *cobra.Command {
	var flags rejudgeFlags
	cmd := &cobra.Command{
		Use:   "rejudge BATCH",
		Short: "Grade a batch's stored submissions again, as a new batch",
		Long: `Grade a batch's stored submissions again, as a new batch. The old one stays.

It needs none of the original files. Data, limits and comparison settings are the old
batch's, except for what the flags change. It ends by showing what changed, on
standard error.`,
		Example: `  submit rejudge hw1 --problem tests/ --batch hw1-fixed --format csv > gradebook.csv
  submit rejudge hw1 --time-limit 3s --verdict TLE
  submit rejudge hw1 --problem tests/ --only-changed
  submit rejudge hw1 --submission 'Student A' --time-limit 3s
  submit rejudge hw1 --verdict JE`,
		Args:              exactly("BATCH"),
		ValidArgsFunction: a.completeBatch,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.rejudge(cmd.Context(), &flags, args[0]) },
	}
	flags.batchFlags.addTo(cmd)
	flags.problemFlags.addTo(cmd)
	flags.addStrictTo(cmd)
	flags.addAnswersTo(cmd)
	cmd.Flags().StringVar(&flags.problem, "problem", "", "the corrected package or folder of tests; for several problems, the folder of their packages")
	cmd.Flags().StringArrayVar(&flags.data, "data", nil, "a dataset or a folder of them, in place of all the batch's; may be repeated")
	cmd.Flags().StringSliceVar(&flags.verdicts, "verdict", nil, "grade only submissions that have a case with one of these `verdicts`; carry the rest over")
	cmd.Flags().StringArrayVar(&flags.submissions, "submission", nil, "grade only the submission of this `name` or id; carry the rest over; may be repeated")
	cmd.Flags().BoolVar(&flags.onlyChanged, "only-changed", false, "run only the tests whose data, limits or checker changed")
	addEncodingTo(cmd, &flags.encoding, "tests in --problem and --data")
	_ = cmd.RegisterFlagCompletionFunc("verdict", completeVerdict)
	return cmd
}

func (a *app) rejudge(ctx context.Context, flags *rejudgeFlags, name string) error {
	verdicts, err := parseVerdicts(flags.verdicts)
	if err != nil {
		return err
	}
	if flags.name == name {
		return usagef("a rejudge is a new batch, so --batch needs another name than %s", name)
	}
	if flags.encoding.IsKnown() && flags.problem == "" && len(flags.data) == 0 {
		return usagef("--encoding goes with --problem or --data; to read the submissions in another encoding, grade them again")
	}
	return a.withBatch(flags.batchFlags, flags.data, func(opts service.BatchOptions) error {
		gradings, err := a.service.Rejudge(ctx, service.RejudgeRequest{
			BatchOptions: opts, Batch: name, Problem: flags.problem, Data: flags.data, Overrides: flags.overrides(), Verdicts: verdicts,
			Encoding: flags.encoding, Solution: flags.solution, Submissions: flags.submissions, OnlyChanged: flags.onlyChanged,
		})
		if err != nil || flags.detach {
			return err
		}
		a.console.say("")
		return diff.Write(a.console.stderr, gradings.Old, gradings.New, report.Options{Format: report.Text})
	})
}
