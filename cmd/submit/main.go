// Submit publishes datasets and submissions as batches, and reads their results.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"gradestream/internal/config"
	"gradestream/internal/release"
	"gradestream/internal/tuning"
)

func main() {
	tuning.TuneMemory()
	// A closed pipe then fails the write, and the batch is wound up in order.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A second Ctrl-C ends the process at once.
	context.AfterFunc(ctx, stop)

	a := newApp(ctx)
	os.Exit(a.exitCode(ctx, a.execute(ctx)))
}

func (a *app) execute(ctx context.Context) (err error) {
	a.settings, err = config.Load()
	if err != nil {
		return badInput(err)
	}
	root := &cobra.Command{
		Use:   "submit",
		Short: "Solve datasets, grade submissions and replay results",
		Long: `Solve datasets, grade submissions and replay results.

With no GRADESTREAM_NATS_URL, submit runs a JetStream server and workers inside
itself, on a store in your state folder. With one, it hands the work to a fleet.

Exit codes: 0 every case was judged, 1 the run failed, 2 wrong usage or unusable
input, 3 the output is not clean (INVALID, UNGRADED, JE, unfinished, or an unexpected
verdict in verify), 130 interrupted.`,
		Example: `  submit solve rolling-table examples/rolling-table.in
  submit grade poker-shuffle answers/ --data tests.in --format csv
  submit grade tests/ moodle.zip --time-limit 1s --batch hw1
  submit replay hw1 --verdict WA
  submit rejudge hw1 --problem tests/ --batch hw1-fixed
  submit export grades hw1-fixed --into worksheet.csv > filled.csv
  submit verify examples/packages/mean`,
		Version:       release.Version(),
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if err := a.setUp(cmd.Context(), cmd.Name()); err != nil {
				return badInput(err)
			}
			return a.checkHTML(cmd)
		},
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.formatName, "format", "", "what standard output carries: text (the default), jsonl, csv or html")
	_ = root.RegisterFlagCompletionFunc("format", cobra.FixedCompletions([]string{"text", "jsonl", "csv", "html"}, cobra.ShellCompDirectiveNoFileComp))
	a.settings.BrokerFlags(flags)
	root.AddCommand(
		a.solveCommand(), a.gradeCommand(), a.replayCommand(), a.statusCommand(),
		a.cancelCommand(), a.deleteCommand(), a.verifyCommand(), a.rejudgeCommand(), a.diffCommand(), a.exportCommand(),
		a.problemsCommand(), a.genCommand(),
	)
	a.command, err = root.ExecuteContextC(ctx)
	if err != nil && !a.started {
		return wrongUsage(err)
	}
	return err
}
