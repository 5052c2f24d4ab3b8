package judge

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"gradestream/internal/grading"
	"gradestream/internal/runner"
	"gradestream/internal/sandbox"
)

// dialogue is how a program and a validator that talked to each other ended.
type dialogue struct {
	program        runner.Outcome
	validator      ruling
	validatorFirst bool
	// validatorTook is the time in which the validator ran or waited for a CPU, and the program could only wait.
	validatorTook time.Duration
}

// interact runs a program against the problem's validator.
func (t *trial) interact(ctx context.Context, test *openTest, job runner.Job, span *grading.Span) error {
	own := runner.WallLimit(job.Time)
	job.Wall, job.IgnoreBrokenPipe = own, true
	for {
		d, err := t.converse(ctx, test, job)
		if err != nil {
			return err
		}
		span.Usage = t.usage(job, d.program)
		// A validator that outlives a program which it kept waiting has seen a dialogue cut short, so its word does not count.
		keptWaiting := d.program.Exceeded == sandbox.Wall && job.Wall-d.validatorTook <= own*3/4
		if !keptWaiting || d.validatorFirst && !d.validator.accepts() || d.validator.Exceeded != "" {
			return t.settle(ctx, test, job, d, span)
		}
		// The program is not charged for a slow or starved validator: it runs again with more time.
		if job.Wall > own+t.problem.Validator.Time {
			span.Verdict, span.Message = grading.JE, fmt.Sprintf("the problem's validator kept the program waiting for more than %s", t.problem.Validator.Time)
			return nil
		}
		job.Wall = own + 4*d.validatorTook
	}
}

// settle gives a dialogue its verdict. The validator's failure comes first, then its WA if it ended first, then the program's failure.
func (t *trial) settle(ctx context.Context, test *openTest, job runner.Job, d *dialogue, span *grading.Span) error {
	r := &d.validator
	if !d.program.Succeeded() && (r.accepts() || r.rejects() && !d.validatorFirst) {
		return t.blameRun(ctx, job, d.program, span)
	}
	if err := t.apply(ctx, r, span); err != nil || span.Verdict != grading.WA {
		return err
	}
	span.Details = []grading.Detail{exampleOf(test, span)}
	return nil
}

func (t *trial) converse(ctx context.Context, test *openTest, job runner.Job) (*dialogue, error) {
	fromValidator, toProgram, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer closeAll(fromValidator, toProgram)
	fromProgram, toValidator, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer closeAll(fromProgram, toValidator)

	// Neither side sees the other's end before its pipes are closed here, so the order of ending is the true one.
	var d dialogue
	var ended atomic.Int32
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		defer hangUp(fromProgram, toProgram)
		talk := t.validatorJob(fromProgram, toProgram)
		talk.Wall, talk.IgnoreBrokenPipe = talk.Wall+job.Wall, true
		start := time.Now()
		d.validator, err = t.runValidator(ctx, t.validators[0], test, talk)
		d.validatorFirst, d.validatorTook = ended.Add(1) == 1, d.validator.CPU+time.Since(start)-d.validator.Wall
		return err
	})
	group.Go(func() (err error) {
		defer hangUp(fromValidator, toValidator)
		job.Stdin, job.Stdout = fromValidator, toValidator
		d.program, err = t.build.Run(ctx, job)
		ended.Add(1)
		return err
	})
	return &d, group.Wait()
}

// hangUp ends one side's output, and takes what the other still writes. A failed write would
// crash a Python validator, and so turn the program's early end into the problem's fault.
func hangUp(input, output *os.File) {
	closeAll(output)
	_, _ = io.Copy(io.Discard, input) // It ends when the other side hangs up.
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close() // Some are closed already.
	}
}
