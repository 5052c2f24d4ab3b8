//go:build linux && (amd64 || arm64)

package sandbox

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

const (
	stderrHeadSize = 16 << 10
	stderrTailSize = 4 << 10
)

// Buffer returns an empty anonymous file in memory.
func Buffer() (*os.File, error) {
	fd, err := unix.MemfdCreate("buffer", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("create a buffer: %w", err)
	}
	return os.NewFile(uintptr(fd), "buffer"), nil
}

// streams are a run's standard input, output and error.
type streams struct {
	child      [3]int // The child's ends, all above 2 and open only until the launch.
	stdout     *os.File
	stderr     *os.File
	captured   atomic.Int64
	head, tail []byte
}

func openStreams(spec Spec) (*streams, error) {
	var pipe [2]int
	if err := unix.Pipe2(pipe[:], unix.O_CLOEXEC); err != nil {
		return nil, fmt.Errorf("create a pipe for stderr: %w", err)
	}
	defer unix.Close(pipe[1])
	nonblockErr := unix.SetNonblock(pipe[0], true)
	s := &streams{stdout: spec.Stdout, stderr: os.NewFile(uintptr(pipe[0]), "stderr")}

	stdout := pipe[1]
	if spec.Stdout != nil {
		stdout = int(spec.Stdout.Fd()) // Fd also puts a pipe in the blocking mode that programs expect.
		defer runtime.KeepAlive(spec.Stdout)
	}
	var errs [3]error
	s.child[0], errs[0] = openStdin(spec.Stdin)
	s.child[1], errs[1] = duplicate(stdout)
	s.child[2], errs[2] = duplicate(pipe[1])
	if err := errors.Join(nonblockErr, errs[0], errs[1], errs[2]); err != nil {
		s.closeChildEnds()
		s.stderr.Close()
		return nil, fmt.Errorf("prepare the standard streams: %w", err)
	}
	return s, nil
}

// openStdin gives the program its own read-only view of a file, so that it cannot change what others will read.
func openStdin(file *os.File) (int, error) {
	if file == nil {
		return openReadOnly(os.DevNull)
	}
	defer runtime.KeepAlive(file)
	fd := int(file.Fd())
	stat, regular := statRegular(fd)
	if !regular {
		return duplicate(fd)
	}
	// Landlock ignores buffers, so only its mode stops one from being opened for writing as /dev/stdin.
	if stat.Nlink == 0 && stat.Mode&0o222 != 0 {
		if err := unix.Fchmod(fd, 0o400); err != nil {
			return -1, err
		}
	}
	offset, err := unix.Seek(fd, 0, io.SeekCurrent)
	if err != nil {
		return -1, err
	}
	view, err := openReadOnly("/proc/self/fd/" + strconv.Itoa(fd))
	if err == nil {
		_, err = unix.Seek(view, offset, io.SeekStart)
	}
	return view, err
}

func openReadOnly(path string) (int, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil || fd > 2 {
		return fd, err
	}
	defer unix.Close(fd)
	return duplicate(fd)
}

func duplicate(fd int) (int, error) {
	return unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 3)
}

func statRegular(fd int) (unix.Stat_t, bool) {
	var stat unix.Stat_t
	err := unix.Fstat(fd, &stat)
	return stat, err == nil && stat.Mode&unix.S_IFMT == unix.S_IFREG
}

func (s *streams) closeChildEnds() {
	for i, fd := range s.child {
		if fd > 2 {
			unix.Close(fd)
		}
		s.child[i] = -1
	}
}

var captureChunks = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// capture drains stderr until the last process has closed it, keeping only its two ends.
func (s *streams) capture() {
	chunk := captureChunks.Get().(*[64 << 10]byte)
	defer captureChunks.Put(chunk)
	for {
		n, err := s.stderr.Read(chunk[:])
		if err != nil {
			return
		}
		s.captured.Add(int64(n))
		s.head = append(s.head, chunk[:min(n, stderrHeadSize-len(s.head))]...)
		s.tail = append(s.tail, chunk[max(0, n-stderrTailSize):n]...)
		s.tail = s.tail[:copy(s.tail, s.tail[max(0, len(s.tail)-stderrTailSize):])]
	}
}

// outputSize is what counts towards Limits.Output.
func (s *streams) outputSize() int64 {
	if s.stdout == nil {
		return s.captured.Load()
	}
	info, err := s.stdout.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return 0
	}
	return info.Size()
}
