package service

import (
	"context"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/plan"
	"gradestream/internal/problem"
	"gradestream/internal/text"
)

// VerifyRequest asks whether a package's reference solutions get their expected verdicts.
type VerifyRequest struct {
	BatchOptions
	Package   string
	Overrides grading.Overrides
	Encoding  text.Encoding
	// OutputListsNotRun says that the output names the solutions that cannot be run, so no warning need do so.
	OutputListsNotRun bool
}

// Verify stores a package's reference solutions as a batch, and writes their verdicts.
func (s *Service) Verify(ctx context.Context, req VerifyRequest) error {
	if err := req.check(); err != nil {
		return err
	}
	spool, err := blob.NewSpool()
	if err != nil {
		return err
	}
	defer spool.Close()
	load := s.newLoader(ctx, spool, nil, req.Overrides, req.Encoding)
	var loaded *problem.Problem
	if err := readInput(ctx, func() (err error) {
		loaded, err = load.Load(req.Package)
		return err
	}); err != nil {
		return err
	}
	if len(loaded.Solutions) == 0 {
		return badInputf("%s: expected a package with submissions, as in submissions/accepted/; found none", req.Package)
	}
	noted := map[string]bool{"": true}
	for _, solution := range loaded.Solutions {
		if !noted[solution.Note] {
			noted[solution.Note] = true
			s.warnf("%s: %s", req.Package, solution.Note)
		}
	}
	return s.withBroker(ctx, func(c *connection) error { return c.verify(ctx, &req, load.Env, loaded) })
}

func (c *connection) verify(ctx context.Context, req *VerifyRequest, env problem.Env, loaded *problem.Problem) error {
	planned, err := plan.Verify(env, loaded, c.canRun(ctx))
	if err != nil {
		return badInput(err)
	}
	manifest := &planned.Manifest
	if !req.OutputListsNotRun || req.Detach || len(manifest.Tasks) == 0 {
		for _, left := range manifest.NotRun {
			c.warnf("%s is not run: %s", left.Name, left.Reason)
		}
	}
	if len(manifest.Tasks) == 0 {
		return badInputf("%s: none of its submissions can be run", req.Package)
	}
	if err := c.setTimeLimits(ctx, req.Name, env, []*problem.Problem{loaded}, manifest); err != nil {
		return err
	}
	req.Output = c.suggestingPyPy(req.Output)
	_, err = c.run(ctx, "verify", req.BatchOptions, manifest, env.Spool)
	return err
}
