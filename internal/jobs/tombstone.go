package jobs

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"gradestream/internal/wire"
)

// The server does not note on disk that a message was overwritten: when it rebuilds its index, as after
// a crash, it keeps each subject's newest. So once a batch's last record is purged, an earlier one can
// return at any later time. Tombstones are kept for good, to tell such a stale record from a batch.

const (
	tombstonesPrefix = statePrefix + "deleted."
	// lateWriteWindow is how long a worker may still write for a batch that was deleted under it.
	lateWriteWindow = 10 * time.Minute
)

// tombstone remembers a deleted id.
type tombstone struct {
	Version int `json:"version"`
	// Swept is set once what late workers wrote for the id has been purged.
	Swept bool `json:"swept,omitempty"`
}

// isStale reports whether a record has returned after its batch was deleted.
func (c *Client) isStale(ctx context.Context, batch *Batch) (bool, error) {
	if batch.Deleting {
		return false, nil
	}
	if deleted, err := c.state.last(ctx, tombstonesPrefix+batch.ID); deleted == nil {
		return false, err
	}
	// A deletion purges the manifest first. If it is back, an earlier release has resumed the record, and its results count.
	chunks, err := c.ManifestChunks(ctx, batch)
	return err == nil && chunks == 0, err
}

// sweep purges the late writes of deleted batches, and spares any id that a batch holds.
func (c *Client) sweep(ctx context.Context, now time.Time) error {
	batches, err := c.Batches(ctx, func(error) {})
	if err != nil {
		return err
	}
	inUse := map[string]bool{}
	for _, batch := range batches {
		inUse[batch.ID] = !batch.Deleting
	}
	return c.state.each(ctx, tombstonesPrefix+"*", func(msg *jetstream.RawStreamMsg) error {
		id := strings.TrimPrefix(msg.Subject, tombstonesPrefix)
		stored, err := wire.Decode(wire.Tombstone, msg.Data, func(t *tombstone) int { return t.Version })
		isReadable := err == nil
		if inUse[id] || now.Sub(msg.Time) < lateWriteWindow || isReadable && stored.Swept {
			return nil
		}
		if err := c.purgeID(ctx, id); err != nil || !isReadable {
			return err
		}
		err = c.state.put(ctx, msg.Subject, nil, wire.Encode(&tombstone{Version: wire.Tombstone.Version, Swept: true}), msg.Sequence)
		if errors.Is(err, errConflict) || errors.Is(err, ErrNoRoom) {
			// The next sweep comes to it again.
			return nil
		}
		return err
	})
}
