package broker

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"
)

func embed(tb testing.TB, store string, log zerolog.Logger) *Conn {
	tb.Helper()
	conn, err := Embed(tb.Context(), store, Options{Log: log})
	check(tb, err)
	tb.Cleanup(conn.Close)
	return conn
}

func stream(tb testing.TB, conn *Conn) jetstream.Stream {
	tb.Helper()
	config := jetstream.StreamConfig{Name: "S", Subjects: []string{"s.*"}, MaxMsgsPerSubject: 1}
	s, err := must(jetstream.New(conn.Conn)).CreateOrUpdateStream(tb.Context(), config)
	check(tb, err)
	return s
}

// put stores a message, repeating as a caller must across a takeover.
func put(conn *Conn, key int) (err error) {
	js := must(jetstream.New(conn.Conn))
	for attempt, began := 1, time.Now(); time.Since(began) < patience; attempt++ {
		ctx, cancel := context.WithTimeout(context.Background(), 300*time.Millisecond)
		_, err = js.Publish(ctx, fmt.Sprint("s.", key), []byte("data"))
		cancel()
		if err == nil {
			break
		}
		_ = takeoverBackoff.Sleep(context.Background(), attempt)
	}
	return err
}

func wantMessages(t *testing.T, conn *Conn, want uint64) {
	t.Helper()
	if got := stream(t, conn).CachedInfo().State.Msgs; got != want {
		t.Errorf("the stream holds %d messages, want %d", got, want)
	}
}

func TestEmbeddedServerIsPrivateAndDurable(t *testing.T) {
	store := filepath.Join(t.TempDir(), "new", "store")
	conn := embed(t, store, zerolog.Logger{})
	srv := conn.store.host.server
	if config := srv.JetStreamConfig(); srv.Addr() != nil || !config.SyncAlways || config.MaxStore != storageLimit {
		t.Errorf("listens on %v with %+v", srv.Addr(), config)
	}
	if conn.Where() != store || conn.MaxPayload() != 1<<20 {
		t.Errorf("Where() = %q, MaxPayload() = %d", conn.Where(), conn.MaxPayload())
	}
	check(t, checkPrivate(store))
	check(t, checkPrivate(filepath.Join(store, socketFolder)))
	stream(t, conn)
	check(t, put(conn, 1))
	check(t, conn.Fault())
	conn.Close()
	wantMessages(t, embed(t, store, zerolog.Nop()), 1)
}

func TestGuestTakesOver(t *testing.T) {
	for name, test := range map[string]struct {
		folder string
		kill   bool
	}{
		"exit":            {"s", false},
		"kill":            {"s", true},
		"long path, exit": {strings.Repeat("long", 40), false},
		"long path, kill": {strings.Repeat("long", 40), true},
	} {
		t.Run(name, func(t *testing.T) {
			store := filepath.Join(t.TempDir(), test.folder)
			owner := exec.CommandContext(t.Context(), must(os.Executable()))
			owner.Env, owner.Stderr = append(os.Environ(), ownerVariable+"="+store), os.Stderr
			stdin, stdout := must(owner.StdinPipe()), must(owner.StdoutPipe())
			check(t, owner.Start())
			_, err := bufio.NewReader(stdout).ReadString('\n')
			check(t, err)
			firstFolder, _ := recordedFolder(store)

			log := make(logLines, 1000)
			guest := embed(t, store, zerolog.New(log))
			sub := must(guest.SubscribeSync("news"))
			stream(t, guest)
			check(t, put(guest, 1))
			if test.kill {
				check(t, owner.Process.Kill())
			}
			check(t, stdin.Close())
			if err := owner.Wait(); !test.kill {
				check(t, err)
			}
			log.await(t, "serving the store")
			log.await(t, "reconnected")
			check(t, put(guest, 2))

			late := embed(t, store, zerolog.Nop())
			wantMessages(t, late, 2)
			check(t, late.Publish("news", nil))
			late.Close()
			_, err = sub.NextMsg(patience)
			check(t, err)

			secondFolder, _ := recordedFolder(store)
			guest.Close()
			for _, folder := range []string{firstFolder, secondFolder} {
				if _, err := os.Stat(folder); err == nil {
					t.Errorf("%s was left behind", folder)
				}
			}
		})
	}
}

func TestRacingUsersLoseNothing(t *testing.T) {
	const users, rounds = 8, 10
	store := t.TempDir()
	first := embed(t, store, zerolog.Nop())
	stream(t, first)
	first.Close()
	var group errgroup.Group
	for user := range users {
		group.Go(func() error {
			for round := range rounds {
				conn, err := Embed(t.Context(), store, Options{})
				if err != nil {
					return err
				}
				err = put(conn, user*rounds+round)
				conn.Close()
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	check(t, group.Wait())
	wantMessages(t, embed(t, store, zerolog.Nop()), users*rounds)
}

func TestUnusableStores(t *testing.T) {
	open := func(store string) error {
		_, err := Embed(t.Context(), store, Options{Wait: true})
		return err
	}
	file := writeFile(t, nil)
	wantError(t, open(file), "is a file")
	wantError(t, open(filepath.Join(file, "below")), "cannot create")

	store := t.TempDir()
	obstacle := filepath.Join(store, "jetstream")
	check(t, os.WriteFile(obstacle, nil, 0o600))
	wantError(t, open(store), "start the embedded server", "not a directory")
	check(t, os.Remove(obstacle))
	embed(t, store, zerolog.Nop()) // the failure released the lock

	t.Run("read-only", func(t *testing.T) {
		if os.Geteuid() == 0 || runtime.GOOS == "windows" {
			t.Skip("mode bits do not bind this user")
		}
		store := filepath.Join(t.TempDir(), "store")
		check(t, os.Mkdir(store, 0o500))
		wantError(t, open(store), "writable")
	})
}

func TestFaultReportsAFailedWrite(t *testing.T) {
	t.Parallel()
	store := t.TempDir()
	conn := embed(t, store, zerolog.Nop())
	stream(t, conn)
	blocks := filepath.Join(store, "jetstream", "$G", "streams", "S", "msgs")
	check(t, os.RemoveAll(blocks))
	check(t, os.WriteFile(blocks, nil, 0o600))
	js := must(jetstream.New(conn.Conn))
	for i := range 20 { // enough to need a new block file
		if _, err := js.Publish(t.Context(), fmt.Sprint("s.", i), make([]byte, 1<<19)); err != nil {
			break
		}
	}
	wantError(t, conn.Fault(), "cannot store", "write error")
}

func BenchmarkEmbedAndClose(b *testing.B) {
	store := b.TempDir()
	first := embed(b, store, zerolog.Nop())
	stream(b, first)
	first.Close()
	for b.Loop() {
		must(Embed(b.Context(), store, Options{})).Close()
	}
}
