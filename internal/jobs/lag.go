package jobs

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gradestream/internal/wait"
	"gradestream/internal/wire"

	"github.com/nats-io/nats.go/jetstream"
)

// Any replica answers a direct get, and one may lag behind the leader. A miss is
// therefore tried again, for about six seconds in all, before it counts as damage.
const lagTries = 16

var (
	// ErrGone means that a message was deleted between its listing and its reading.
	ErrGone       = errors.New("it is no longer stored")
	errUnreadable = fmt.Errorf("%w: the broker counts it but cannot read it", wire.ErrDamaged)
)

var lagBackoff = wait.Backoff{First: 2 * time.Millisecond, Limit: time.Second}

// stored reads a subject that the leader has listed.
func (s *stream) stored(ctx context.Context, subject string) (*jetstream.RawStreamMsg, error) {
	for try := range lagTries {
		if msg, err := s.last(ctx, subject); msg != nil || err != nil {
			return msg, err
		}
		listed, err := s.subjects(ctx, subject)
		if err != nil {
			return nil, err
		}
		if len(listed) == 0 {
			return nil, ErrGone
		}
		if err := lagBackoff.Sleep(ctx, try+1); err != nil {
			return nil, err
		}
	}
	return nil, errUnreadable
}
