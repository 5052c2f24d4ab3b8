package batch

import (
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"gradestream/internal/jobs"
)

func TestABatchWithoutManifestAndResultsIsALoss(t *testing.T) {
	admin, reader, js := withReader(t)
	ctx := t.Context()
	b := create(t, admin, "hw", 2)
	blobs, err := js.Stream(ctx, "GRADESTREAM_BLOBS")
	must(t, err)
	must(t, blobs.Purge(ctx, jetstream.WithPurgeSubject("gradestream.blobs."+b.ID+".>")))

	losses, err := FindLosses(ctx, reader, []*jobs.Batch{b.Batch})
	must(t, err)
	same(t, losses, []Loss{{Batch: b.Batch, Tasks: 2}})
}
