package batch

import (
	"errors"
	"testing"
	"time"

	"gradestream/internal/grading"
	"gradestream/internal/jobs"
)

func records(t *testing.T, client *jobs.Client, s Stream) (all []grading.Record) {
	t.Helper()
	s.Record = func(record grading.Record) error { all = append(all, record); return nil }
	s.Flush = func() error { return nil }
	s.Unreadable = func(err error) { t.Error(err) }
	must(t, s.Read(t.Context(), client))
	return all
}

func TestCursorResumesAfterEveryRecord(t *testing.T) {
	ctx, client := connect(t)
	kept, deleted := create(t, client, "kept", 2), create(t, client, "deleted", 2)
	solve(t, kept, 1)
	solve(t, deleted, 0)
	must(t, client.DeleteBatch(ctx, deleted.Batch))
	solve(t, deleted, 1) // As a late worker would.
	solve(t, kept, 0)

	all := records(t, client, Stream{})
	var cases []int
	for i, record := range all {
		cases = append(cases, record.Case)
		after, err := ParseCursor(record.Cursor)
		must(t, err)
		same(t, records(t, client, Stream{After: after}), all[i+1:])
	}
	same(t, cases, []int{4, 5, 6, 1, 2, 3})
}

func TestSinceReplacesTheWholeCursor(t *testing.T) {
	_, client := connect(t)
	solve(t, create(t, client, "hw", 1), 0)
	same(t, records(t, client, Stream{Since: time.Unix(1, 0), After: Cursor{1, 2}}), records(t, client, Stream{}))
}

func TestForeignCursorsAreRefused(t *testing.T) {
	ctx, client := connect(t)
	for _, text := range []string{"", "1-1", "c0-1", "c1-0", "c1--1", "c01-1", "c1-1x"} {
		if _, err := ParseCursor(text); !errors.Is(err, ErrCursor) {
			t.Errorf("%q gave %v", text, err)
		}
	}
	if err := (Stream{After: Cursor{9, 1}}).Read(ctx, client); !errors.Is(err, ErrCursor) {
		t.Errorf("a cursor past the end gave %v", err)
	}
}
