package service

import (
	"context"
	"errors"
	"slices"
	"time"

	"gradestream/internal/batch"
	"gradestream/internal/jobs"
	"gradestream/internal/wire"
)

// Cancel withdraws a batch's waiting tasks and stops its running ones. Its results stay.
func (s *Service) Cancel(ctx context.Context, name string) error {
	return s.withBroker(ctx, func(c *connection) error { return c.cancel(ctx, name) })
}

func (c *connection) cancel(ctx context.Context, name string) error {
	found, err := c.findBatch(ctx, name)
	if err != nil {
		return err
	}
	status, err := batch.StatusOf(ctx, c.client, found)
	if err != nil {
		return err
	}
	if status.State == batch.Finished {
		c.noticef("batch %s had already finished", name)
		return nil
	}
	if err := c.client.Cancel(ctx, found); err != nil {
		return err
	}
	c.noticef("batch %s is cancelled, with %d of %d tasks done", name, status.TasksDone, status.Tasks)
	return nil
}

// Delete removes batches with their results and data.
func (s *Service) Delete(ctx context.Context, names []string) error {
	return s.freeRoom(ctx, func(c *connection) error { return c.deleteNamed(ctx, names) })
}

// DeleteOlder removes every batch that was made longer ago than an age.
func (s *Service) DeleteOlder(ctx context.Context, age time.Duration) error {
	return s.freeRoom(ctx, func(c *connection) error { return c.deleteOlder(ctx, age) })
}

// freeRoom deletes batches, and gives the disk back what they and earlier ones held.
func (s *Service) freeRoom(ctx context.Context, deleteBatches func(*connection) error) error {
	return s.withBroker(ctx, func(c *connection) error {
		restore := c.conn.ReleaseReserve()
		defer restore()
		if err := deleteBatches(c); err != nil {
			return err
		}
		if err := c.warnNotFreed(c.client.Sweep(ctx)); err != nil {
			return err
		}
		if err := c.conn.CompactAndClose(ctx); err != nil {
			c.warnf("deleted data still takes room on the disk: %v; the next 'submit delete' tries again", err)
		}
		return context.Cause(ctx)
	})
}

func (c *connection) deleteNamed(ctx context.Context, names []string) error {
	// All names are found before any is deleted, so that a slip in one costs nothing.
	found := make([]*jobs.Batch, len(names))
	for i, name := range names {
		var err error
		found[i], err = c.findBatch(ctx, name)
		if err != nil && !errors.Is(err, wire.ErrDamaged) {
			return err
		}
	}
	for i, name := range names {
		var err error
		if found[i] != nil {
			err = c.client.DeleteBatch(ctx, found[i])
		} else {
			err = c.warnNotFreed(c.client.DeleteDamaged(ctx, name))
		}
		if err != nil {
			return err
		}
		c.noticef("deleted batch %s", name)
	}
	return nil
}

func (c *connection) deleteOlder(ctx context.Context, age time.Duration) error {
	old, err := c.namedOrAll(ctx, nil)
	if err != nil {
		return err
	}
	old = slices.DeleteFunc(old, func(b *jobs.Batch) bool { return time.Since(b.Created) < age })
	if len(old) == 0 {
		c.noticef("no batch is older than %s", age)
	}
	for _, b := range old {
		if err := c.client.DeleteBatch(ctx, b); err != nil {
			return err
		}
		c.noticef("deleted batch %s", b.Name)
	}
	return nil
}

// warnNotFreed turns data that had to be kept into a warning: the deletion itself succeeded.
func (c *connection) warnNotFreed(err error) error {
	if errors.Is(err, jobs.ErrNotFreed) {
		c.warnf("%v", err)
		return nil
	}
	return err
}
