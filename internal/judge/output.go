package judge

import (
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
	case c.test.KeepOutput:
		return keepOutput(output, span)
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
	written := fromStart(output)
	if c.problem.MatchFor(c.test.Test) != grading.MatchExact {
		written = text.Data(written, false)
	}
	switch difference, err := c.firstDifference(c.test, written); {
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
		return e.compare(test, output, span)
	}
	var err error
	if e.problem.UsesTestlib() {
		err = e.checkWithTestlib(ctx, test, output, span)
	} else {
		err = e.validate(ctx, test, output, span)
	}
	if err != nil || !isRejection(span.Verdict) {
		return err
	}
	return showFirstInText(test, output, span)
}

// isRejection reports whether a validator found fault with the output.
func isRejection(verdict grading.Verdict) bool { return verdict == grading.WA || verdict == grading.PE }

// showFirstInText is for a package's own validator, which does not say what it rejected.
func showFirstInText(test *openTest, output io.ReaderAt, span *grading.Span) error {
	answer, err := os.Open(test.answer)
	if err != nil {
		return err
	}
	defer answer.Close()
	difference, err := check.FirstInText(sectionOf(answer), sectionOf(output))
	if err != nil {
		return err
	}
	if difference == nil {
		return showDifference(test, output, check.Difference{}, span)
	}
	if err := showDifference(test, output, *difference, span); err != nil {
		return err
	}
	span.Details[0].Place.TextOnly = true
	return nil
}

// firstDifference compares in the test's way to match. It returns nil for output that is right.
func (e *evaluation) firstDifference(test *openTest, output io.Reader) (*check.Difference, error) {
	if test.AnyOutput {
		return nil, nil
	}
	comparison, err := e.problem.ComparisonFor(test.Test)
	if err != nil {
		return nil, err
	}
	answer, err := os.Open(test.answer)
	if err != nil {
		return nil, err
	}
	defer answer.Close()
	return check.Output(answer, output, check.Rules{Match: e.problem.MatchFor(test.Test), Comparison: comparison, ExactNumbers: e.problem.ExactNumbers})
}

func (e *evaluation) compare(test *openTest, output io.ReaderAt, span *grading.Span) error {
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
	expected, inExpected := excerptAround(answer, at.Answer)
	got, inGot := excerptAround(output, at.Output)
	example.Expected, example.Got = &expected, &got
	if at.Output != (check.Spot{}) {
		example.Place = &grading.Place{Expected: inExpected, Got: inGot}
	}
	span.Details = []grading.Detail{example}
	return nil
}

func fromStart(file io.ReaderAt) io.Reader { return sectionOf(file) }

func sectionOf(file io.ReaderAt) *io.SectionReader { return io.NewSectionReader(file, 0, 1<<62) }

func exampleOf(inputPath string, span *grading.Span) grading.Detail {
	example := grading.Detail{Case: span.FirstCase, Verdict: span.Verdict, Message: span.Message}
	if input, err := os.Open(inputPath); err == nil {
		defer input.Close()
		example.Input, _ = excerptAround(input, check.Spot{})
	}
	return example
}
