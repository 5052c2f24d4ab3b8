package grading

import "gradestream/internal/blob"

// Check tries a package's validators on inputs or outputs whose fate is known. It is a task of a verifying batch.
type Check struct {
	Problem int `json:"problem,omitempty"`
	// Name says what should hold, as in "v.py takes the inputs".
	Name string    `json:"name"`
	Kind CheckKind `json:"kind"`
	// Validators are for inputs. Outputs go to the problem's own validator.
	Validators []InputValidator `json:"validators,omitempty"`
	// Incomplete is set if the package has more input validators, which cannot be run.
	Incomplete bool    `json:"incomplete,omitempty"`
	Trials     []Trial `json:"trials"`
}

// CheckPrefix starts the name that a check has in the place of a submission's, in spans and records.
const CheckPrefix = "check: "

// CheckKind says what a check's validators should do.
type CheckKind string

// The kinds of check.
const (
	ValidInputs    CheckKind = "valid_inputs"
	InvalidInputs  CheckKind = "invalid_inputs"
	ValidOutputs   CheckKind = "valid_outputs"
	InvalidOutputs CheckKind = "invalid_outputs"
	// JunkOutputs has the judge make up outputs for each trial's test.
	JunkOutputs CheckKind = "junk_outputs"
)

// InputValidator is a program that exits with 42 on a valid input.
type InputValidator struct {
	Name    string  `json:"name"`
	Program Program `json:"program"`
	// Testlib is set for one that exits with 0 instead.
	Testlib bool `json:"testlib,omitempty"`
}

// Trial is one input, or one output to a test, that a check tries.
type Trial struct {
	Name string `json:"name"`
	Test Test   `json:"test"`
	// InputArgs are the arguments of each input validator that has any, by its name.
	InputArgs map[string][]string `json:"input_args,omitempty"`
	Output    *blob.Ref           `json:"output,omitempty"`
	// MayFail is set for an answer that the format lets be something else than an output.
	MayFail bool `json:"may_fail,omitempty"`
}

func (c *Check) blobs() (blobs []blob.Ref) {
	for i := range c.Validators {
		blobs = append(blobs, blobsOf(c.Validators[i].Program.Files)...)
	}
	for i := range c.Trials {
		trial := &c.Trials[i]
		blobs = append(append(blobs, trial.Test.Input), blobsOf(trial.Test.Files)...)
		if trial.Output != nil {
			blobs = append(blobs, trial.Test.Answer, *trial.Output)
		}
	}
	return blobs
}

// CheckOf returns the check that a task is, or nil.
func (m *Manifest) CheckOf(task int) *Check {
	if task >= len(m.Tasks) {
		return nil
	}
	return m.Tasks[task].Check
}

// Finding is something that a jury should know of its package, beside the promises.
type Finding struct {
	// Problem is the package's name. A worker leaves it empty.
	Problem string `json:"problem,omitempty"`
	Level   Level  `json:"level"`
	Message string `json:"message"`
}

// Level is how much a finding weighs.
type Level string

// The levels. Only a fault fails a verification.
const (
	Fault      Level = "fault"
	Warning    Level = "warning"
	NotChecked Level = "not checked"
)
