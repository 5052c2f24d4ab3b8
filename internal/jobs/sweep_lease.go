package jobs

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"gradestream/internal/wait"
	"gradestream/internal/wire"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	leaseSubject = statePrefix + "sweep"
	leaseTime    = 30 * time.Second
	// purgeTime leaves the rest of the lease for a purge that is slow to arrive.
	purgeTime = leaseTime / 3
	// maxLeaseTime bounds the wait for a record that claims more.
	maxLeaseTime = 10 * time.Minute
)

var errLeaseSpent = errors.New("the broker was too slow to sweep it; the next delete tries again")

// lease says that shared blobs are being purged. It holds no clock time: whoever
// waits counts its seconds from first seeing it, so clocks need not agree.
type lease struct {
	Version int `json:"version"`
	// Holder is random. By it a sweeper knows its own write when the answer was lost.
	Holder  string `json:"holder"`
	Seconds int    `json:"seconds"`
}

type heldLease struct {
	revision uint64
	// since is a time before the lease was stored.
	since time.Time
}

func (c *Client) takeLease(ctx context.Context) (heldLease, error) {
	for {
		if err := c.awaitSweep(ctx); err != nil {
			return heldLease{}, err
		}
		since, mine := time.Now(), wire.Encode(&lease{Version: wire.Lease.Version, Holder: rand.Text(), Seconds: int(leaseTime.Seconds())})
		if err := c.state.putOnce(ctx, leaseSubject, nil, mine); err != nil {
			return heldLease{}, err
		}
		stored, err := c.state.last(ctx, leaseSubject)
		if err != nil {
			return heldLease{}, err
		}
		if stored != nil && bytes.Equal(stored.Data, mine) {
			return heldLease{stored.Sequence, since}, nil
		}
	}
}

// dropLease leaves a later lease alone.
func (c *Client) dropLease(ctx context.Context, revision uint64) error {
	return c.state.purge(ctx, leaseSubject, jetstream.WithPurgeSequence(revision+1))
}

// awaitSweep returns when the sweep that is under way, if any, has ended or its lease has run out.
// A later sweep need not be waited for: it sees all that was stored before this call.
func (c *Client) awaitSweep(ctx context.Context) error {
	first, err := c.state.last(ctx, leaseSubject)
	if first == nil {
		return err
	}
	seen, length, warned := time.Now(), leaseLength(first.Data), false
	backoff := wait.Backoff{First: 2 * time.Millisecond, Limit: 250 * time.Millisecond}
	for try := 1; time.Since(seen) < length; try++ {
		if !warned && time.Since(seen) > firstTimeout {
			warned = true
			c.opts.Log.Warn().Stringer("at_most", length).Msg("waiting for a delete to finish its sweep")
		}
		if err := backoff.Sleep(ctx, try); err != nil {
			return err
		}
		if current, err := c.state.last(ctx, leaseSubject); current == nil || current.Sequence != first.Sequence {
			return err
		}
	}
	return c.dropLease(ctx, first.Sequence)
}

func leaseLength(data []byte) time.Duration {
	if held, _ := wire.Decode(wire.Lease, data, func(l *lease) int { return l.Version }); held != nil && held.Seconds > 0 {
		return time.Duration(min(held.Seconds, int(maxLeaseTime.Seconds()))) * time.Second
	}
	return leaseTime
}
