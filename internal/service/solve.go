package service

import (
	"context"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/plan"
	"gradestream/internal/problem/builtin"
)

// SolveRequest asks for the answers to datasets of a built-in problem.
type SolveRequest struct {
	BatchOptions
	Problem string
	// Datasets are paths of files.
	Datasets []string
}

// Solve stores the datasets as a batch, and writes their answers.
func (s *Service) Solve(ctx context.Context, req SolveRequest) error {
	if err := req.check(); err != nil {
		return err
	}
	builtIn, err := builtin.Find(req.Problem)
	if err != nil {
		return badInput(err)
	}
	spool, err := blob.NewSpool()
	if err != nil {
		return err
	}
	defer spool.Close()
	var datasets grading.Problem
	read := func() error {
		files, err := intake.Datasets(req.Datasets, false)
		if err != nil {
			return err
		}
		datasets, err = builtin.ForSolving(builtIn, files, spool)
		return err
	}
	return s.withInput(ctx, req.BatchOptions, read, func(c *connection) error {
		_, err := c.run(ctx, "solve", req.BatchOptions, plan.Solve(datasets), spool)
		return err
	})
}
