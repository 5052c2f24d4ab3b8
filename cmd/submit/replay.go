package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/text/unicode/norm"

	"gradestream/internal/batch"
	"gradestream/internal/grading"
	"gradestream/internal/report"
	"gradestream/internal/text"
)

type replayFlags struct {
	all, follow              bool
	after, since, submission string
	verdicts                 []string
}

func (a *app) replayCommand() *cobra.Command {
	var flags replayFlags
	cmd := &cobra.Command{
		Use:   "replay BATCH | --all",
		Short: "Print stored results again",
		Long: `Print a batch's results again, with no worker and none of the original files.

With --all it prints the records of every batch in the order in which they were
stored, as JSONL unless --format says otherwise. Each has a cursor, and --after
goes on with the next record.`,
		Example: `  submit replay hw1 --format csv
  submit replay hw1 --format html > report.html
  submit replay hw1 --submission ana.c
  submit replay --all --after c42-7 --follow`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeBatch,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.replay(cmd.Context(), &flags, args) },
	}
	cmd.Flags().BoolVar(&flags.all, "all", false, "read the whole results stream")
	cmd.Flags().BoolVarP(&flags.follow, "follow", "f", false, "wait for results that are still to come")
	cmd.Flags().StringVar(&flags.after, "after", "", "with --all: start after the record that has this `cursor`")
	cmd.Flags().StringVar(&flags.since, "since", "", "with --all: start at this `time` (2026-01-31, RFC 3339, or an age such as 2h)")
	cmd.Flags().StringSliceVar(&flags.verdicts, "verdict", nil, "keep only these `verdicts`, such as WA,TLE")
	cmd.Flags().StringVar(&flags.submission, "submission", "", "keep only the submission of this `name` or id, in full detail")
	_ = cmd.RegisterFlagCompletionFunc("verdict", completeVerdict)
	return cmd
}

func (a *app) replay(ctx context.Context, flags *replayFlags, args []string) error {
	verdicts, err := parseVerdicts(flags.verdicts)
	filter := report.Filter{Verdicts: verdicts, Submission: norm.NFC.String(flags.submission)}
	switch {
	case err != nil:
		return err
	case flags.all == (len(args) == 1):
		return usagef("replay needs either a BATCH or --all")
	case flags.all:
		return a.replayAll(ctx, flags, filter)
	case flags.after != "" || flags.since != "":
		return usagef("--after and --since go with --all")
	}
	return a.service.Replay(ctx, args[0], flags.follow, a.output(filter))
}

func (a *app) replayAll(ctx context.Context, flags *replayFlags, filter report.Filter) (err error) {
	stream := batch.Stream{Follow: flags.follow, Submission: filter.Submission}
	switch {
	case flags.after != "" && flags.since != "":
		return usagef("give --after or --since, not both")
	case flags.after != "":
		stream.After, err = batch.ParseCursor(flags.after)
	case flags.since != "":
		stream.Since, err = parseTime(flags.since, time.Now())
	}
	if err != nil {
		return wrongUsage(err)
	}
	if a.formatName == "" {
		a.format = report.JSONL
	}
	out := report.NewStream(a.console.stdout, a.reportOptions(report.Filter{Verdicts: filter.Verdicts}))
	faults := 0
	stream.Flush = out.Flush
	stream.Record = func(record grading.Record) error {
		if !record.Verdict.Clean() {
			a.notClean = true
			faults++
		}
		return out.Write(record)
	}
	stream.Unreadable = func(err error) {
		a.notClean = true
		a.console.warn("%v", err)
	}
	if err := a.service.ReplayAll(ctx, stream); err != nil {
		return err
	}
	if err := out.Flush(); err != nil {
		return err
	}
	if faults > 0 {
		a.console.warn("found %s with INVALID, UNGRADED or JE; to list them: --verdict INVALID,UNGRADED,JE", text.Plural(faults, "record"))
	}
	return nil
}

func parseTime(text string, now time.Time) (time.Time, error) {
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return now.Add(-age), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if at, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("--since: %q is not a time; use 2026-01-31, 2026-01-31T09:00:00Z or an age such as 2h", text)
}
