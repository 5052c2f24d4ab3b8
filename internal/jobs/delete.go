package jobs

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	tombstonesPrefix = statePrefix + "deleted."
	// lateWriteWindow is how long a worker may still write for a batch that was deleted under it.
	lateWriteWindow = 10 * time.Minute
)

// tombstone remembers a deleted id until what late workers wrote for it has been swept.
type tombstone struct {
	Version int `json:"version"`
}

// DeleteBatch removes a batch with its tasks, results and own blobs. It marks the
// batch first, so one that is cut short is never taken for a whole batch, and can be repeated.
func (c *Client) DeleteBatch(ctx context.Context, batch *Batch) error {
	mark := func() error {
		if err := c.update(ctx, batch, func(b *Batch) { b.Deleting = true }); !errors.Is(err, ErrNoBatch) {
			return err
		}
		return nil
	}
	markErr := mark()
	// On a full broker the purge must come first: it is what makes room for the mark.
	if markErr != nil && !errors.Is(markErr, ErrNoRoom) {
		return markErr
	}
	c.announce(stoppedSubject(batch.ID), nil)
	if err := c.purgeID(ctx, batch.ID); err != nil {
		return err
	}
	if err := c.state.publish(ctx, &nats.Msg{Subject: tombstonesPrefix + batch.ID, Data: encode(&tombstone{Version})}); err != nil && !errors.Is(err, ErrNoRoom) {
		return err
	}
	marked, err := c.Batch(ctx, batch.Name)
	if errors.Is(err, ErrNoBatch) || err == nil && marked.ID != batch.ID {
		return nil
	}
	if err != nil {
		return err
	}
	// Only up to this revision: the name may be taken again at any moment.
	return c.state.purge(ctx, batchesPrefix+batch.Name, jetstream.WithPurgeSequence(marked.revision+1))
}

func (c *Client) purgeID(ctx context.Context, id string) error {
	for class, tasks := range c.tasks {
		if err := tasks.purge(ctx, tasksFilter(class, id)); err != nil {
			return err
		}
	}
	return errors.Join(
		c.results.purge(ctx, resultsPrefix+id+".*"),
		c.blobs.purge(ctx, blobsPrefix+id+".>"),
		c.state.purge(ctx, attemptsPrefix+id+".*"),
	)
}

// Sweep frees what deleted batches left behind.
func (c *Client) Sweep(ctx context.Context) error { return c.sweep(ctx, time.Now()) }

func (c *Client) sweep(ctx context.Context, now time.Time) error {
	return c.state.each(ctx, tombstonesPrefix+"*", func(msg *jetstream.RawStreamMsg) error {
		if now.Sub(msg.Time) < lateWriteWindow {
			return nil
		}
		if err := c.purgeID(ctx, strings.TrimPrefix(msg.Subject, tombstonesPrefix)); err != nil {
			return err
		}
		return c.state.purge(ctx, msg.Subject)
	})
}
