package broker

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
)

var logConfig = jetstream.StreamConfig{Name: "L", Subjects: []string{"l.*"}}

type message struct {
	owner int
	data  []byte
}

// wantLog requires the live messages of all those up to last, and little else in the files.
func wantLog(t *testing.T, store string, live map[uint64]message, last uint64) {
	t.Helper()
	conn, js := openStore(t, store, logConfig)
	defer conn.Close()
	stream := must(js.Stream(t.Context(), "L"))
	state := must(stream.Info(t.Context(), jetstream.WithDeletedDetails(true))).State
	deleted := state.FirstSeq - 1 + uint64(len(state.Deleted))
	if state.LastSeq != last || state.Msgs != uint64(len(live)) || deleted != last-state.Msgs {
		t.Fatalf("%+v, want %d messages up to %d", state, len(live), last)
	}
	for sequence := range last {
		got, err := stream.GetMsg(t.Context(), sequence+1)
		want, isLive := live[sequence+1]
		if isLive && (err != nil || !bytes.Equal(got.Data, want.data)) || !isLive && !errors.Is(err, jetstream.ErrMsgNotFound) {
			t.Fatalf("message %d of %d (live: %t) is wrong: %v", sequence+1, last, isLive, err)
		}
	}
	if size := folderSize(filepath.Join(streamsFolder(store), "L")); size > state.Bytes+32<<10 {
		t.Fatalf("%d bytes of files hold %d of messages", size, state.Bytes)
	}
}

// Each round adds messages of four owners, deletes some owners', and compacts.
func TestCompactionKeepsExactlyWhatIsNotDeleted(t *testing.T) {
	t.Parallel()
	const owners, rounds, perRound = 4, 5, 60
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random, store := rand.New(rand.NewPCG(seed, 0)), t.TempDir()
			live, last := map[uint64]message{}, uint64(0)
			for round := range rounds {
				conn, js := openStore(t, store, logConfig)
				stream := must(js.CreateStream(t.Context(), logConfig))
				for range perRound {
					last++
					next := message{random.IntN(owners), bytes.Repeat([]byte{byte(last)}, 5000+random.IntN(400_000))}
					ack, err := js.Publish(t.Context(), fmt.Sprint("l.", next.owner), next.data, jetstream.WithExpectLastSequence(last-1))
					check(t, err)
					live[ack.Sequence] = next
				}
				// The third round deletes all.
				deleted := 2
				if round == 2 {
					deleted = owners
				}
				for _, owner := range random.Perm(owners)[:deleted] {
					check(t, stream.Purge(t.Context(), jetstream.WithPurgeSubject(fmt.Sprint("l.", owner))))
					maps.DeleteFunc(live, func(_ uint64, m message) bool { return m.owner == owner })
				}
				check(t, conn.CompactAndClose(t.Context()))

				wantLog(t, store, live, last)
			}
		})
	}
}

func TestGuestLeavesTheOwnersFilesAlone(t *testing.T) {
	t.Parallel()
	store := t.TempDir()
	_, js := openStore(t, store, logConfig)
	stream := must(js.CreateStream(t.Context(), logConfig))
	must(js.Publish(t.Context(), "l.kept", []byte("kept")))
	must(js.Publish(t.Context(), "l.gone", make([]byte, 100_000)))
	check(t, stream.Purge(t.Context(), jetstream.WithPurgeSubject("l.gone")))
	before := folderSize(streamsFolder(store))
	guest, _ := openStore(t, store, logConfig)
	if err := guest.CompactAndClose(t.Context()); err != nil && !errors.Is(err, ErrStoreInUse) {
		t.Fatal(err)
	}
	if after := folderSize(streamsFolder(store)); after < before {
		t.Errorf("the files shrank from %d to %d bytes under a running server", before, after)
	}
	must(js.Publish(t.Context(), "l.later", nil))
}
