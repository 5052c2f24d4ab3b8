//go:build linux && (amd64 || arm64)

package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	stderrHeadSize = 16 << 10
	stderrTailSize = 4 << 10
	// widePipe is the size given to a stderr that fills up, so that a flood needs fewer turns of a busy worker.
	widePipe = 1 << 20
	// Once a user's pipes hold 64 MiB, the kernel makes all new ones tiny.
	maxWidePipes = 16
)

var (
	widePipes     atomic.Int32
	captureChunks = sync.Pool{New: func() any { return new([64 << 10]byte) }}
)

// A capture is the reading end of a run's stderr. It keeps only the start and the end of what it reads.
type capture struct {
	headSize   int
	file       *os.File
	fd         int
	capacity   int
	widened    bool
	size       int64
	head, tail []byte
}

// openCapture also returns the writing end.
func openCapture() (*capture, int, error) {
	var pipe [2]int
	if err := unix.Pipe2(pipe[:], unix.O_CLOEXEC); err != nil {
		return nil, -1, fmt.Errorf("create a pipe for stderr: %w", err)
	}
	capacity, err := unix.FcntlInt(uintptr(pipe[0]), unix.F_GETPIPE_SZ, 0)
	if err := errors.Join(err, unix.SetNonblock(pipe[0], true)); err != nil {
		unix.Close(pipe[0])
		unix.Close(pipe[1])
		return nil, -1, fmt.Errorf("prepare the pipe for stderr: %w", err)
	}
	return &capture{file: os.NewFile(uintptr(pipe[0]), "stderr"), fd: pipe[0], capacity: capacity}, pipe[1], nil
}

func (c *capture) close() {
	c.file.Close()
	if c.widened {
		widePipes.Add(-1)
	}
}

// mayBeFull allows for a pipe that is full at half its capacity, since a write that does not fit a page starts another.
func (c *capture) mayBeFull(unread int) bool { return unread >= c.capacity/4 }

func (c *capture) unread() int {
	size, _ := unix.IoctlGetUint32(c.fd, unix.TIOCINQ) // It cannot fail on an open pipe.
	return int(size)
}

// widen does nothing if there is no room, which costs only speed.
func (c *capture) widen() {
	if c.widened {
		return
	}
	if widePipes.Add(1) <= maxWidePipes {
		if capacity, err := unix.FcntlInt(uintptr(c.fd), unix.F_SETPIPE_SZ, widePipe); err == nil {
			c.capacity, c.widened = capacity, true
			return
		}
	}
	widePipes.Add(-1)
}

func (c *capture) keep(data []byte) {
	c.size += int64(len(data))
	c.head = append(c.head, data[:min(len(data), cmp.Or(c.headSize, stderrHeadSize)-len(c.head))]...)
	c.tail = append(c.tail, data[max(0, len(data)-stderrTailSize):]...)
	c.tail = c.tail[:copy(c.tail, c.tail[max(0, len(c.tail)-stderrTailSize):])]
}

// drainStderr reads until the last process has closed the pipe.
func (r *run) drainStderr() {
	var readErr error
	untilEmpty := func(uintptr) (done bool) {
		readErr = r.readStderr()
		for readErr == nil {
			readErr = r.readStderr()
		}
		return !errors.Is(readErr, unix.EAGAIN)
	}
	conn, err := r.streams.stderr.file.SyscallConn()
	if err == nil {
		err = conn.Read(untilEmpty)
	}
	if err := cmp.Or(err, readErr); !errors.Is(err, io.EOF) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.fail(fmt.Errorf("read stderr: %w", err))
	}
}

// readStderr holds the lock, so that no sample sees an emptied pipe before the wait on it is noted.
func (r *run) readStderr() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	stderr := r.streams.stderr
	chunk := captureChunks.Get().(*[64 << 10]byte)
	defer captureChunks.Put(chunk)
	// The whole backlog is read in one turn, for the rest of it would look like a further wait.
	backlog := stderr.unread()
	for taken := 0; taken == 0 || taken < backlog; {
		n, err := unix.Read(stderr.fd, chunk[:])
		if err != nil {
			return err
		}
		if n == 0 {
			return io.EOF
		}
		stderr.keep(chunk[:n])
		taken += n
		backlog = max(backlog, n)
	}
	if stderr.mayBeFull(backlog) {
		stderr.widen()
		r.delays.waited(time.Now())
	}
	return nil
}
