package service

import (
	"errors"
	"fmt"

	"gradestream/internal/blob"
)

// InputError is the user's to mend. No batch is left behind.
type InputError struct{ error }

// Unwrap gives the cause.
func (e InputError) Unwrap() error { return e.error }

// badInput blames the input, unless it was the temporary file that failed.
func badInput(err error) error {
	if err == nil || errors.Is(err, blob.ErrSpool) {
		return err
	}
	return InputError{err}
}

func badInputf(format string, args ...any) error { return InputError{fmt.Errorf(format, args...)} }

// UnfinishedError is a failure after a batch was stored. The same request, with the batch's name, resumes it.
type UnfinishedError struct {
	error
	Batch string
	// Broker names the broker without its secrets.
	Broker string
}

// Unwrap gives the cause.
func (e UnfinishedError) Unwrap() error { return e.error }
