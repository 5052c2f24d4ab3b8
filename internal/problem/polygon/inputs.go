package polygon

import (
	"gradestream/internal/grading"
	"gradestream/internal/problem"
)

// readValidation reads the input validators, and gives each of them every test with its group.
func (r *reader) readValidation(loaded *problem.Problem) (*problem.Validation, error) {
	validation := &problem.Validation{}
	for _, asset := range append(r.assets.all("validators", "validator"), r.assets.all("validator")...) {
		source, err := asset.one("source")
		if err != nil {
			return nil, err
		}
		name := cleanPath(source.attribute("path"))
		program, err := r.readJudgeProgram("validator", source)
		if err != nil {
			validation.Unusable = append(validation.Unusable, grading.NotRun{Name: name, Reason: err.Error()})
			continue
		}
		validation.InputValidators = append(validation.InputValidators, grading.InputValidator{Name: name, Program: *program, Testlib: true})
	}
	for i, dataset := range loaded.Datasets {
		args := []string{"--testset", judgedTestset}
		if r.tests[i].group != "" {
			args = append(args, "--group", r.tests[i].group)
		}
		trial := grading.Trial{Name: dataset.Name, Test: grading.Test{Input: dataset.Test.Input}, InputArgs: map[string][]string{}}
		for _, validator := range validation.InputValidators {
			trial.InputArgs[validator.Name] = args
		}
		validation.Inputs = append(validation.Inputs, trial)
	}
	return validation, nil
}
