package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"gradestream/internal/blob"
	"gradestream/internal/intake"
	"gradestream/internal/problem"
	"gradestream/internal/text"
)

type gradeFlags struct {
	batchFlags
	problemFlags
	data                     []string
	single, dryRun, failFast bool
	language                 string
}

func (a *app) gradeCommand() *cobra.Command {
	var flags gradeFlags
	cmd := &cobra.Command{
		Use:   "grade PROBLEM SUBMISSION...",
		Short: "Give each submission a verdict per case",
		Long: `Give each submission a verdict per case.

PROBLEM is a built-in problem, a Kattis, ICPC or DOMjudge package (a folder or zip),
or a folder of NAME.in with NAME.ans or NAME.out.

A SUBMISSION is source code (C, C++, Java, Python, Go) or an answer file (.out, .ans,
.txt). A folder, a zip, a Moodle or Canvas download or a .jsonl file holds many.
Programs are compiled once and run confined. With several datasets, answers are a
folder that holds NAME.out for each NAME.in.`,
		Example: `  submit grade rolling-table examples/programs/rolling-table
  submit grade rolling-table examples/answers --data examples/rolling-table.in
  submit grade tests/ moodle.zip --time-limit 1s --format csv > gradebook.csv`,
		Args:              needs("PROBLEM", "SUBMISSION"),
		ValidArgsFunction: completeProblem,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.grade(cmd.Context(), &flags, args[0], args[1:])
		},
	}
	flags.batchFlags.addTo(cmd)
	flags.problemFlags.addTo(cmd)
	cmd.Flags().StringVar(&flags.language, "language", "", "take every submission as this language, whatever its files are called")
	cmd.Flags().StringArrayVar(&flags.data, "data", nil, "a dataset or a folder of them, in place of the problem's own; may be repeated")
	cmd.Flags().BoolVar(&flags.single, "single", false, "take a folder or zip as one submission")
	cmd.Flags().BoolVar(&flags.failFast, "fail-fast", false, "skip a program's other datasets once it has failed one")
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "show who would be graded, in which language, and what is left out")
	return cmd
}

func (a *app) grade(ctx context.Context, flags *gradeFlags, problemName string, paths []string) error {
	if err := errors.Join(a.checkBatchFlags(&flags.batchFlags), a.checkStdin(slices.Concat(flags.data, paths))); err != nil {
		return err
	}
	spool, err := blob.NewSpool()
	if err != nil {
		return err
	}
	defer spool.Close()
	loader := a.newLoader(spool, &flags.problemFlags, flags.data)
	var problems []*problem.Loaded
	var plan *problem.Plan
	makePlan := func() (err error) {
		plan, problems, err = flags.plan(loader, problemName, paths)
		return err
	}
	if flags.dryRun {
		if err := readInput(ctx, makePlan); err != nil {
			return err
		}
		return a.printPlan(plan)
	}
	return a.withPlan(ctx, makePlan, func(s *connection) error {
		a.warnLeftOut(plan)
		if err := a.settleTimeLimits(ctx, s, flags.name, loader, problems, &plan.Manifest); err != nil {
			return err
		}
		return a.runBatch(ctx, s, &flags.batchFlags, &plan.Manifest, spool)
	})
}

func (f *gradeFlags) plan(loader *problem.Loader, problemName string, paths []string) (*problem.Plan, []*problem.Loaded, error) {
	plan := problem.NewPlan(loader.Spool, loader.Languages)
	plan.Manifest.FailFast = f.failFast
	if f.language != "" {
		var err error
		plan.Language, err = loader.Languages.Find(f.language)
		if err != nil {
			return nil, nil, fmt.Errorf("--language: %w", err)
		}
	}
	handIns, err := intake.Collect(paths, f.single, loader.Spool)
	if err != nil {
		return nil, nil, err
	}
	programs, answers := problem.Kinds(handIns, loader.Languages)
	loader.ForPrograms = programs || plan.Language != nil
	problems, indexes, err := loader.LoadFor(problemName, handIns)
	if err != nil {
		return nil, nil, err
	}
	plan.NoAnswers = problems[0].Suite
	if plan.NoAnswers && answers && !loader.ForPrograms {
		return nil, nil, errors.New("answer files need --data, the dataset that they answer")
	}
	for _, loaded := range problems {
		plan.Manifest.Problems = append(plan.Manifest.Problems, loaded.Problem)
	}
	taken := map[[2]string]bool{}
	for i := range handIns {
		// Two spellings of a problem can lead to one.
		key := [2]string{problems[indexes[i]].Name, handIns[i].Name}
		if taken[key] {
			return nil, nil, fmt.Errorf("%s: two submissions to %s are named %q", handIns[i].Line, key[0], key[1])
		}
		taken[key] = true
		if err := plan.Add(&handIns[i], indexes[i]); err != nil {
			return nil, nil, err
		}
	}
	return plan, problems, nil
}

// warnLeftOut names files that play no part in a verdict. An UNGRADED submission's record names its own.
func (a *app) warnLeftOut(plan *problem.Plan) {
	const mostNamed = 20
	named := 0
	for i, files := range plan.LeftOut {
		submission := &plan.Manifest.Submissions[i]
		for _, file := range files {
			if submission.Ungraded != "" {
				break
			}
			named++
			if named <= mostNamed {
				a.console.warn("%s: %s is left out: %s", submission.Name, file.Path, file.Reason)
			}
		}
	}
	if named > mostNamed {
		a.console.warn("%s left out; --dry-run lists them all", text.Plural(named-mostNamed, "more file"))
	}
}
