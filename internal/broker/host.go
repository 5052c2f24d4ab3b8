package broker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

const (
	// storageLimit replaces the server's default, which is three quarters of the free disk.
	storageLimit = 1 << 56
	// memoryLimit is for memory-backed streams and consumers. Nothing is set aside for it.
	memoryLimit = 1 << 30
	// guestCloseTimeout keeps a suspended guest from holding up the owner's exit.
	guestCloseTimeout = 250 * time.Millisecond
)

// host is the server that a store's owner runs, and the socket on which it receives guests.
type host struct {
	server      *server.Server
	socket      *socket
	closeGuests context.CancelFunc
	guests      sync.WaitGroup
}

// startHost serves the store, whose lock the caller holds.
func (d *storeDialer) startHost() (*host, error) {
	// Listening first lets guests queue while the server recovers its streams.
	socket, err := listenSocket(d.dir)
	if err != nil {
		return nil, err
	}
	srv, err := d.startServer()
	if err != nil {
		socket.close()
		return nil, err
	}
	growReserve(d.dir, 0)
	ctx, closeGuests := context.WithCancel(context.Background())
	h := &host{server: srv, socket: socket, closeGuests: closeGuests}
	h.guests.Go(func() { h.accept(ctx) })
	return h, nil
}

// startServer returns a server that has loaded all that the store holds.
func (d *storeDialer) startServer() (*server.Server, error) {
	srv, err := d.repairAndLaunch()
	if err == nil && d.log.fault() == nil {
		return srv, nil
	}
	if err == nil {
		stopServer(srv)
	}
	// Once more, with the lanes that were reset, or with a little room.
	if free, err := freeBytes(d.dir); err == nil && free < startingRoom {
		shrinkReserve(d.dir, startingRoom)
	}
	return d.repairAndLaunch()
}

func (d *storeDialer) repairAndLaunch() (*server.Server, error) {
	if err := d.repair(); err != nil {
		return nil, err
	}
	srv, err := launch(d.dir, d.log)
	if err != nil {
		return nil, err
	}
	if err := d.checkLoaded(srv); err != nil {
		return nil, err
	}
	return srv, nil
}

func stopServer(srv *server.Server) {
	srv.Shutdown()
	srv.WaitForShutdown()
}

func launch(dir string, log *serverLog) (*server.Server, error) {
	srv, err := server.NewServer(&server.Options{
		ServerName:         "gradestream",
		DontListen:         true,
		NoSigs:             true,
		JetStream:          true,
		StoreDir:           dir,
		SyncAlways:         true,
		JetStreamMaxStore:  storageLimit,
		JetStreamMaxMemory: memoryLimit,
	})
	if err != nil {
		return nil, fmt.Errorf("configure the embedded server: %w", err)
	}
	log.reset()
	srv.SetLogger(log, false, false)
	// With DontListen, Start returns once the server is ready or has failed.
	srv.Start()
	if err := log.fatal.Load(); err != nil {
		srv.Shutdown()
		return nil, fmt.Errorf("start the embedded server: %w", *err)
	}
	return srv, nil
}

func (h *host) accept(ctx context.Context) {
	for failures := 0; ; {
		guest, err := h.socket.Accept()
		if err == nil {
			failures = 0
			h.guests.Go(func() { h.bridge(ctx, guest) })
			continue
		}
		// Other failures, such as a lack of descriptors, pass.
		failures++
		if errors.Is(err, net.ErrClosed) || takeoverBackoff.Sleep(ctx, failures) != nil {
			return
		}
	}
}

// bridge copies both ways between a guest and the server. Errors only mean that one has left,
// which the other learns from its closed connection.
func (h *host) bridge(ctx context.Context, guest net.Conn) {
	defer func() { _ = guest.Close() }()
	inner, err := h.server.InProcessConn()
	if err != nil {
		return
	}
	defer context.AfterFunc(ctx, func() { _ = guest.SetDeadline(time.Now().Add(guestCloseTimeout)) })()
	h.guests.Go(func() {
		_, _ = io.Copy(inner, guest)
		_ = inner.Close()
	})
	_, _ = io.Copy(guest, inner)
	// A guest that has left may have last words still on their way to the server.
	_, _ = io.Copy(io.Discard, inner)
}

// stop returns once the server has closed its files.
func (h *host) stop() {
	h.socket.close()
	h.closeGuests()
	stopServer(h.server)
	h.guests.Wait()
}
