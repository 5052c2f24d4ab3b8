package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"gradestream/internal/batch"
	"gradestream/internal/jobs"
	"gradestream/internal/report"
)

func (a *app) statusCommand() *cobra.Command {
	var onlyWorkers bool
	cmd := &cobra.Command{
		Use:               "status [BATCH]",
		Short:             "Show batches, progress, backlog, disk use and live workers",
		Long:              "Show batches, progress, backlog, disk use and live workers.\nJSONL and CSV list the batches alone or, with --workers, the workers.",
		Example:           "  submit status\n  submit status hw1 --format jsonl\n  submit status --workers --format csv",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeBatch,
		RunE: func(cmd *cobra.Command, args []string) error {
			if onlyWorkers && len(args) > 0 {
				return usagef("--workers takes no BATCH")
			}
			return a.withBroker(cmd.Context(), func(s *connection) error {
				if !onlyWorkers {
					return a.status(cmd.Context(), s, args)
				}
				workers, err := s.Workers(cmd.Context(), nil)
				if err != nil {
					return err
				}
				return a.printWorkers(workers)
			})
		},
	}
	cmd.Flags().BoolVar(&onlyWorkers, "workers", false, "list the live workers alone")
	return cmd
}

func (a *app) status(ctx context.Context, s *connection, names []string) error {
	batches, err := a.namedOrAll(ctx, s, names)
	if err != nil {
		return err
	}
	statuses := make([]batch.Status, len(batches))
	for i, b := range batches {
		statuses[i], err = batch.StatusOf(ctx, s.Client, b)
		if err != nil {
			return err
		}
	}
	if len(statuses) == 0 && a.format == report.Text {
		_, err = fmt.Fprintln(a.console.stdout, "No batches.")
	} else {
		err = a.printBatches(statuses)
	}
	if err != nil || a.format != report.Text {
		return err
	}
	return a.printBroker(ctx, s, slices.ContainsFunc(statuses, func(s batch.Status) bool { return s.State == batch.Running }))
}

func (a *app) printBatches(statuses []batch.Status) error {
	headers := []string{"batch", "state", "kind", "problem", "submissions", "cases", "tasks", "tasks_done", "created"}
	return printList(a, statuses, headers, func(s batch.Status) []string {
		created := s.Created.Format(time.RFC3339)
		if a.format == report.Text {
			created = s.Created.Local().Format("2006-01-02 15:04")
		}
		return []string{
			s.Batch, string(s.State), string(s.Kind), strings.Join(s.Problems, " "),
			strconv.Itoa(s.Submissions), strconv.Itoa(s.Cases), strconv.Itoa(s.Tasks), strconv.Itoa(s.TasksDone), created,
		}
	})
}

func (a *app) printWorkers(workers []jobs.WorkerInfo) error {
	return printList(a, workers, []string{"worker", "slots", "busy", "lanes", "release"}, func(w jobs.WorkerInfo) []string {
		return []string{w.Name, strconv.Itoa(w.Slots), strconv.Itoa(w.Busy), strings.Join(w.Lanes, " "), w.Release}
	})
}

func (a *app) printBroker(ctx context.Context, s *connection, workLeft bool) error {
	size, err := s.StoredBytes(ctx)
	if err != nil {
		return err
	}
	backlogs, err := s.Backlogs(ctx)
	if err != nil {
		return err
	}
	workers, err := s.Workers(ctx, nil)
	if err != nil {
		return err
	}
	live := strconv.Itoa(len(workers))
	if len(workers) == 0 && workLeft && a.embedded() {
		live += " (to resume a batch, repeat the command that made it, with --batch)"
	}
	if _, err := fmt.Fprintf(a.console.stdout, "\nStored:  %s in %s\nBacklog: %s\nWorkers: %s\n",
		humanize.IBytes(size), report.Plain(s.where), report.Plain(describeBacklog(backlogs)), live); err != nil || len(workers) == 0 {
		return err
	}
	if _, err := fmt.Fprintln(a.console.stdout); err != nil {
		return err
	}
	return a.printWorkers(workers)
}

func describeBacklog(backlogs []jobs.Backlog) string {
	var lanes []string
	for _, lane := range backlogs {
		if lane.Waiting+lane.Running > 0 {
			lanes = append(lanes, fmt.Sprintf("%s %d waiting, %d running", lane.Lane, lane.Waiting, lane.Running))
		}
	}
	if len(lanes) == 0 {
		return "none"
	}
	return strings.Join(lanes, "; ")
}
