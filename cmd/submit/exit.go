package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"syscall"

	"gradestream/internal/batch"
	"gradestream/internal/blob"
	"gradestream/internal/jobs"
)

const (
	exitOK          = 0
	exitFailed      = 1
	exitBadInput    = 2
	exitNotClean    = 3
	exitInterrupted = 130
	// exitClosedPipe is what a shell reports for any program whose reader has left.
	exitClosedPipe = 141
)

// errNotClean ends a command that has already said what is amiss in its output.
var errNotClean = errors.New("the output is not clean")

// inputError is the user's to mend.
type inputError struct {
	error
	// usage is set when --help would tell how.
	usage bool
}

func (e inputError) Unwrap() error { return e.error }

// badInput blames the input, unless it was the temporary file that failed.
func badInput(err error) error {
	if err == nil || errors.Is(err, blob.ErrSpool) {
		return err
	}
	return inputError{error: err}
}

func wrongUsage(err error) error { return inputError{error: err, usage: true} }

func usagef(format string, args ...any) error { return wrongUsage(fmt.Errorf(format, args...)) }

func isClosedPipe(err error) bool {
	const windowsBrokenPipe, windowsPipeClosing = syscall.Errno(109), syscall.Errno(232)
	if output := (outputError{}); !errors.As(err, &output) {
		return false
	}
	return errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && (errors.Is(err, windowsBrokenPipe) || errors.Is(err, windowsPipeClosing))
}

// exitCode says what went wrong, if anything, and picks the exit code.
func (a *app) exitCode(ctx context.Context, err error) int {
	code := exitFailed
	var input inputError
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errNotClean):
		return exitNotClean
	case ctx.Err() != nil:
		// This comes before a closed pipe, since Ctrl-C ends the reader too.
		code, err = exitInterrupted, errors.New("interrupted")
	case isClosedPipe(err):
		return exitClosedPipe
	case a.advice != nil:
		// A batch is stored, so this is no refusal of the input.
	case errors.As(err, &input), errors.Is(err, jobs.ErrNoBatch), errors.Is(err, jobs.ErrNameTaken), errors.Is(err, batch.ErrCursor):
		code = exitBadInput
	}
	first, rest, _ := strings.Cut(strings.TrimSpace(err.Error()), "\n")
	if !input.usage {
		first, rest = err.Error(), ""
	}
	a.console.warn("%s", first)
	for line := range strings.Lines(rest) {
		a.console.say("%s", strings.Join(strings.Fields(line), " "))
	}
	if input.usage && a.command != nil {
		a.console.say("Run '%s --help' for usage.", a.command.CommandPath())
	}
	if errors.Is(err, jobs.ErrNoRoom) {
		a.console.say("What was stored is intact. Make room, for example with 'submit delete'.")
	}
	for _, line := range a.advice {
		a.console.say("%s", line)
	}
	return code
}
