package jobs

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"gradestream/internal/blob"
	"gradestream/internal/testkit"
	"gradestream/internal/wire"
)

func noise(size int64) (content, blob.Ref) {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data, blob.Of(data)
}

func wantBlob(t *testing.T, blobs Blobs, ref blob.Ref, want []byte) {
	t.Helper()
	got, err := blob.Read(t.Context(), blobs, ref)
	must(t, err)
	if !bytes.Equal(got, want) {
		t.Fatalf("a blob of %d bytes came back changed", len(want))
	}
}

func TestBlobsAroundChunkBoundaries(t *testing.T) {
	for _, limit := range []int32{512, 4096, 1 << 20} {
		c, _ := prepared(t, maxPayload(limit))
		blobs := c.Blobs("id")
		chunk := blobs.chunkSize()
		for _, size := range []int64{0, 1, chunk - 1, chunk, chunk + 1, 3 * chunk} {
			data, ref := noise(size)
			must(t, blobs.Put(t.Context(), ref, data))
			wantBlob(t, blobs, ref, data)
		}
	}
}

func TestBlobOutlivesAChangeOfPayloadLimit(t *testing.T) {
	dir := t.TempDir()
	inDir := func(o *server.Options) { o.StoreDir = dir }
	first := testkit.Server(t, inDir, maxPayload(4096))
	c := connect(t, first)
	_, err := c.Prepare(t.Context(), nil)
	must(t, err)
	data, ref := noise(20_000)
	must(t, c.Blobs("id").Put(t.Context(), ref, data))
	first.Shutdown()
	first.WaitForShutdown()

	wantBlob(t, connect(t, testkit.Server(t, inDir)).Blobs("id"), ref, data)
}

func TestDamagedChunk(t *testing.T) {
	c, _ := prepared(t, maxPayload(4096))
	for name, test := range map[string]struct {
		version string
		change  func([]byte) []byte
		want    error
	}{
		"flipped":     {"1", func(b []byte) []byte { b[7] ^= 1; return b }, wire.ErrDamaged},
		"short":       {"1", func(b []byte) []byte { return b[1:] }, wire.ErrDamaged},
		"unversioned": {"", bytes.Clone, wire.ErrDamaged},
		"newer":       {"999", bytes.Clone, wire.ErrNewer},
		"missing":     {want: ErrNoBlob},
	} {
		t.Run(name, func(t *testing.T) {
			blobs := c.Blobs(name)
			size := blobs.chunkSize()
			data, ref := noise(3 * size)
			must(t, blobs.Put(t.Context(), ref, data))
			middle := blobs.subject(ref, size, 1)
			must(t, c.blobs.purge(t.Context(), middle))
			if test.change != nil {
				store(t, c, middle, nats.Header{versionHeader: {test.version}}, test.change(data[size:2*size]))
			}
			_, err := blob.Read(t.Context(), blobs, ref)
			wantError(t, err, test.want)
		})
	}
}

func TestConcurrentPutsStoreEachChunkOnce(t *testing.T) {
	c, _ := prepared(t, maxPayload(4096))
	data, ref := noise(10 * c.Blobs("").chunkSize())
	ref.Shared = true
	var puts errgroup.Group
	for _, id := range "abcdefgh" {
		puts.Go(func() error { return c.Blobs(string(id)).Put(t.Context(), ref, data) })
	}
	must(t, puts.Wait())
	state, err := c.blobs.status(t.Context())
	must(t, err)
	same(t, "chunks", state.Msgs, 10)
	wantBlob(t, c.Blobs("another"), ref, data)
}
