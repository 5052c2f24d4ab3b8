package intake

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"

	"golang.org/x/term"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

var (
	errDevice    = errors.New("expected a file or a pipe, found a device")
	errPipeTwice = errors.New("a pipe can be read only once, and this one is needed twice; give a plain file")
)

// Given is a file named on the command line: a plain file, a pipe, a terminal, or "-" for standard input.
func Given(name string) File {
	if name == Stdin {
		return File{Path: "stdin", Origin: "stdin", Open: func() (io.ReadCloser, error) { return io.NopCloser(os.Stdin), refuseDevice(os.Stdin) }}
	}
	file := File{Path: filepath.Base(name), Origin: name, Open: func() (io.ReadCloser, error) { return os.Open(name) }}
	switch info, err := os.Stat(name); {
	case err != nil:
		// Opening it will say why.
	case info.IsDir():
		file.Unusable = "expected a file, found a folder"
	case info.Mode()&fs.ModeDevice != 0:
		file.Open = func() (io.ReadCloser, error) { return openDevice(name) }
	case info.Mode()&fs.ModeNamedPipe != 0:
		file.Open = pipeOpener(name)
	}
	return file
}

func openDevice(name string) (io.ReadCloser, error) {
	device, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	if err := refuseDevice(device); err != nil {
		_ = device.Close()
		return nil, err
	}
	return device, nil
}

// refuseDevice lets a terminal and the null device pass. Others, such as /dev/zero, may never end.
func refuseDevice(file *os.File) error {
	info, err := file.Stat()
	if err != nil || info.Mode()&fs.ModeDevice == 0 || term.IsTerminal(int(file.Fd())) {
		return err
	}
	if null, err := os.Stat(os.DevNull); err == nil && os.SameFile(info, null) {
		return nil
	}
	return errDevice
}

// pipeOpener refuses a second opening, which would wait for ever for a writer that has left.
func pipeOpener(name string) func() (io.ReadCloser, error) {
	var opened atomic.Bool
	return func() (io.ReadCloser, error) {
		if opened.Swap(true) {
			return nil, errPipeTwice
		}
		return os.Open(name)
	}
}
