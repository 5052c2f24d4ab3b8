package main

import (
	"context"

	"gradestream/internal/config"
	"gradestream/internal/grading"
	"gradestream/internal/jobs"
	"gradestream/internal/judge"
	"gradestream/internal/worker"
)

func (a *app) work(ctx context.Context) error {
	err := a.withBroker(ctx, func(client *jobs.Client) error {
		w, err := worker.New(ctx, client, judge.New(), worker.Options{
			Release: config.Release(), Slots: a.settings.Concurrency, Grace: a.settings.Grace, Log: a.log,
			Lanes: jobs.Lanes(jobs.Classes(), []string{grading.NativeLane}),
		})
		if err != nil {
			return err
		}
		return w.Run(ctx)
	})
	if ctx.Err() != nil {
		// Being told to stop is no failure, not even before the broker was reached.
		err = nil
	}
	return err
}
