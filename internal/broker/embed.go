package broker

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"gradestream/internal/wait"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"
)

const (
	lockName = "lock"
	// greetingTimeout bounds one wait for the owner's server to greet a guest.
	greetingTimeout = 2 * time.Second
	// ownerTimeout leaves an owner time to recover a large store before a guest gives up.
	ownerTimeout = time.Minute
)

var takeoverBackoff = wait.Backoff{First: 2 * time.Millisecond, Limit: 250 * time.Millisecond}

// Embed connects to the JetStream server of a store folder, which it creates if need be.
//
// The process that holds the folder's lock is its owner and runs the server, with no TCP port.
// The others are guests and reach that server over a private socket. When the owner exits or is
// killed, the guests reconnect, and the first to get the lock becomes the owner. ctx governs only
// this call.
func Embed(ctx context.Context, store string, opts Options) (*Conn, error) {
	failed := func(err error) error { return fmt.Errorf("open store %q: %w", store, err) }
	dir, err := prepareStore(store)
	if err != nil {
		return nil, failed(err)
	}
	log := opts.Log.With().Str("store", store).Logger()
	dialer := &storeDialer{dir: dir, streams: opts.Streams, lock: flock.New(filepath.Join(dir, lockName)), log: &serverLog{log: log}}
	options := append(clientOptions(opts.Name, takeoverBackoff, log, zerolog.DebugLevel),
		nats.SetCustomDialer(dialer), nats.Timeout(greetingTimeout))

	began, warned := time.Now(), false
	for attempt := 1; ctx.Err() == nil; attempt++ {
		// The dialer ignores the address.
		nc, err := nats.Connect("nats://embedded.invalid", options...)
		if err == nil {
			return &Conn{Conn: nc, where: store, store: dialer}, nil
		}
		if _, ours := errors.AsType[hostingError](err); ours {
			return nil, failed(err)
		}
		waited := time.Since(began)
		if waited > ownerTimeout && !opts.Wait {
			dialer.close()
			return nil, failed(fmt.Errorf("the process that holds it does not answer; resume or end that process: %w", err))
		}
		if waited >= greetingTimeout && !warned {
			warned = true
			log.Warn().Err(err).Msg("waiting for the process that holds the store; it may be starting or suspended")
		}
		_ = takeoverBackoff.Sleep(ctx, attempt) // The loop ends with ctx.
	}
	dialer.close()
	return nil, failed(ctx.Err())
}

// prepareStore creates the folder and returns the one path by which every process knows it.
func prepareStore(store string) (string, error) {
	if store == "" {
		return "", errors.New("no folder is given")
	}
	if info, err := os.Stat(store); err == nil && !info.IsDir() {
		return "", errors.New("it is a file, not a folder")
	}
	if err := os.MkdirAll(store, 0o700); err != nil {
		return "", fmt.Errorf("cannot create the folder: %w", err)
	}
	dir, err := filepath.Abs(store)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// hostingError is a failure to lock or serve the store. Unlike an owner that is just starting or
// leaving, it does not pass by itself.
type hostingError struct{ error }

func (e hostingError) Unwrap() error { return e.error }

// storeDialer reaches a store's server, starting it when no other process does.
type storeDialer struct {
	dir     string
	streams []jetstream.StreamConfig
	log     *serverLog

	mu     sync.Mutex
	lock   *flock.Flock
	host   *host // set while this process is the owner
	closed bool
}

// Dial implements nats.CustomDialer.
func (d *storeDialer) Dial(_, _ string) (net.Conn, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return nil, net.ErrClosed
	}
	if d.host == nil {
		owner, err := d.lock.TryLock()
		if err != nil {
			return nil, hostingError{fmt.Errorf("the folder must be writable and support file locks: %w", err)}
		}
		if !owner {
			return dialSocket(d.dir)
		}
		d.host, err = d.startHost()
		if err != nil {
			return nil, hostingError{errors.Join(err, d.lock.Unlock())}
		}
		d.log.log.Debug().Msg("serving the store")
	}
	return d.host.server.InProcessConn()
}

// close releases the lock last: two servers on one folder lose acknowledged messages.
func (d *storeDialer) close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed = true
	if d.host == nil {
		return
	}
	d.host.stop()
	d.host = nil
	if err := d.lock.Unlock(); err != nil {
		d.log.log.Warn().Err(err).Msg("cannot unlock the store")
	}
}
