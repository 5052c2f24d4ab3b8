package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gradestream/internal/grading"
	"gradestream/internal/language"
	"gradestream/internal/problem"
	"gradestream/internal/text"
	"gradestream/internal/wire"
)

// addChecks plans the trying of the first problem's validators.
func (p *Plan) addChecks(loaded *problem.Problem, canRun CanRun) {
	validation := &problem.Validation{}
	if loaded.ReadValidation == nil {
		p.report(grading.NotChecked, "the inputs: input validators are not read in this format")
	} else if read, err := loaded.ReadValidation(); err != nil {
		p.report(grading.Fault, "the inputs were not validated: %v", err)
	} else {
		validation = read
		p.addInputChecks(validation, canRun)
	}
	p.addOutputChecks(&loaded.Problem, validation)
}

func (p *Plan) report(level grading.Level, format string, args ...any) {
	p.Manifest.Findings = append(p.Manifest.Findings, grading.Finding{Level: level, Message: fmt.Sprintf(format, args...)})
}

func (p *Plan) addCheck(lane string, check grading.Check) {
	if len(check.Trials) > 0 {
		p.Manifest.Tasks, p.room = append(p.Manifest.Tasks, grading.Task{Lane: lane, Check: &check}), -1
	}
}

// laneOf leads to workers that can run one of the validators. One that lacks another's language hands the task on.
func laneOf(validators []grading.InputValidator) string {
	for _, validator := range validators {
		if validator.Program.Language != language.Script().Name {
			return validator.Program.Language
		}
	}
	return grading.NativeLane
}

func (p *Plan) addInputChecks(validation *problem.Validation, canRun CanRun) {
	var runnable []grading.InputValidator
	unusable := slices.Clone(validation.Unusable)
	for _, validator := range validation.InputValidators {
		if why := p.whyValidatorNotRun(&validator.Program, canRun); why != "" {
			unusable = append(unusable, grading.NotRun{Name: validator.Name, Reason: why})
			continue
		}
		runnable = append(runnable, validator)
		alone, trials := []grading.InputValidator{validator}, inputTrialsFor(validator.Name, validation.Inputs)
		p.addCheck(laneOf(alone), grading.Check{
			Name: fmt.Sprintf("%s takes %s", validator.Name, text.Plural(len(trials), "distinct input")), Kind: grading.ValidInputs, Validators: alone, Trials: trials,
		})
	}
	for _, left := range unusable {
		p.report(grading.NotChecked, "%s was NOT run, so the inputs may break its rules: %s", left.Name, left.Reason)
	}
	if len(runnable)+len(unusable) == 0 {
		p.report(grading.NotChecked, "the inputs: the package has no input validator")
	}
	invalid := text.Plural(len(validation.InvalidInputs), "invalid input")
	switch {
	case len(validation.InvalidInputs) == 0:
	case len(runnable)+len(unusable) == 0:
		p.report(grading.Fault, "no input validator is there to reject %s", invalid)
	case len(runnable) == 0:
		p.report(grading.NotChecked, "%s: no input validator can be run", invalid)
	default:
		p.addCheck(laneOf(runnable), grading.Check{
			Name: "the input validators reject " + invalid, Kind: grading.InvalidInputs,
			Validators: runnable, Incomplete: len(unusable) > 0, Trials: validation.InvalidInputs,
		})
	}
}

func (p *Plan) whyValidatorNotRun(program *grading.Program, canRun CanRun) string {
	if program.Language == language.Script().Name {
		return ""
	}
	lang, err := p.languages.Find(program.Language)
	if err == nil {
		err = cmp.Or(lang.Usable(), canRun(lang))
	}
	if err != nil {
		return err.Error()
	}
	for _, file := range program.Files {
		// An unreadable file is reported when it is built.
		if source, _ := p.readStored(file.Content); lang.BaseName() == "python" && language.IsPython2(source) {
			return whyPython2
		}
	}
	return ""
}

// inputTrialsFor keeps only what one validator is given, and each such thing once.
func inputTrialsFor(validator string, inputs []grading.Trial) []grading.Trial {
	trials := make([]grading.Trial, len(inputs))
	for i := range inputs {
		test := &inputs[i].Test
		trials[i] = grading.Trial{Name: inputs[i].Name, Test: grading.Test{Input: test.Input, Args: test.Args, Files: test.Files}}
		if args := inputs[i].InputArgs[validator]; len(args) > 0 {
			trials[i].InputArgs = map[string][]string{validator: args}
		}
	}
	return distinct(trials)
}

// distinct drops the trials that differ from an earlier one only in name.
func distinct(trials []grading.Trial) []grading.Trial {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(trials), func(trial grading.Trial) bool {
		trial.Name, trial.MayFail = "", false
		content := string(wire.Encode(&trial))
		isTwin := seen[content]
		seen[content] = true
		return isTwin
	})
}

func (p *Plan) addOutputChecks(judged *grading.Problem, validation *problem.Validation) {
	if judged.Interactive() || judged.MultiPass() {
		p.report(grading.NotChecked, "the output validator on the jury's answers and on junk: it needs a program to talk to")
		return
	}
	valid, lane := validation.ValidOutputs, grading.NativeLane
	var tests []grading.Trial
	// The default validator is ours, and is tried only on the package's own examples.
	if judged.Validator != nil {
		lane = cmp.Or(judged.Validator.Lane, lane)
		var answers []grading.Trial
		for _, dataset := range judged.Datasets {
			if dataset.Test.Static != nil {
				continue
			}
			trial := grading.Trial{Name: dataset.Name, Test: *dataset.Test}
			tests = append(tests, trial)
			trial.Output, trial.MayFail = &dataset.Test.Answer, !strings.HasPrefix(dataset.Name, "sample/")
			if !slices.ContainsFunc(valid, func(other grading.Trial) bool { return other.Name == trial.Name }) {
				answers = append(answers, trial)
			}
		}
		// Those that must pass come first, so that none is dropped as the twin of one that may fail.
		valid = distinct(slices.Concat(valid, answers))
	}
	invalid := validation.InvalidOutputs
	p.addCheck(lane, grading.Check{Name: "the output validator takes " + text.Plural(len(valid), "jury answer"), Kind: grading.ValidOutputs, Trials: valid})
	p.addCheck(lane, grading.Check{Name: "the output validator rejects " + text.Plural(len(invalid), "invalid output"), Kind: grading.InvalidOutputs, Trials: invalid})
	p.addCheck(lane, grading.Check{Name: "the output validator rejects junk, and does not crash on it", Kind: grading.JunkOutputs, Trials: distinct(tests)})
}
