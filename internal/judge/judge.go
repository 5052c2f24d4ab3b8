// Package judge turns a task into verdicts. It knows no queue.
//
// A submission's fault is a verdict. An error means that the judge itself
// failed, and that trying again may help.
package judge

import (
	"context"
	"fmt"

	"gradestream/internal/grading"
	"gradestream/internal/runner"
	"gradestream/internal/solver"
)

// Judge judges tasks, any number at once, and caches what they share.
type Judge struct {
	// Alone says that no other worker can take a task. A toolchain that this host
	// lacks then makes a JE, where it would otherwise be an error.
	Alone bool

	runner    *runner.Runner
	solutions grading.Memo[solutionKey, *solution]
	layouts   grading.Memo[layoutKey, bool]
}

// New returns a judge with empty caches.
func New(programs *runner.Runner) *Judge {
	j := &Judge{runner: programs}
	j.solutions.Limit = 32 << 20
	j.layouts.Limit = 1024
	return j
}

// Task is one task of a batch, with the batch's blobs.
type Task struct {
	// Batch is the batch's id.
	Batch    string
	Manifest *grading.Manifest
	Index    int
	Blobs    grading.Blobs
}

// Judge returns the task's spans and output; the caller says which batch they belong to.
func (j *Judge) Judge(ctx context.Context, task Task) (*grading.Result, error) {
	parts := task.Manifest.Tasks[task.Index].Parts
	if task.Manifest.Kind == grading.Solve {
		return solveSlice(ctx, task, parts[0])
	}
	result := &grading.Result{}
	for _, part := range parts {
		spans := task.Manifest.Outline(part)
		var err error
		switch submission := task.Manifest.SubmissionOf(part); {
		case submission.Ungraded != "":
			setAll(spans, grading.Ungraded, submission.Ungraded)
		case submission.Program != nil:
			err = j.judgeProgram(ctx, task, part, spans)
		default:
			err = j.judgeAnswer(ctx, task, part, &spans[0])
		}
		if err != nil {
			return nil, err
		}
		result.Spans = append(result.Spans, spans...)
	}
	return result, nil
}

func builtIn(problem *grading.Problem) (solver.Problem, error) {
	found, ok := solver.Find(problem.Name)
	if !ok {
		return nil, fmt.Errorf("this worker has no built-in problem %q", problem.Name)
	}
	return found, nil
}
