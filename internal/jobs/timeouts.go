package jobs

import (
	"context"
	"fmt"
)

// maxWriteTimeouts unanswered writes in a row, about 14 s, mean that a stream has stopped storing.
const maxWriteTimeouts = 3

var errNotStoring = fmt.Errorf("%w, or its disk has failed: it answers but stores nothing; see its log, make room and restart it", ErrNoRoom)

// writeTimeouts recognises a server that has met a write error. Such a server leaves every
// further write to the stream unanswered, and says why only in its own log.
type writeTimeouts struct {
	writes  int
	lastSeq uint64
}

// showWriteFailure is called after each unanswered write. It says nothing of a replicated
// stream, whose silence may be an election, and which moves to a sound server.
func (q *writeTimeouts) showWriteFailure(ctx context.Context, s *stream) bool {
	ctx, cancel := context.WithTimeout(ctx, firstTimeout)
	defer cancel()
	found, err := s.client.js.Stream(ctx, s.config.Name)
	if err != nil || found.CachedInfo().Config.Replicas > 1 {
		q.writes = 0
		return false
	}
	if last := found.CachedInfo().State.LastSeq; last != q.lastSeq {
		*q = writeTimeouts{lastSeq: last}
	}
	q.writes++
	return q.writes >= maxWriteTimeouts
}
