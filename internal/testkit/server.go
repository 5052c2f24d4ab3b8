// Package testkit gives tests real servers and the real commands, each private to its test.
package testkit

import (
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// Patience bounds every wait for an event. It is reached only when a test fails.
const Patience = time.Minute

// Server starts a JetStream server on a free loopback port, with a store of its
// own, and stops it when the test ends. Its ClientURL method gives the URL.
func Server(tb testing.TB, adjust ...func(*server.Options)) *server.Server {
	tb.Helper()
	options := &server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT,
		JetStream: true, StoreDir: tb.TempDir(),
		NoLog: true, NoSigs: true,
	}
	for _, change := range adjust {
		change(options)
	}
	s, err := server.NewServer(options)
	if err != nil {
		tb.Fatalf("configure a NATS server: %v", err)
	}
	tb.Cleanup(func() {
		s.Shutdown()
		s.WaitForShutdown()
	})
	s.Start()
	if !s.ReadyForConnections(Patience) {
		tb.Fatal("the NATS server did not become ready")
	}
	return s
}
