package main

import (
	"context"
	"slices"

	"gradestream/internal/jobs"
	"gradestream/internal/language"
	"gradestream/internal/runner"
	"gradestream/internal/worker"
)

// required lists the languages that a worker tries before it starts: those that were named, or else all but the optional ones.
func (a *app) required() language.Set {
	if a.settings.Languages != "" {
		return a.wanted
	}
	return a.wanted.WithoutOptional()
}

// optional lists the other languages whose tools are on the PATH.
func (a *app) optional() language.Set {
	required := a.required()
	return slices.DeleteFunc(slices.Clone(a.wanted), func(lang *language.Definition) bool {
		_, err := lang.LookPath()
		return err != nil || slices.Contains(required, lang)
	})
}

// takeOptional gives a running worker the optional languages, one after another so that its tasks keep their CPUs.
// It only probes them. Their samples are tried when a program first fails.
func (a *app) takeOptional(ctx context.Context, w *worker.Worker, programs *runner.Runner, names []string) {
	if len(names) == 0 {
		return
	}
	// A refusal ends every request on its connection, so the lanes are made on another than the tasks'.
	err := a.withBroker(ctx, func(client *jobs.Client) error {
		for _, name := range names {
			toolchain, err := programs.Toolchain(ctx, name)
			if err == nil {
				_, err = client.Prepare(ctx, jobs.Lanes(jobs.Classes(), []string{name}))
			}
			if err == nil {
				err = w.TakeLane(ctx, name)
			}
			if err == nil {
				a.log.Info().Str("language", name).Str("toolchain", toolchain.Release).Msg("language ready")
			} else if ctx.Err() == nil {
				a.log.Warn().Str("language", name).Err(err).Msg("language not taken")
			}
		}
		return nil
	})
	if err != nil && ctx.Err() == nil {
		a.log.Warn().Strs("languages", names).Err(err).Msg("language not taken")
	}
}
