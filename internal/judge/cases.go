package judge

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"gradestream/internal/blob"
	"gradestream/internal/check"
	"gradestream/internal/grading"
	"gradestream/internal/text"
)

// maxExamples bounds the wrong cases of one run that keep their input and output. The shortest is kept beside them.
const maxExamples = 100

// inputFile joins a built-in dataset's slices into the file that programs read.
func (e *evaluation) inputFile(ctx context.Context, dataset *grading.Dataset) (path string, release func(), err error) {
	return e.runner.File(ctx, fmt.Sprint(e.problem.Name, dataset.Slices), func() (io.Reader, error) {
		builtIn, err := builtIn(e.problem)
		if err != nil {
			return nil, err
		}
		var current solution
		return io.MultiReader(strings.NewReader(builtIn.Header(dataset.Cases)), blob.Join(len(dataset.Slices), func(i int) (io.Reader, error) {
			err := current.read(ctx, e.blobs, dataset.Slices[i])
			return bytes.NewReader(current.input), err
		})), nil
	})
}

// casesChecker compares a program's output with a built-in dataset's answer.
type casesChecker struct {
	*evaluation
	dataset *grading.Dataset
}

func (c casesChecker) credit(ctx context.Context, output *os.File) (string, error) {
	same, err := check.SameTokens(c.rightAnswer(ctx, c.blobs, c.problem, c.dataset), text.Clean(fromStart(output)))
	if !same {
		return "", err
	}
	return outputWasRight, err
}

func (c casesChecker) judge(ctx context.Context, output *os.File, span *grading.Span) error {
	e, dataset := c.evaluation, c.dataset
	clean := func() io.Reader { return text.Clean(fromStart(output)) }
	// Each slice goes on reading where the last one stopped.
	lines := bufio.NewReaderSize(clean(), check.BufferSize)
	examples := exampleKeeper{span: span}
	span.Verdict = grading.AC
	for i, slice := range dataset.Slices {
		solved, err := e.solutionOf(ctx, e.blobs, e.problem, slice)
		if err != nil {
			return err
		}
		if err := check.Cases(solved.Text, solved.Lines, lines, i == len(dataset.Slices)-1, func(wrong *check.Mismatch) {
			examples.add(slice.FirstCase, solved, wrong)
		}); err != nil {
			return err
		}
		examples.linesBefore += slice.AnswerLines
	}
	if len(span.Details) == 0 {
		return nil
	}
	onlyLayout, err := check.SameTokens(e.rightAnswer(ctx, e.blobs, e.problem, dataset), clean())
	if onlyLayout {
		markPresentationErrors(span)
	}
	return err
}

// exampleKeeper lists a span's wrong cases, with an example for the first few and for the shortest.
type exampleKeeper struct {
	span *grading.Span
	// shortest is the index of the detail with the least input, whose size is least.
	shortest, least int
	// linesBefore counts the answer's lines before the current slice.
	linesBefore int
}

func (k *exampleKeeper) add(firstCase int, solved *solution, wrong *check.Mismatch) {
	index, size := len(k.span.Details), len(solved.inputOf(wrong.Index))
	isShortest := index == 0 || size < k.least
	detail := grading.Detail{Case: firstCase + wrong.Index, Verdict: grading.WA, Message: wrong.Message}
	if index < maxExamples || isShortest {
		detail = wrongCase(firstCase, k.linesBefore, solved, wrong)
	}
	k.span.Details = append(k.span.Details, detail)
	if isShortest {
		if old := &k.span.Details[k.shortest]; k.shortest >= maxExamples {
			old.Input, old.Expected, old.Got, old.Place = "", nil, nil, nil
		}
		k.shortest, k.least = index, size
	}
}
