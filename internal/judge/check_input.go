package judge

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"gradestream/internal/grading"
	"gradestream/internal/runner"
	"gradestream/internal/sandbox"
	"gradestream/internal/text"
)

// The package format's usual limits for a validator.
const inputValidatorTime, inputValidatorMemory, inputValidatorOutput = time.Minute, 2 << 30, 8 << 20

// inputValidator is one that has been compiled.
type inputValidator struct {
	name  string
	build *runner.Build
	// accepting is the exit code for a valid input.
	accepting int
}

// refusal is why a validator did not accept an input.
type refusal struct {
	why string
	// exceeded is set if it was stopped at a limit, and so gave no opinion.
	exceeded bool
}

func (c *checkRun) tryInputs(ctx context.Context) error {
	var validators []inputValidator
	for i := range c.check.Validators {
		given := &c.check.Validators[i]
		build, release, err := c.buildForJury(ctx, given.Program)
		defer release()
		if err != nil {
			return err
		}
		if build.CompileError != "" {
			c.report(grading.Fault, "%s does not compile: %s", given.Name, oneLine(text.FirstError(build.CompileError)))
			return nil
		}
		validator := inputValidator{given.Name, build, exitAccepted}
		if given.Testlib {
			validator.accepting = 0
		}
		validators = append(validators, validator)
	}
	extension := ".in"
	if c.problem.UsesTestlib() {
		extension = ""
	}
	for i := range c.check.Trials {
		trial := &c.check.Trials[i]
		refused, err := c.firstRefusal(ctx, validators, trial)
		switch isValid := c.check.Kind == grading.ValidInputs; {
		case err != nil:
			return err
		case refused != nil && refused.exceeded:
			// Each further input could take as long.
			c.report(grading.Fault, "on %s, %s; the inputs after it were not tried", trial.Name+extension, refused.why)
			return nil
		case isValid && refused != nil:
			c.report(grading.Fault, "%s is not valid: %s", trial.Name+extension, refused.why)
		case !isValid && refused == nil && c.check.Incomplete:
			c.report(grading.NotChecked, "%s is rejected by none of the input validators that can be run", trial.Name+extension)
		case !isValid && refused == nil:
			c.report(grading.Fault, "%s is rejected by no input validator", trial.Name+extension)
		}
	}
	return nil
}

// firstRefusal is nil if every validator accepts the input.
func (c *checkRun) firstRefusal(ctx context.Context, validators []inputValidator, trial *grading.Trial) (*refusal, error) {
	for _, validator := range validators {
		outcome, printed, err := c.runInputValidator(ctx, validator, trial)
		if err != nil {
			return nil, err
		}
		if outcome.Exceeded == "" && outcome.Signal == 0 && outcome.ExitCode == validator.accepting {
			continue
		}
		why := validator.name + " " + outcome.Ending()
		if outcome.Succeeded() {
			why += ", and only 42 accepts"
		}
		if said := strings.TrimSpace(cmp.Or(outcome.Stderr, printed)); said != "" {
			why += ": " + lastWords(said)
		}
		return &refusal{why, outcome.Exceeded != ""}, nil
	}
	return nil, nil
}

// lastWords puts the end of a text on one line. That is where a traceback has its cause.
func lastWords(said string) string {
	const most = 200
	words := []rune(strings.Join(strings.Fields(said), " "))
	if len(words) > most {
		return "…" + string(words[len(words)-most:])
	}
	return string(words)
}

func (c *checkRun) runInputValidator(ctx context.Context, validator inputValidator, trial *grading.Trial) (outcome runner.Outcome, printed string, err error) {
	test := &openTest{Test: &trial.Test}
	defer test.close()
	test.input, err = c.fileOf(ctx, test, test.Input)
	if err != nil {
		return outcome, "", err
	}
	input, err := os.Open(test.input)
	if err != nil {
		return outcome, "", err
	}
	defer input.Close()
	output, err := sandbox.Buffer()
	if err != nil {
		return outcome, "", err
	}
	defer output.Close()
	job := runner.Job{
		Args: slices.Concat(trial.InputArgs[validator.name], test.Args), Stdin: input, Stdout: output,
		Time: inputValidatorTime, Memory: inputValidatorMemory, Output: inputValidatorOutput,
	}
	if err := c.prepareWorkDir(ctx, test, &job); err != nil {
		return outcome, "", err
	}
	job.Spawn = true
	outcome, err = validator.build.Run(ctx, job)
	return outcome, excerptOfEnd(output), err
}
