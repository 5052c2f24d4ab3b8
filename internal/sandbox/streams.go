//go:build linux && (amd64 || arm64)

package sandbox

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"

	"golang.org/x/sys/unix"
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
	child         [3]int // The child's ends, all above 2 and open only until the launch.
	stdin, stdout *os.File
	stderr        *capture
}

func openStreams(spec Spec) (*streams, error) {
	stderr, writer, err := openCapture()
	if err != nil {
		return nil, err
	}
	defer unix.Close(writer)
	stderr.headSize = spec.StderrHeadSize
	s := &streams{stdin: spec.Stdin, stdout: spec.Stdout, stderr: stderr}

	stdout := writer
	if spec.Stdout != nil {
		stdout = int(spec.Stdout.Fd()) // Fd also puts a pipe in the blocking mode that programs expect.
		defer runtime.KeepAlive(spec.Stdout)
	}
	var errs [3]error
	s.child[0], errs[0] = openStdin(spec.Stdin)
	s.child[1], errs[1] = duplicate(stdout)
	s.child[2], errs[2] = duplicate(writer)
	if err := errors.Join(errs[0], errs[1], errs[2]); err != nil {
		s.closeChildEnds()
		s.stderr.close()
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

// hasPipe reports whether stdin or stdout leads to somebody else, who may in turn wait for the worker.
func (s *streams) hasPipe() bool { return isPipe(s.stdin) || isPipe(s.stdout) }

func isPipe(file *os.File) bool {
	info, err := file.Stat() // A nil file gives an error.
	return err == nil && info.Mode()&os.ModeNamedPipe != 0
}

// HungUp reports whether a pipe has no writer left. It reads nothing.
func HungUp(pipe *os.File) bool {
	defer runtime.KeepAlive(pipe)
	state := []unix.PollFd{{Fd: int32(pipe.Fd())}}
	for {
		if _, err := unix.Poll(state, 0); !errors.Is(err, unix.EINTR) {
			return state[0].Revents&unix.POLLHUP != 0
		}
	}
}

// outputSize is what counts towards Limits.Output.
func (s *streams) outputSize() int64 {
	if s.stdout == nil {
		return s.stderr.size
	}
	info, err := s.stdout.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return 0
	}
	return info.Size()
}
