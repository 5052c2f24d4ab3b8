package judge

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"gradestream/internal/grading"
	"gradestream/internal/runner"
)

// languageCodes holds the package format's codes for the languages that we name otherwise.
var languageCodes = map[string]string{"python": "python3", "pypy": "python3"}

// judgeSource runs the static validator in a folder that holds the program's files.
func (e *evaluation) judgeSource(ctx context.Context, dataset *grading.Dataset, span *grading.Span) error {
	source, removeSource, err := e.runner.Folder("source")
	if err != nil {
		return err
	}
	defer removeSource()
	if err := e.build.CopyTo(source, ""); err != nil {
		return err
	}
	feedback, removeFeedback, err := e.runner.Folder("feedback")
	if err != nil {
		return err
	}
	defer removeFeedback()

	job := jobOf(e.problem.StaticValidator, nil, nil)
	job.Dir, job.Apart, job.Read, job.Write = source, true, []string{source}, []string{feedback}
	job.Args = []string{cmp.Or(languageCodes[e.build.Name], e.build.Name), e.build.EntryPoint(), feedback + string(filepath.Separator)}
	job.Args = append(job.Args, dataset.Test.Static.Args...)
	outcome, err := e.staticValidator.Run(ctx, job)
	if err != nil {
		return err
	}
	// The program took nothing, which the span says beside its limits.
	e.recordRun(e.job(dataset), runner.Outcome{}, span)
	span.ExitCode = nil
	e.lookForMessages(feedback, job.Output)
	// Paths differ from run to run.
	names := strings.NewReplacer(source+"/", "", feedback, "feedback")
	outcome.Stderr = names.Replace(outcome.Stderr)
	run := validatorRun{Outcome: outcome, build: e.staticValidator, limit: job.Time, feedback: names.Replace(readMessage(feedback)), scores: e.readScores(feedback)}
	run.teamMessage = names.Replace(readFeedback(feedback, "teammessage.txt"))
	if run.rejects() {
		run.feedback = cmp.Or(run.feedback, run.Stderr, "the static validator rejects the source")
	}
	return e.recordValidatorRun(ctx, &run, span)
}
