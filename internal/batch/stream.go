package batch

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"gradestream/internal/grading"
	"gradestream/internal/jobs"
	"gradestream/internal/wait"
	"gradestream/internal/wire"
)

// Cursor is a place in the results stream: so many records into a message.
type Cursor struct {
	Sequence uint64
	Records  int
}

// ErrCursor means that a cursor does not come from this stream.
var ErrCursor = errors.New("not a cursor of this results stream; take one from the output of replay --all")

func (c Cursor) String() string {
	return "c" + strconv.FormatUint(c.Sequence, 10) + "-" + strconv.Itoa(c.Records)
}

// ParseCursor reads what String wrote.
func ParseCursor(text string) (Cursor, error) {
	sequence, records, _ := strings.Cut(strings.TrimPrefix(text, "c"), "-")
	var c Cursor
	c.Sequence, _ = strconv.ParseUint(sequence, 10, 64)
	c.Records, _ = strconv.Atoi(records)
	if c.String() != text || c.Sequence == 0 || c.Records < 1 {
		return Cursor{}, fmt.Errorf("%q is %w", text, ErrCursor)
	}
	return c, nil
}

// Stream reads the records of all batches in the order in which they were stored.
type Stream struct {
	After Cursor
	// Since, unless it is zero, takes the place of After.
	Since  time.Time
	Follow bool

	Record func(grading.Record) error
	// Flush is called after each message's records.
	Flush      func() error
	Unreadable func(error)
}

// Read returns at the end of the stream or, with Follow, when ctx ends.
func (s Stream) Read(ctx context.Context, client *jobs.Client) (err error) {
	more := make(chan struct{}, 1)
	if s.Follow {
		stop, err := client.OnDone(jobs.AnyBatch, func(int) { wait.Notify(more) })
		if err != nil {
			return err
		}
		defer stop()
	}
	if !s.Since.IsZero() {
		s.After = Cursor{}
		s.After.Sequence, err = client.SequenceAt(ctx, s.Since)
		if err != nil {
			return err
		}
	}
	for next := s.After.Sequence; ; {
		last, err := client.LastSequence(ctx)
		if err != nil {
			return err
		}
		if s.After.Records > 0 && s.After.Sequence > last {
			return fmt.Errorf("%q is %w", s.After, ErrCursor)
		}
		wanted := map[string]bool{}
		if err := client.Scan(ctx, next, last, func(entry jobs.Entry) error { return s.visit(ctx, client, entry, wanted) }); err != nil || !s.Follow {
			return err
		}
		next = max(next, last+1)
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-more:
		case <-time.After(checkInterval):
		}
	}
}

// visit skips what late workers wrote for deleted batches. wanted remembers, by id, which are not.
func (s Stream) visit(ctx context.Context, client *jobs.Client, entry jobs.Entry, wanted map[string]bool) error {
	if entry.Fault != nil {
		s.Unreadable(entry.Fault)
		return nil
	}
	result := entry.Result
	if _, known := wanted[result.BatchID]; !known {
		_, err := client.Current(ctx, result.Batch, result.BatchID)
		if err != nil && !errors.Is(err, jobs.ErrNoBatch) && !wire.Unreadable(err) {
			return err
		}
		wanted[result.BatchID] = !errors.Is(err, jobs.ErrNoBatch)
	}
	if !wanted[result.BatchID] {
		return nil
	}
	at := Cursor{Sequence: entry.Sequence}
	for record := range result.Records() {
		at.Records++
		if at.Sequence == s.After.Sequence && at.Records <= s.After.Records {
			continue
		}
		record.Cursor = at.String()
		if err := s.Record(record); err != nil {
			return err
		}
	}
	return s.Flush()
}
