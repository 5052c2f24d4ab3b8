package jobs

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"gradestream/internal/testkit"
	"gradestream/internal/wire"
)

func TestUpdateKeepsUnknownFields(t *testing.T) {
	c, _ := prepared(t)
	batch := create(t, c, "hw", 1)
	const later = `"owner":{"id":12345678901234567890}`
	store(t, c, batchesPrefix+"hw", nil, bytes.Replace(wire.Encode(batch), []byte("{"), []byte("{"+later+","), 1))
	for _, cancelled := range []bool{true, false} {
		must(t, c.update(t.Context(), batch, func(b *Batch) { b.Cancelled = cancelled }))
		record, err := c.state.last(t.Context(), batchesPrefix+"hw")
		must(t, err)
		stored, err := decodeBatch(record)
		must(t, err)
		if stored.Cancelled != cancelled || !bytes.Contains(record.Data, []byte(later)) {
			t.Fatalf("with cancelled %t the record is %s", cancelled, record.Data)
		}
	}
}

func TestMendingReplacesDamagedChunksOnly(t *testing.T) {
	c, _ := prepared(t, maxPayload(4096))
	blobs := c.Blobs("id")
	size := blobs.chunkSize()
	data, ref := noise(4 * size)
	ref.Shared = true
	store(t, c, blobs.subject(ref, size, 0), nats.Header{versionHeader: {"1"}}, data[:size])
	store(t, c, blobs.subject(ref, size, 1), nats.Header{versionHeader: {"1"}}, data[:size])
	store(t, c, blobs.subject(ref, size, 2), nil, data[2*size:3*size])
	must(t, blobs.Repairing().Put(t.Context(), ref, data))
	wantBlob(t, blobs, ref, data)
	state, err := c.blobs.status(t.Context())
	must(t, err)
	same(t, "first sequence and chunks", [2]uint64{state.FirstSeq, state.Msgs}, [2]uint64{1, 4})
}

func TestOverflowDeletedUnderAReaderIsNoDamage(t *testing.T) {
	c, _ := prepared(t, maxPayload(4096))
	batch := create(t, c, "hw", 1)
	must(t, c.PublishResult(t.Context(), batch.TaskRef(0), solved(strings.Repeat("x", 10_000)+"\n")))
	pointer, err := c.results.last(t.Context(), resultsPrefix+batch.TaskRef(0).key())
	must(t, err)
	must(t, c.blobs.purge(t.Context(), blobsPrefix+">"))
	_, err = c.openResult(t.Context(), pointer)
	wantError(t, err, wire.ErrDamaged)
	must(t, c.DeleteBatch(t.Context(), batch))
	_, err = c.openResult(t.Context(), pointer)
	wantError(t, err, ErrGone)
}

func TestLateTaskIsHandedBack(t *testing.T) {
	c := connect(t, testkit.Server(t))
	// The test stands in for the lane, whose stream does not exist.
	queue := &Queue{Lane: Lane{Small, "slow"}, AckWait: time.Hour, client: c}
	pulls, err := c.conn.SubscribeSync("$JS.API.CONSUMER.MSG.NEXT." + Small.Stream() + ".slow")
	must(t, err)
	answers, err := c.conn.SubscribeSync("answers")
	must(t, err)
	_, err = queue.Pull()
	wantError(t, err, nats.ErrTimeout)
	pull, err := pulls.NextMsg(testkit.Patience)
	must(t, err)
	must(t, c.conn.PublishRequest(pull.Reply, answers.Subject, []byte("{}")))
	answer, err := answers.NextMsg(testkit.Patience)
	must(t, err)
	same(t, "answer", string(answer.Data), "-NAK")
}
