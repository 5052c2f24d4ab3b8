package judge

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"

	"gradestream/internal/grading"
	"gradestream/internal/sandbox"
)

// oddOutputs may well be right. They are tried on the first few tests, only to see that the validator does not crash.
var oddOutputs = []string{
	"-1", "0", "1", "1.0", "2147483647", "2147483648", "9223372036854775808", "NaN", "inf", "a", "1-", "1/0", "(()",
	"1\na", "1\n-1 1", "2\n1", "2\n-1 1", "2\n<", "\x00", "\x80",
}

const testsForOddOutputs = 3

// junk is an output that should not pass every test.
type junk struct {
	name    string
	content []byte
}

// junkOutputs are the same in every run.
func junkOutputs() []junk {
	random := rand.NewChaCha8([32]byte{})
	binary, printable := make([]byte, 1024), make([]byte, 200)
	_, _ = random.Read(binary) // It never fails.
	var ascii []byte
	for b := byte(' '); b <= '~'; b++ {
		ascii = append(ascii, b)
	}
	for i := range printable {
		printable[i] = ascii[int(binary[i])%len(ascii)]
	}
	return []junk{{"an empty output", nil}, {"random bytes", binary}, {"the ASCII characters in order", ascii}, {"random text", printable}}
}

func (c *checkRun) tryOutputs(ctx context.Context) error {
	release, err := c.buildValidators(ctx)
	defer release()
	switch {
	case err != nil:
		return err
	case c.validatorFault != "":
		c.report(grading.Fault, "%s", c.validatorFault)
		return nil
	case c.check.Kind == grading.JunkOutputs:
		return c.tryJunk(ctx)
	}
	// A validator that has hung is not asked again.
	for i := 0; i < len(c.check.Trials) && c.validatorFault == ""; i++ {
		trial := &c.check.Trials[i]
		span, err := c.judgeGivenOutput(ctx, trial)
		switch isValid := c.check.Kind == grading.ValidOutputs; {
		case err != nil:
			return err
		case span.Verdict == grading.JE:
			c.report(grading.Fault, "on %s, %s", trial.Name, oneLine(span.Message))
		case isValid && !span.Verdict.Passed() && trial.MayFail:
			c.report(grading.Warning, "the output validator rejects the jury's answer to %s: %s", trial.Name, oneLine(span.Message))
		case isValid && !span.Verdict.Passed():
			c.report(grading.Fault, "the output validator rejects the jury's answer to %s: %s", trial.Name, oneLine(span.Message))
		case !isValid && span.Verdict.Passed():
			c.report(grading.Fault, "the output validator accepts %s.out", trial.Name)
		}
	}
	return nil
}

func (c *checkRun) tryJunk(ctx context.Context) error {
	trials := c.check.Trials
	for _, output := range junkOutputs() {
		passesAll, err := c.tryOnEach(ctx, trials, output)
		if err != nil {
			return err
		}
		if passesAll {
			c.report(grading.Warning, "the output validator accepts %s on every test", output.name)
		}
	}
	for _, odd := range oddOutputs {
		if _, err := c.tryOnEach(ctx, trials[:min(len(trials), testsForOddOutputs)], junk{fmt.Sprintf("the output %q", odd), []byte(odd)}); err != nil {
			return err
		}
	}
	return nil
}

// tryOnEach reports the first test on which an output makes the validator fail.
func (c *checkRun) tryOnEach(ctx context.Context, trials []grading.Trial, output junk) (passesAll bool, err error) {
	if c.validatorFault != "" {
		return false, nil
	}
	file, err := sandbox.Buffer()
	if err != nil {
		return false, err
	}
	defer file.Close()
	if _, err := file.WriteAt(output.content, 0); err != nil {
		return false, err
	}
	passesAll = true
	for i := range trials {
		span, err := c.judgeTrial(ctx, &trials[i], file)
		if err != nil {
			return false, err
		}
		if span.Verdict == grading.JE {
			c.report(grading.Warning, "given %s for %s, %s", output.name, trials[i].Name, lastWords(span.Message))
			return false, nil
		}
		passesAll = passesAll && span.Verdict.Passed()
	}
	return passesAll, nil
}

func (c *checkRun) judgeGivenOutput(ctx context.Context, trial *grading.Trial) (*grading.Span, error) {
	holder := &openTest{}
	defer holder.close()
	path, err := c.fileOf(ctx, holder, *trial.Output)
	if err != nil {
		return nil, err
	}
	output, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	return c.judgeTrial(ctx, trial, output)
}

func (c *checkRun) judgeTrial(ctx context.Context, trial *grading.Trial, output *os.File) (*grading.Span, error) {
	test, err := c.openTest(ctx, &trial.Test)
	defer test.close()
	if err != nil {
		return nil, err
	}
	span := &grading.Span{Dataset: trial.Name, FirstCase: 1, Cases: 1}
	return span, c.checkOutput(ctx, test, output, span)
}
