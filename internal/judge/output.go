package judge

import (
	"bytes"
	"context"
	"io"
	"os"

	"gradestream/internal/check"
	"gradestream/internal/grading"
	"gradestream/internal/text"
)

// testChecker compares a program's output with a test's answer.
type testChecker struct {
	*evaluation
	test *openTest
}

// judge cleans the output if the answer was cleaned, so that the answer's own bytes are always right.
func (c testChecker) judge(ctx context.Context, output *os.File, span *grading.Span) error {
	switch {
	case c.test.Decoded != nil:
		return c.checkReadings(ctx, c.test, output, span)
	case c.test.AnswerCleaned:
		return c.checkCopy(ctx, c.test, text.Data(fromStart(output), false), span)
	}
	return c.checkOutput(ctx, c.test, output, span)
}

// credit does not ask a package's own validator, which may fail on output that was cut short.
func (c testChecker) credit(_ context.Context, output *os.File) (string, error) {
	if c.problem.Validator != nil || c.test.Answer.Size == 0 {
		return "", nil
	}
	switch difference, err := c.firstDifference(c.test, text.Data(fromStart(output), false)); {
	case err != nil:
		return "", err
	case difference == nil:
		return outputWasRight, nil
	case difference.Surplus:
		return outputBeganRight, nil
	}
	return "", nil
}

// checkOutput gives the span the validator's verdict on the output.
func (e *evaluation) checkOutput(ctx context.Context, test *openTest, output *os.File, span *grading.Span) error {
	if e.problem.Validator == nil {
		return e.compareTokens(test, output, span)
	}
	if err := e.validate(ctx, test, output, span); err != nil || span.Verdict != grading.WA {
		return err
	}
	return showDifference(test, output, check.Difference{}, span)
}

// firstDifference is the default validator. It returns nil for output that is right.
func (e *evaluation) firstDifference(test *openTest, output io.Reader) (*check.Difference, error) {
	comparison, err := e.problem.ComparisonFor(test.Test)
	if err != nil {
		return nil, err
	}
	answer, err := os.Open(test.answer)
	if err != nil {
		return nil, err
	}
	defer answer.Close()
	return check.Tokens(answer, output, comparison, e.problem.ExactNumbers)
}

func (e *evaluation) compareTokens(test *openTest, output io.ReaderAt, span *grading.Span) error {
	difference, err := e.firstDifference(test, fromStart(output))
	if difference == nil {
		span.Verdict = grading.AC
		return err
	}
	span.Verdict, span.Message = grading.WA, difference.Message
	return showDifference(test, output, *difference, span)
}

func showDifference(test *openTest, output io.ReaderAt, at check.Difference, span *grading.Span) error {
	answer, err := os.Open(test.answer)
	if err != nil {
		return err
	}
	defer answer.Close()
	example := exampleOf(test.input, span)
	example.Expected, example.Got = new(excerptAround(answer, at.AnswerAt)), new(excerptAround(output, at.OutputAt))
	span.Details = []grading.Detail{example}
	return nil
}

func fromStart(file io.ReaderAt) io.Reader { return io.NewSectionReader(file, 0, 1<<62) }

func exampleOf(inputPath string, span *grading.Span) grading.Detail {
	example := grading.Detail{Case: span.FirstCase, Verdict: span.Verdict, Message: span.Message}
	if input, err := os.Open(inputPath); err == nil {
		defer input.Close()
		example.Input = excerptAround(input, 0)
	}
	return example
}

// excerptAround shows a file from its start, or from shortly before an offset that lies further in.
func excerptAround(file io.ReaderAt, offset int64) string {
	const context, linesShown = 60, 10
	buf := make([]byte, testExcerpt+1)
	n, _ := file.ReadAt(buf, 0) // A failed read only shortens the example.
	if offset < testExcerpt/2 && bytes.Count(buf[:min(int(offset), n)], []byte{'\n'}) < linesShown {
		return text.Excerpt(buf[:n], testExcerpt)
	}
	before := min(offset, context)
	n, _ = file.ReadAt(buf, offset-before)
	start := bytes.LastIndexByte(buf[:min(int(before), n)], '\n') + 1
	if start > 0 {
		return "…\n" + text.Excerpt(buf[start:n], testExcerpt-context)
	}
	return "…" + text.Excerpt(buf[:n], testExcerpt-context)
}

func excerptOfEnd(file *os.File) string {
	info, err := file.Stat()
	if err != nil {
		return ""
	}
	buf := make([]byte, min(info.Size(), testExcerpt))
	n, _ := file.ReadAt(buf, info.Size()-int64(len(buf))) // A failed read only shortens the example.
	return text.Excerpt(bytes.TrimSpace(buf[:n]), testExcerpt)
}
