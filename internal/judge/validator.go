package judge

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gradestream/internal/grading"
	"gradestream/internal/runner"
	"gradestream/internal/sandbox"
)

// The exit codes by which a validator accepts and rejects.
const exitAccepted, exitWrong = 42, 43

// buildValidators compiles the problem's validators, or sets broken. They stay until release is called.
func (t *trial) buildValidators(ctx context.Context) (release func(), err error) {
	var releases []func()
	release = func() {
		for _, one := range releases {
			one()
		}
	}
	t.validators = nil
	if t.problem.Validator == nil {
		return release, nil
	}
	for i := range t.problem.Validator.Programs {
		build, one, err := t.runner.Build(ctx, &t.problem.Validator.Programs[i], t.blobs, t.problem.Limits)
		releases = append(releases, one)
		if err != nil {
			return release, fmt.Errorf("the problem's validator: %w", err)
		}
		if build.Refusal != "" {
			t.broken = "the problem's validator does not compile: " + grading.Excerpt([]byte(grading.FirstError(build.Refusal)), 300)
		}
		t.validators = append(t.validators, build)
	}
	return release, nil
}

// ruling is how a validator's run ended.
type ruling struct {
	runner.Outcome
	build *runner.Build
	// feedback is what it wrote for the judges.
	feedback string
}

func (t *trial) validatorJob(stdin, stdout *os.File) runner.Job {
	v := t.problem.Validator
	return runner.Job{Stdin: stdin, Stdout: stdout, Time: v.Time, Wall: v.Time + time.Second, Memory: v.Memory, Output: v.Output, Spawn: true}
}

func (t *trial) runValidator(ctx context.Context, build *runner.Build, test *openTest, job runner.Job) (ruling, error) {
	folder, remove, err := t.runner.Folder("feedback")
	if err != nil {
		return ruling{}, err
	}
	defer remove()
	job.Args = append([]string{test.input, test.answer, folder + string(filepath.Separator)}, t.problem.ValidatorArgsFor(test.Test)...)
	job.Read, job.Write = []string{test.input, test.answer}, []string{folder}
	outcome, err := build.Run(ctx, job)
	feedback := cmp.Or(readFeedback(folder, "judgemessage.txt"), readFeedback(folder, "teammessage.txt"), readFeedback(folder, "judgeerror.txt"))
	// Paths differ from run to run.
	names := strings.NewReplacer(test.input, "input", test.answer, "answer", folder, "feedback")
	outcome.Stderr = names.Replace(outcome.Stderr)
	return ruling{Outcome: outcome, build: build, feedback: names.Replace(feedback)}, err
}

func readFeedback(folder, name string) string {
	file, err := os.OpenInRoot(folder, name)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, testExcerpt+1)) // A failed read only shortens the message.
	return strings.TrimSpace(grading.Excerpt(text, testExcerpt))
}

func (r *ruling) accepts() bool { return r.Exceeded == "" && r.ExitCode == exitAccepted }
func (r *ruling) rejects() bool { return r.Exceeded == "" && r.ExitCode == exitWrong }

// apply gives the span the validator's verdict. Its failure is the problem's fault, unless the host turns out broken.
func (t *trial) apply(ctx context.Context, r *ruling, span *grading.Span) error {
	switch {
	case r.accepts():
		span.Verdict = grading.AC
	case r.rejects():
		span.Verdict, span.Message = grading.WA, cmp.Or(r.feedback, r.Stderr, "the validator rejects the output")
	case r.Exceeded == sandbox.CPU || r.Exceeded == sandbox.Wall:
		span.Verdict, span.Message = grading.JE, fmt.Sprintf("the problem's validator did not end within its %s", t.problem.Validator.Time)
		// Each further test could take as long.
		t.broken = "not judged, since the problem's validator hung on " + span.Dataset
	default:
		span.Verdict = grading.JE
		span.Message = strings.TrimSpace(fmt.Sprintf("the problem's validator %s, not with 42 or 43\n%s", r.Ending(), cmp.Or(r.Stderr, r.feedback)))
		return t.runner.Prove(ctx, r.build.Name)
	}
	return nil
}

// validate asks each of the problem's validators about the output, until one does not accept.
func (t *trial) validate(ctx context.Context, test *openTest, output *os.File, span *grading.Span) error {
	for _, build := range t.validators {
		if _, err := output.Seek(0, io.SeekStart); err != nil {
			return err
		}
		r, err := t.runValidator(ctx, build, test, t.validatorJob(output, nil))
		if err == nil {
			err = t.apply(ctx, &r, span)
		}
		if err != nil || span.Verdict != grading.AC {
			return err
		}
	}
	return nil
}
