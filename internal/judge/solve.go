package judge

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/solver"
)

// solution is a slice of a built-in problem with its right answers.
type solution struct {
	input, packed []byte
	solver.Answers
	// answer names Text, so that an equal piece is accepted without being fetched.
	answer blob.Ref
}

func (s *solution) solve(ctx context.Context, blobs blob.Source, problem *grading.Problem, slice grading.Slice) error {
	builtIn, err := builtIn(problem)
	if err != nil {
		return err
	}
	if err := s.read(ctx, blobs, slice); err != nil {
		return err
	}
	s.Reset()
	if err := builtIn.Solve(s.input, slice.FirstCase, &s.Answers); err != nil {
		return err
	}
	if len(s.Lines) != slice.Cases {
		return fmt.Errorf("a slice of %d cases holds %d", slice.Cases, len(s.Lines))
	}
	return nil
}

// read fills input with a slice's cases as text.
func (s *solution) read(ctx context.Context, blobs blob.Source, slice grading.Slice) (err error) {
	if !slice.Packed {
		s.input, err = blob.ReadInto(ctx, blobs, slice.Input, s.input)
		return err
	}
	s.packed, err = blob.ReadInto(ctx, blobs, slice.Input, s.packed)
	s.input = solver.AppendUnpacked(s.input[:0], s.packed)
	return err
}

func (s *solution) inputOf(index int) []byte {
	start := 0
	if index > 0 {
		start = s.InputEnds[index-1]
	}
	return s.input[start:s.InputEnds[index]]
}

var spareSolutions = sync.Pool{New: func() any { return new(solution) }}

func solveSlice(ctx context.Context, req Request, part grading.Part) (*grading.Result, error) {
	solved, _ := spareSolutions.Get().(*solution)
	defer spareSolutions.Put(solved)
	problem := req.Manifest.ProblemOf(part)
	if err := solved.solve(ctx, req.Blobs, problem, problem.Datasets[part.Dataset].Slices[part.Slice]); err != nil {
		return nil, err
	}
	spans := req.Manifest.SpansWithVerdict(req.Index, grading.OK, "")
	for _, invalid := range solved.Invalid {
		spans[0].Details = append(spans[0].Details, grading.Detail{Case: invalid.Case, Verdict: grading.Invalid, Message: invalid.Message})
	}
	return &grading.Result{Spans: spans, Output: string(solved.Text), OutputLines: slices.Clone(solved.Lines)}, nil
}

type solutionKey struct {
	problem string
	slice   grading.Slice
}

// solutionOf solves a slice once for all the submissions that are held against it.
func (j *Judge) solutionOf(ctx context.Context, blobs blob.Source, problem *grading.Problem, slice grading.Slice) (*solution, error) {
	return j.solutions.Get(ctx, solutionKey{problem.Name, slice}, func() (*solution, int64, error) {
		solved := new(solution)
		err := solved.solve(ctx, blobs, problem, slice)
		solved.answer, solved.packed = blob.Of(solved.Text), nil
		return solved, int64(cap(solved.input) + cap(solved.Text) + 16*cap(solved.Lines)), err
	})
}
