package main

import (
	"context"
	"errors"
	"fmt"

	"gradestream/internal/batch"
	"gradestream/internal/jobs"
)

// findBatch looks up a batch that the user named.
func findBatch(ctx context.Context, s *connection, name string) (*jobs.Batch, error) {
	if err := jobs.CheckName(name); err != nil {
		return nil, badInput(err)
	}
	found, err := s.Batch(ctx, name)
	if errors.Is(err, jobs.ErrNoBatch) {
		return nil, fmt.Errorf("%w (in %s; 'submit status' lists the batches)", err, s.where)
	}
	return found, err
}

func openBatch(ctx context.Context, s *connection, name string) (*batch.Batch, error) {
	found, err := findBatch(ctx, s, name)
	if err != nil {
		return nil, err
	}
	return batch.Open(ctx, s.Client, found)
}

func (a *app) namedOrAll(ctx context.Context, s *connection, names []string) ([]*jobs.Batch, error) {
	if len(names) == 0 {
		return s.Batches(ctx, func(err error) { a.console.warn("%v", err) })
	}
	batches := make([]*jobs.Batch, len(names))
	for i, name := range names {
		var err error
		batches[i], err = findBatch(ctx, s, name)
		if err != nil {
			return nil, err
		}
	}
	return batches, nil
}
