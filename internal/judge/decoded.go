package judge

import (
	"bytes"
	"context"
	"io"
	"unicode/utf8"

	"gradestream/internal/grading"
	"gradestream/internal/sandbox"
	"gradestream/internal/text"
)

// judgeDecodedTest runs the program on a test's UTF-8 form. One that fails gets the input as it
// was saved too, since a program that takes a byte for a letter works on that for its author.
func (e *evaluation) judgeDecodedTest(ctx context.Context, dataset *grading.Dataset, span *grading.Span) error {
	saved, retried := dataset.Test, *span
	err := e.runOnTest(ctx, dataset, saved.InUTF8(), span)
	if err != nil || span.Verdict.Passed() || saved.Input == saved.Decoded.Input || e.validatorFault != "" {
		return err
	}
	second := saved.InUTF8()
	second.Input = saved.Input
	if e.problem.Validator != nil {
		// It may compare the output with the input.
		second.Answer, second.Decoded = saved.Answer, nil
	}
	err = e.runOnTest(ctx, dataset, second, &retried)
	if retried.Verdict.Passed() {
		*span = retried
	}
	return err
}

// readingsOf lists what output may say in UTF-8, given the encoding of its test. The likeliest is first.
func readingsOf(output []byte, encoding text.Encoding) [][]byte {
	switch {
	case !encoding.IsKnown() || text.IsASCII(output) && !encoding.IsUTF16():
		return [][]byte{output}
	case utf8.Valid(output):
		return [][]byte{output, encoding.Decode(output)}
	}
	// A program may print its own words, which are UTF-8, beside bytes of the input.
	return [][]byte{encoding.Decode(output), encoding.DecodeWords(output)}
}

// checkReadings accepts output if one of its readings is right, so that the answer's own bytes always are.
func (e *evaluation) checkReadings(ctx context.Context, test *openTest, output io.ReaderAt, span *grading.Span) error {
	saved, err := io.ReadAll(fromStart(output))
	if err != nil {
		return err
	}
	unjudged := *span
	for i, reading := range readingsOf(saved, text.EncodingNamed(test.Decoded.Encoding)) {
		judged := unjudged
		var source io.Reader = bytes.NewReader(reading)
		if test.AnswerCleaned || text.EncodingNamed(test.Decoded.Encoding).IsUTF16() {
			source = text.Data(source, false)
		}
		err := e.checkCopy(ctx, test, source, &judged)
		if i == 0 || judged.Verdict.Passed() {
			*span = judged
		}
		if err != nil || !isRejection(judged.Verdict) {
			return err
		}
	}
	return nil
}

// checkCopy is checkOutput for output that is not in a file.
func (e *evaluation) checkCopy(ctx context.Context, test *openTest, output io.Reader, span *grading.Span) error {
	file, err := sandbox.Buffer()
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := io.Copy(file, output); err != nil {
		return err
	}
	return e.checkOutput(ctx, test, file, span)
}
