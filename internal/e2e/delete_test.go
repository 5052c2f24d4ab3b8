package e2e

import (
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"gradestream/internal/testkit"
)

// storedBytes is the size of the results and the blobs.
func storedBytes(t *testing.T, js jetstream.JetStream) (sizes [2]uint64) {
	t.Helper()
	for i, name := range []string{"GRADESTREAM_RESULTS", "GRADESTREAM_BLOBS"} {
		stream, err := js.Stream(t.Context(), name)
		succeeds(t, err)
		sizes[i] = stream.CachedInfo().State.Bytes
	}
	return sizes
}

func TestDeleteFreesOneBatchAlone(t *testing.T) {
	for name, damaged := range map[string][]string{"whole": nil, "one damaged": {"a"}, "both damaged": {"a", "b"}} {
		t.Run(name, func(t *testing.T) {
			site := newSite(t)
			js := natsClient(t, site.UseServer())
			site.StartWorker()
			d := rollingDataset(2000)
			solve := func(batch string) string {
				return site.Output("solve", rolling, site.Write("a.in", d.input), "--batch", batch)
			}
			solve("kept")
			before := storedBytes(t, js)
			solve("a")
			solve("b")
			if grown := storedBytes(t, js); grown[0] <= before[0] || grown[1] <= before[1] {
				t.Fatalf("the bytes stored went from %v to %v", before, grown)
			}
			for _, batch := range damaged {
				_, err := js.Publish(t.Context(), "gradestream.state.batch."+batch, []byte(`{"version":1,"na`))
				succeeds(t, err)
			}

			site.Submit("delete", "a", "b").Exits(0).Says("deleted batch a", "deleted batch b")
			if after := storedBytes(t, js); after != before {
				t.Errorf("%v bytes are stored, want %v", after, before)
			}
			site.Submit("replay", "a").Exits(2)
			testkit.SameText(t, site.Output("replay", "kept"), d.answer)
			testkit.SameText(t, solve("a"), d.answer)
			site.Output("delete", "--older-than", "0s")
			if after := storedBytes(t, js); after != [2]uint64{} {
				t.Errorf("%v bytes are left", after)
			}
		})
	}
}

func TestDeleteLeavesANewerReleasesBatch(t *testing.T) {
	site := newSite(t)
	js := natsClient(t, site.UseServer())
	site.Submit("solve", poker, "--batch", "old", "--detach").Stdin(pokerSample.input).Exits(0)
	for subject, data := range map[string]string{"gradestream.state.batch.new": `{"version":99}`, "gradestream.blobs.shared.hash.4.0": "data"} {
		_, err := js.Publish(t.Context(), subject, []byte(data))
		succeeds(t, err)
	}
	site.Submit("delete", "new").Exits(1).Says("newer Gradestream")
	site.Submit("delete", "old").Exits(0).Says("deleted batch old", "was kept", "batch new")
	if storedBytes(t, js)[1] == 0 {
		t.Error("the shared blob is gone")
	}
}
