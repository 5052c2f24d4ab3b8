package jobs

import (
	"strings"
	"testing"
	"time"

	"gradestream/internal/grading"
	"gradestream/internal/wire"
)

func TestFirstResultStands(t *testing.T) {
	c, _ := prepared(t)
	task := create(t, c, "hw", 1).TaskRef(0)
	must(t, c.PublishResult(t.Context(), task, solved("first\n")))
	must(t, c.PublishResult(t.Context(), task, solved("second\n")))
	result, err := c.Result(t.Context(), task)
	must(t, err)
	same(t, "output", result.Output, "first\n")
	last, err := c.LastSequence(t.Context())
	must(t, err)
	same(t, "messages", last, 1)
}

func TestOverflow(t *testing.T) {
	c, _ := prepared(t, maxPayload(4096))
	batch := create(t, c, "hw", 2)
	manySpans := &grading.Result{}
	for i := range 500 {
		manySpans.Spans = append(manySpans.Spans, grading.Span{Problem: "p", FirstCase: i + 1, Cases: 1, Verdict: grading.WA, Message: "why"})
	}
	for task, want := range []*grading.Result{solved(strings.Repeat("é", 9000) + "\n"), manySpans} {
		must(t, c.PublishResult(t.Context(), batch.TaskRef(task), want))
		got, err := c.Result(t.Context(), batch.TaskRef(task))
		must(t, err)
		same(t, "result", got, want)
	}
	msg, err := c.results.last(t.Context(), resultsPrefix+batch.TaskRef(0).key())
	must(t, err)
	pointer, err := wire.DecodeResult(msg.Data)
	must(t, err)
	same(t, "verdicts beside the pointer", pointer.Spans, solved("").Spans)

	must(t, c.blobs.purge(t.Context(), blobsPrefix+">"))
	_, err = c.Result(t.Context(), batch.TaskRef(0))
	wantError(t, err, wire.ErrDamaged)
}

// withGaps leaves results 3, 4 and 7 of 8.
func withGaps(t *testing.T) *Client {
	t.Helper()
	c, _ := prepared(t)
	kept, deleted := create(t, c, "kept", 8), create(t, c, "deleted", 8)
	for task, batch := range []*Batch{deleted, deleted, kept, kept, deleted, deleted, kept, deleted} {
		must(t, c.PublishResult(t.Context(), batch.TaskRef(task), solved("x\n")))
	}
	must(t, c.DeleteBatch(t.Context(), deleted))
	return c
}

func scan(t *testing.T, c *Client, from, to uint64) (results, faults []uint64) {
	t.Helper()
	must(t, c.Scan(t.Context(), from, to, func(entry Entry) error {
		if entry.Fault != nil {
			faults = append(faults, entry.Sequence)
		} else {
			results = append(results, entry.Sequence)
		}
		return nil
	}))
	return results, faults
}

func TestScanPassesGapsAndReportsDamage(t *testing.T) {
	c := withGaps(t)
	results, faults := scan(t, c, 0, 8)
	same(t, "results", results, []uint64{3, 4, 7})
	same(t, "faults", faults, nil)

	store(t, c, resultsPrefix+"id.0", nil, []byte("{"))
	must(t, c.PublishResult(t.Context(), create(t, c, "late", 1).TaskRef(0), solved("x\n")))
	results, faults = scan(t, c, 5, 10)
	same(t, "results", results, []uint64{7, 10})
	same(t, "faults", faults, []uint64{9})
}

func TestSequenceAt(t *testing.T) {
	c := withGaps(t)
	stored := map[uint64]time.Time{}
	for _, sequence := range []uint64{3, 4, 7} {
		msg, err := c.results.next(t.Context(), resultsPrefix+">", sequence)
		must(t, err)
		stored[sequence] = msg.Time
	}
	for _, at := range stored {
		for _, since := range []time.Time{at.Add(-time.Hour), at, at.Add(1)} {
			var want []uint64
			for _, sequence := range []uint64{3, 4, 7} {
				if !stored[sequence].Before(since) {
					want = append(want, sequence)
				}
			}
			from, err := c.SequenceAt(t.Context(), since)
			must(t, err)
			got, _ := scan(t, c, from, 8)
			same(t, "results since "+since.String(), got, want)
		}
	}
}
