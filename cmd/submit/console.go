package main

import (
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"gradestream/internal/report"
)

const (
	// A command that ends within barDelay shows no bar.
	barDelay   = 300 * time.Millisecond
	barRefresh = 100 * time.Millisecond
	// drainTime is how long an interrupted command waits for its reader, so that a live one gets whole records.
	drainTime = time.Second
)

// console keeps results, messages and the progress bar from writing over one another.
type console struct {
	stdout, stderr *output

	mu sync.Mutex
	// bar is set while it is drawn.
	bar *progressbar.ProgressBar
}

// output is standard output or standard error.
type output struct {
	console  *console
	file     *os.File
	terminal bool
	// interrupted is closed by Ctrl-C, and abandoned is set once a write has been given up after it.
	interrupted <-chan struct{}
	abandoned   atomic.Bool
}

// outputError tells a failed write of ours from any other broken pipe.
type outputError struct{ error }

func (e outputError) Unwrap() error { return e.error }

func newConsole(ctx context.Context) *console {
	c := &console{}
	open := func(file *os.File) *output {
		return &output{console: c, file: file, terminal: term.IsTerminal(int(file.Fd())), interrupted: ctx.Done()}
	}
	c.stdout, c.stderr = open(os.Stdout), open(os.Stderr)
	return c
}

func (o *output) Write(p []byte) (int, error) {
	return o.send(func() (int, error) { return o.file.Write(p) })
}

// WriteString spares solved text a copy.
func (o *output) WriteString(s string) (int, error) {
	return o.send(func() (int, error) { return o.file.WriteString(s) })
}

func (o *output) send(write func() (int, error)) (int, error) {
	if o.terminal {
		o.console.mu.Lock()
		defer o.console.mu.Unlock()
		o.console.eraseBar()
	}
	n, err := o.interruptibly(write)
	if err != nil {
		return n, outputError{err}
	}
	return n, nil
}

// interruptibly keeps a reader that has stopped reading, such as a pager, from holding up Ctrl-C.
func (o *output) interruptibly(write func() (int, error)) (int, error) {
	if o.abandoned.Load() {
		return 0, context.Canceled
	}
	var n int
	outcome := make(chan error, 1)
	go func() {
		var err error
		n, err = write()
		outcome <- err
	}()
	select {
	case err := <-outcome:
		return n, err
	case <-o.interrupted:
	}
	select {
	case err := <-outcome:
		return n, err
	case <-time.After(drainTime):
		o.abandoned.Store(true)
		return 0, context.Canceled
	}
}

func (c *console) color() bool {
	return c.stdout.terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// say writes one line to standard error. It may hold users' text.
func (c *console) say(format string, args ...any) {
	_, _ = fmt.Fprintln(c.stderr, report.Plain(fmt.Sprintf(format, args...)))
}

func (c *console) warn(format string, args ...any) { c.say("submit: "+format, args...) }

func (c *console) eraseBar() {
	if c.bar != nil {
		_ = c.bar.Clear()
		c.bar = nil
	}
}

// progress is a bar that shows done until stop is called.
type progress struct {
	done atomic.Int64
	stop func()
}

// showProgress draws only on a terminal.
func (c *console) showProgress(total int) *progress {
	p := &progress{stop: func() {}}
	if !c.stderr.terminal || os.Getenv("TERM") == "dumb" || total == 0 {
		return p
	}
	bar := progressbar.NewOptions(total,
		progressbar.OptionSetWriter(c.stderr.file), progressbar.OptionSetWidth(20), progressbar.OptionShowCount(),
		progressbar.OptionShowIts(), progressbar.OptionSetItsString("cases"), progressbar.OptionSetPredictTime(true),
	)
	stopped := make(chan struct{})
	var drawer sync.WaitGroup
	drawer.Go(func() {
		for wait := barDelay; ; wait = barRefresh {
			select {
			case <-stopped:
				return
			case <-time.After(wait):
			}
			c.mu.Lock()
			// A full bar would stop drawing and could not be erased.
			_ = bar.Set64(min(p.done.Load(), int64(total)-1))
			if p.done.Load() == 0 {
				_ = bar.RenderBlank()
			}
			c.bar = bar
			c.mu.Unlock()
		}
	})
	p.stop = func() {
		close(stopped)
		drawer.Wait()
		c.mu.Lock()
		defer c.mu.Unlock()
		c.eraseBar()
	}
	return p
}
