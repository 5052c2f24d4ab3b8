package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"gradestream/internal/batch"
	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/jobs"
	"gradestream/internal/language"
	"gradestream/internal/problem"
	"gradestream/internal/report"
	"gradestream/internal/text"
)

// settleTimeLimits gives each problem that has programs, and no limit, the one that it had or one that is measured now.
func (a *app) settleTimeLimits(ctx context.Context, s *connection, name string, loader *problem.Loader, problems []*problem.Loaded, manifest *grading.Manifest) error {
	for i, loaded := range problems {
		if !slices.ContainsFunc(manifest.Submissions, func(s grading.Submission) bool { return s.Problem == i && s.Program != nil }) {
			continue
		}
		if err := keepResumedLimit(ctx, s, name, loaded); err != nil {
			return err
		}
		if loaded.Limits.Time == 0 {
			if err := a.measure(ctx, s, loader, loaded); err != nil {
				return err
			}
		}
		manifest.Problems[i] = loaded.Problem
		if !loaded.BuiltIn && loaded.Overrides.Time == 0 && manifest.Kind == grading.Grade {
			a.console.say("%s: %s", loaded.Name, report.TimeLimitOf(&loaded.Problem))
		}
	}
	return nil
}

// keepResumedLimit spares a resumed batch a second measurement, which could differ.
func keepResumedLimit(ctx context.Context, s *connection, name string, loaded *problem.Loaded) error {
	if name == "" || loaded.Limits.Time != 0 {
		return nil
	}
	stored, err := openBatch(ctx, s, name)
	if errors.Is(err, jobs.ErrNoBatch) || errors.Is(err, jobs.ErrNoBlob) {
		return nil
	}
	if err != nil {
		return err
	}
	for i := range stored.Manifest.Problems {
		if earlier := &stored.Manifest.Problems[i]; earlier.Name == loaded.Name {
			loaded.KeepTimeOf(earlier)
		}
	}
	return nil
}

// measure has the workers time a package's accepted submissions. The batch is named
// after its content, so that later gradings on the same package get the same limit at no cost.
func (a *app) measure(ctx context.Context, s *connection, loader *problem.Loader, loaded *problem.Loaded) error {
	plan, err := loader.PlanMeasuring(loaded, a.runs(ctx, s))
	if err != nil {
		return badInput(err)
	}
	if len(plan.Manifest.Tasks) == 0 {
		return badInput(fmt.Errorf("%s states no time limit, and has no accepted submission that can run here to infer one from; give --time-limit", loaded.Name))
	}
	content, err := json.Marshal(&plan.Manifest)
	if err != nil {
		return err
	}
	b, err := batch.Create(ctx, s.Client, "timing-"+blob.Of(content).Hash[:16], &plan.Manifest, loader.Spool)
	if err != nil {
		return err
	}
	if !b.Resumed {
		a.console.say("%s states no time limit; timing its accepted submissions in batch %s", loaded.Name, b.Name)
	}
	var watch problem.Stopwatch
	if err := a.judged(ctx, s, b, func() error {
		return a.read(ctx, b, true, func(result *grading.Result) error {
			if result.Spans[0].Verdict == grading.Pending {
				return fmt.Errorf("batch %s, which measures the time limit, was cancelled", b.Name)
			}
			watch.Add(result)
			return nil
		})
	}); err != nil {
		return err
	}
	inferred := loaded.Infer(&watch)
	if !inferred || watch.Faulty {
		// The next command should measure again, perhaps on a mended host.
		if err := s.DeleteBatch(ctx, b.Batch); err != nil {
			return err
		}
	}
	if f := watch.Failure; !inferred {
		return badInput(fmt.Errorf("%s states no time limit, and none of its accepted submissions passes (%s is %s on %s: %s); give --time-limit",
			loaded.Name, f.Submission, f.Verdict, f.Dataset, text.FirstError(f.Message)))
	} else if f != nil {
		a.console.warn("%s: %s is %s on %s, and does not count towards the time limit", loaded.Name, f.Submission, f.Verdict, f.Dataset)
	}
	return nil
}

// runs tells which languages the workers have. A fleet with no live worker is taken to have all.
func (a *app) runs(ctx context.Context, s *connection) problem.Runs {
	if a.embedded() {
		return func(lang *language.Definition) error {
			_, err := s.programs.Toolchain(ctx, lang.Name)
			return err
		}
	}
	workers, _ := s.Workers(ctx, nil)
	return func(lang *language.Definition) error {
		if len(workers) > 0 && !slices.ContainsFunc(workers, func(w jobs.WorkerInfo) bool { return slices.Contains(w.Lanes, lang.Name) }) {
			return fmt.Errorf("no live worker takes %s", lang.Name)
		}
		return nil
	}
}
