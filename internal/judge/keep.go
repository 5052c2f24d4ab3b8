package judge

import (
	"io"

	"gradestream/internal/grading"
)

// keepOutput accepts a solution's output, and hands it on as the test's answer. The output limit bounds it.
func keepOutput(output io.ReaderAt, span *grading.Span) (err error) {
	span.Verdict = grading.AC
	span.KeptOutput, err = io.ReadAll(fromStart(output))
	return err
}
