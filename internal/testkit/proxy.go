package testkit

import (
	"io"
	"net"
	"sync"
	"testing"
)

// Proxy is a loopback address that stays while the server behind it comes and goes.
type Proxy struct {
	listener net.Listener
	copies   sync.WaitGroup

	mu     sync.Mutex
	target string
	open   map[net.Conn]bool
}

// NewProxy starts a proxy that hangs up on everyone until it is given a target.
func NewProxy(tb testing.TB) *Proxy {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(tb, err)
	p := &Proxy{listener: listener, open: map[net.Conn]bool{}}
	p.copies.Go(func() {
		for {
			caller, err := listener.Accept()
			if err != nil {
				return
			}
			p.copies.Go(func() { p.bridge(caller) })
		}
	})
	tb.Cleanup(func() {
		_ = listener.Close()
		p.Point("")
		p.Cut()
		p.copies.Wait()
	})
	return p
}

// Address is where the proxy listens.
func (p *Proxy) Address() string { return p.listener.Addr().String() }

// Point says where new connections go. With no target they go nowhere.
func (p *Proxy) Point(target string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.target = target
}

// Cut closes the open connections, losing what is on its way, and returns how many there were.
func (p *Proxy) Cut() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	for caller := range p.open {
		_ = caller.Close()
	}
	defer clear(p.open)
	return len(p.open)
}

func (p *Proxy) bridge(caller net.Conn) {
	defer caller.Close()
	server := p.admit(caller)
	if server == nil {
		return
	}
	p.copies.Go(func() {
		_, _ = io.Copy(server, caller)
		_ = server.Close()
	})
	_, _ = io.Copy(caller, server)
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.open, caller)
}

// admit dials under the lock, so that no connection goes to a port that its server has given up.
func (p *Proxy) admit(caller net.Conn) net.Conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.target == "" {
		return nil
	}
	server, err := net.Dial("tcp", p.target)
	if err != nil {
		return nil
	}
	p.open[caller] = true
	return server
}
