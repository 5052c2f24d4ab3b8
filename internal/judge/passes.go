package judge

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"gradestream/internal/grading"
)

// nextInput is the file by which a validator asks for another pass.
const nextInput = "nextpass.in"

// passes is what a multi-pass problem keeps between the runs of one test. The program can read none of it but its input.
type passes struct {
	// feedback is the validator's folder. before is a copy from the start of the pass, for a validator that is run twice in it.
	feedback, before string
	// input is where the input of each pass but the first lies.
	input string
	// used is set once the validator has run in this pass, and accepted if it last ended with 42.
	used, accepted bool
}

// runPasses runs the program until the validator asks for no more. Each run has the whole limits, and a new working folder.
func (e *evaluation) runPasses(ctx context.Context, dataset *grading.Dataset, test *openTest, span *grading.Span) error {
	folder, remove, err := e.runner.Folder("passes")
	if err != nil {
		return err
	}
	defer remove()
	p := &passes{feedback: filepath.Join(folder, "feedback"), before: filepath.Join(folder, "before"), input: filepath.Join(folder, "input")}
	if err := errors.Join(os.Mkdir(p.feedback, 0o700), os.Mkdir(p.before, 0o700)); err != nil {
		return err
	}
	unjudged, input := *span, test.input
	for number := 1; ; number++ {
		earlier := span.Usage
		*span = unjudged
		pass := &openTest{Test: test.Test, input: input, answer: test.answer, passes: p}
		err := e.runOnce(ctx, dataset, pass, span)
		pass.close()
		if err != nil {
			return err
		}
		keepLargest(span.Usage, earlier)
		if !p.goOn(number, e.problem.Validator.Passes, span) {
			namePass(number, span)
			return nil
		}
		if err := p.advance(); err != nil {
			return fmt.Errorf("prepare pass %d: %w", number+1, err)
		}
		input = p.input
	}
}

// goOn reports whether another pass follows. It makes the span JE if the validator may not ask for one.
func (p *passes) goOn(number, most int, span *grading.Span) bool {
	var fault string
	switch next, err := os.Lstat(filepath.Join(p.feedback, nextInput)); {
	case errors.Is(err, fs.ErrNotExist), span.Verdict == grading.JE:
		return false
	case err != nil || !next.Mode().IsRegular():
		fault = "leaves a " + nextInput + " that is no plain file"
	case !p.accepted:
		fault = "writes " + nextInput + ", and does not end with 42"
	case span.Verdict != grading.AC:
		return false
	case number == most:
		fault = fmt.Sprintf("asks for more than the %d passes that validation_passes allows", most)
	default:
		return true
	}
	span.Verdict, span.Message, span.Details = grading.JE, "the problem's validator "+fault, nil
	return false
}

// advance takes the next input out of the feedback folder.
func (p *passes) advance() error {
	p.used, p.accepted = false, false
	if err := os.Rename(filepath.Join(p.feedback, nextInput), p.input); err != nil {
		return err
	}
	return replaceFolder(p.before, p.feedback)
}

func replaceFolder(folder, with string) error {
	if err := os.RemoveAll(folder); err != nil {
		return err
	}
	return os.CopyFS(folder, os.DirFS(with))
}

// feedbackFolder gives the folder for a run of the validator: an empty one, or what the earlier passes left.
func (e *evaluation) feedbackFolder(test *openTest) (folder string, remove func(), err error) {
	p := test.passes
	if p == nil {
		return e.runner.Folder("feedback")
	}
	if p.used {
		err = replaceFolder(p.feedback, p.before)
	}
	p.used = true
	return p.feedback, func() {}, err
}

// readLastWords gives the end of the judges' message, to which each pass appends.
func readLastWords(folder string) string {
	file, err := os.OpenInRoot(folder, "judgemessage.txt")
	if err != nil {
		return ""
	}
	defer file.Close()
	return excerptOfEnd(file)
}

// keepLargest makes a test's usage that of its costliest passes, since the limits hold for each.
func keepLargest(usage, earlier *grading.Usage) {
	if usage == nil || earlier == nil {
		return
	}
	usage.CPUMillis = max(usage.CPUMillis, earlier.CPUMillis)
	usage.WallMillis = max(usage.WallMillis, earlier.WallMillis)
	usage.MemoryKiB = max(usage.MemoryKiB, earlier.MemoryKiB)
}

// namePass says which pass failed. The test's answer is not what a pass should print, so it is not shown as that.
func namePass(number int, span *grading.Span) {
	if span.Verdict.Passed() {
		return
	}
	prefix := fmt.Sprintf("pass %d: ", number)
	span.Message = prefix + span.Message
	for i := range span.Details {
		detail := &span.Details[i]
		detail.Message, detail.Expected, detail.Place = prefix+detail.Message, nil, nil
	}
}
