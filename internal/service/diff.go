package service

import (
	"context"

	"gradestream/internal/batch"
	"gradestream/internal/grading"
	"gradestream/internal/report/diff"
)

// Gradings are the verdicts of two batches, to be compared.
type Gradings struct{ Old, New *diff.Snapshot }

// Diff reads the verdicts of two gradings.
func (s *Service) Diff(ctx context.Context, oldName, newName string) (*Gradings, error) {
	gradings := &Gradings{}
	return gradings, s.withBroker(ctx, func(c *connection) error {
		old, err := c.openGrading(ctx, oldName)
		if err != nil {
			return err
		}
		current, err := c.openGrading(ctx, newName)
		if err != nil {
			return err
		}
		gradings.Old, err = c.snapshot(ctx, old)
		if err != nil {
			return err
		}
		gradings.New, err = c.snapshot(ctx, current)
		return err
	})
}

func (c *connection) snapshot(ctx context.Context, b *batch.Batch) (*diff.Snapshot, error) {
	snapshot := diff.NewSnapshot(b.Name, b.Manifest)
	return snapshot, c.read(ctx, b, false, func(result *grading.Result) error {
		snapshot.Add(result)
		return nil
	})
}
