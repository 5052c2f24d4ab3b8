package batch

import (
	"context"
	"testing"

	"github.com/nats-io/nats.go"

	"gradestream/internal/grading"
	"gradestream/internal/jobs"
	"gradestream/internal/testkit"
)

func TestFollowerOfAnEmbeddedStoreNamesAGapAndLeavesIt(t *testing.T) {
	t.Parallel()
	conn, err := nats.Connect(testkit.Server(t).ClientURL())
	must(t, err)
	t.Cleanup(conn.Close)
	client, err := jobs.New(conn, jobs.Options{Embedded: true})
	must(t, err)
	t.Cleanup(client.Close)
	b := create(t, client, "hw", 2)
	must(t, b.Publish(t.Context()))
	solve(t, b, 1)
	must(t, client.Dequeue(t.Context(), b.Batch))

	opened, err := Open(t.Context(), client, b.Batch)
	must(t, err)
	var verdicts []grading.Verdict
	var said []error
	reader := collect(t, &verdicts)
	reader.Stuck = func(err error) { said = append(said, err) }
	ctx, cancel := context.WithTimeout(t.Context(), testkit.Patience)
	defer cancel()
	must(t, opened.Follow(ctx, reader))
	same(t, verdicts, []grading.Verdict{grading.Pending, grading.OK})
	same(t, said, []error{Loss{Batch: b.Batch, Tasks: 1}})
	awaitQueued(t, b, false, false)
}
