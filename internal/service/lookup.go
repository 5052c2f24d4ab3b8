package service

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/text/unicode/norm"

	"gradestream/internal/batch"
	"gradestream/internal/grading"
	"gradestream/internal/jobs"
)

// findBatch looks up a batch that the user named.
func (c *connection) findBatch(ctx context.Context, name string) (*jobs.Batch, error) {
	if err := jobs.CheckName(name); err != nil {
		return nil, badInput(err)
	}
	found, err := c.client.Batch(ctx, name)
	if errors.Is(err, jobs.ErrNoBatch) {
		return nil, fmt.Errorf("%w (in %s; 'submit status' lists the batches)", err, c.where)
	}
	return found, err
}

func (c *connection) openBatch(ctx context.Context, name string) (*batch.Batch, error) {
	found, err := c.findBatch(ctx, name)
	if err != nil {
		return nil, err
	}
	return batch.Open(ctx, c.client, found)
}

func (c *connection) namedOrAll(ctx context.Context, names []string) ([]*jobs.Batch, error) {
	if len(names) == 0 {
		return c.client.Batches(ctx, func(err error) { c.warnf("%v", err) })
	}
	batches := make([]*jobs.Batch, len(names))
	for i, name := range names {
		var err error
		batches[i], err = c.findBatch(ctx, name)
		if err != nil {
			return nil, err
		}
	}
	return batches, nil
}

func (c *connection) openGrading(ctx context.Context, name string) (*batch.Batch, error) {
	b, err := c.openBatch(ctx, name)
	if err == nil && b.Kind == grading.Solve {
		return nil, badInputf("batch %s solved datasets, and has no submissions", name)
	}
	return b, err
}

// namesIn finds the submissions that a user gave by name or id. It returns nil if none is given.
func namesIn(b *batch.Batch, wanted []string) (map[string]bool, error) {
	if len(wanted) == 0 {
		return nil, nil
	}
	names := map[string]bool{}
	for _, one := range wanted {
		found := b.Manifest.NamesFor(norm.NFC.String(one))
		if len(found) == 0 {
			return nil, badInputf("batch %s has no submission %q", b.Name, one)
		}
		for _, name := range found {
			names[name] = true
		}
	}
	return names, nil
}
