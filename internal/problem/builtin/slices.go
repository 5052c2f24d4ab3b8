package builtin

import (
	"context"
	"io"

	"golang.org/x/sync/errgroup"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/solver"
	"gradestream/internal/text"
)

// splitInto checks a dataset and keeps its slices in the spool. One slice is hashed and written while the next is read.
func splitInto(spool *blob.Spool, builtIn solver.Problem, r io.Reader) (kept []grading.Slice, summary solver.Summary, err error) {
	const buffers = 3
	full, free := make(chan solver.Slice, buffers), make(chan []byte, buffers)
	for range buffers {
		free <- nil
	}
	keeper, failed := errgroup.WithContext(context.Background())
	keeper.Go(func() error {
		for s := range full {
			input, err := spool.Add(s.Data)
			if err != nil {
				return err
			}
			kept = append(kept, grading.Slice{Input: input, FirstCase: s.FirstCase, Cases: s.Cases, AnswerLines: s.AnswerLines, Packed: s.Numeric})
			free <- s.Data
		}
		return nil
	})
	summary, err = solver.Split(builtIn, text.Clean(r), func(s solver.Slice) error {
		select {
		case <-failed.Done():
			return context.Cause(failed)
		case buffer := <-free:
			if s.Numeric {
				s.Data = s.AppendPacked(buffer[:0])
			} else {
				s.Data = append(buffer[:0], s.Data...)
			}
			full <- s
			return nil
		}
	})
	close(full)
	if spoolErr := keeper.Wait(); spoolErr != nil {
		err = spoolErr
	}
	return kept, summary, err
}
