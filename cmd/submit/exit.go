package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"syscall"

	"gradestream/internal/jobs"
	"gradestream/internal/service"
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

// inputError is a fault in the command line or the settings.
type inputError struct {
	error
	// usage is set when --help would tell how.
	usage bool
}

func (e inputError) Unwrap() error { return e.error }

func badInput(err error) error { return inputError{error: err} }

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
	unfinished, isUnfinished := errors.AsType[service.UnfinishedError](err)
	switch {
	case err == nil && a.notClean:
		return exitNotClean
	case err == nil:
		return exitOK
	case ctx.Err() != nil:
		// This comes before a closed pipe, since Ctrl-C ends the reader too.
		code, err = exitInterrupted, errors.New("interrupted")
	case isClosedPipe(err):
		return exitClosedPipe
	case isUnfinished:
		// A batch is stored, so this is no refusal of the input.
	case errors.As(err, &input), errors.As(err, new(service.InputError)), errors.Is(err, jobs.ErrNoBatch):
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
	if isUnfinished {
		a.sayHowToResume(unfinished)
	}
	return code
}
