package jobs

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"gradestream/internal/testkit"
	"gradestream/internal/wire"
)

// crashable returns a client, and a function that restarts its server without the index of the state, as a crash does.
func crashable(t *testing.T) (c *Client, crash func() *Client) {
	t.Helper()
	dir := t.TempDir()
	inDir := func(o *server.Options) { o.StoreDir = dir }
	running := testkit.Server(t, inDir)
	return connect(t, running), func() *Client {
		running.Shutdown()
		running.WaitForShutdown()
		must(t, os.Remove(filepath.Join(dir, "jetstream", "$G", "streams", "GRADESTREAM_STATE", "msgs", "index.db")))
		running = testkit.Server(t, inDir)
		return connect(t, running)
	}
}

func TestADeletedBatchStaysDeletedAfterACrash(t *testing.T) {
	for name, sweptAfter := range map[string]time.Duration{"at once": 0, "after the sweep": time.Hour} {
		t.Run(name, func(t *testing.T) {
			ctx := t.Context()
			c, crash := crashable(t)
			create(t, c, "kept", 1)
			deleted := create(t, c, "hw", 1)
			must(t, c.Cancel(ctx, deleted))
			must(t, c.DeleteBatch(ctx, deleted))
			must(t, c.sweep(ctx, time.Now().Add(sweptAfter)))

			c = crash()
			if _, err := c.record(ctx, "hw"); err != nil {
				t.Fatalf("the server no longer brings an overwritten record back: %v", err)
			}
			_, err := c.Batch(ctx, "hw")
			wantError(t, err, ErrNoBatch)
			listed, err := c.Batches(ctx, func(err error) { t.Error(err) })
			must(t, err)
			same(t, "batches", len(listed), 1)

			again, existed, err := c.CreateBatch(ctx, "hw", manifestOf(1))
			must(t, err)
			if existed || again.ID == deleted.ID {
				t.Fatal("the deleted batch was resumed")
			}
			must(t, c.PublishResult(ctx, again.TaskRef(0), solved("x\n")))
			c = crash()
			must(t, c.sweep(ctx, time.Now().Add(2*time.Hour)))
			_, err = c.Current(ctx, "hw", again.ID)
			must(t, err)
			_, err = c.Result(ctx, again.TaskRef(0))
			must(t, err)
		})
	}
}

func TestSweepSparesADeletedIDThatAnEarlierReleaseResumed(t *testing.T) {
	ctx := t.Context()
	c, _ := prepared(t)
	resumed := create(t, c, "hw", 1)
	store(t, c, tombstonesPrefix+resumed.ID, nil, wire.Encode(&tombstone{Version: wire.Tombstone.Version}))
	must(t, c.PublishResult(ctx, resumed.TaskRef(0), solved("x\n")))

	must(t, c.sweep(ctx, time.Now().Add(time.Hour)))
	_, err := c.Current(ctx, "hw", resumed.ID)
	must(t, err)
	_, err = c.Result(ctx, resumed.TaskRef(0))
	must(t, err)

	must(t, c.DeleteBatch(ctx, resumed))
	_, err = c.Result(ctx, resumed.TaskRef(0))
	wantError(t, err, ErrGone)
}
