package judge

import (
	"context"
	"strings"

	"gradestream/internal/grading"
	"gradestream/internal/runner"
)

// runInteractor is runValidator for testlib. The interactor's log stays until the test is closed.
func (e *evaluation) runInteractor(ctx context.Context, build *runner.Build, test *openTest, job runner.Job) (validatorRun, error) {
	folder, remove, err := e.runner.Folder("interactor")
	if err != nil {
		return validatorRun{}, err
	}
	test.releases = append(test.releases, remove)
	if err := writeOutputFile(folder, strings.NewReader("")); err != nil {
		return validatorRun{}, err
	}
	interactor := &testlibRun{build: build, role: "interactor", folder: folder}
	err = interactor.run(ctx, test, job)
	run := validatorRun{Outcome: interactor.Outcome, build: build, interactor: interactor}
	// The two protocols share the rules on who waited for whom, and those go by the package format's codes.
	switch interactor.verdict() {
	case grading.AC:
		run.ExitCode = exitAccepted
	case grading.WA, grading.PE:
		run.ExitCode = exitWrong
	default:
		run.ExitCode = testlibFail
	}
	return run, err
}

// judgeInteractor gives the interactor's verdict. If that accepts, the checker decides on its log.
func (e *evaluation) judgeInteractor(ctx context.Context, test *openTest, interactor *testlibRun, span *grading.Span) error {
	err := e.recordTestlibRun(ctx, interactor, span)
	if err == nil && span.Verdict == grading.AC {
		err = e.checkLog(ctx, test, interactor.folder, span)
	}
	if isRejection(span.Verdict) {
		span.Details = []grading.Detail{exampleOf(test.input, span)}
	}
	return err
}

func (e *evaluation) checkLog(ctx context.Context, test *openTest, folder string, span *grading.Span) error {
	log := openOutputFile(folder, outputName)
	if log == nil {
		span.Verdict, span.Message = grading.JE, "the problem's interactor leaves no file for the checker"
		return nil
	}
	defer log.Close()
	if test.KeepOutput {
		return keepOutput(log, span)
	}
	return e.checkWithTestlib(ctx, test, log, span)
}
