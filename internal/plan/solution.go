package plan

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/problem"
)

const (
	// maxMadeAnswer is the output limit of a solution, unless its problem has a higher one.
	maxMadeAnswer = 64 << 20
	// testsPerAnswerTask bounds a result, which holds the answers, and spreads the tests over the workers.
	testsPerAnswerTask = 4
)

// ReadSolutions reads each problem's solution as a hand-in is read, into its Reference.
// The one that a flag names goes before a problem's own. blobs are the problems'.
func ReadSolutions(ctx context.Context, env problem.Env, blobs blob.Source, problems []*problem.Problem) error {
	all := New(env.Spool, env.Languages)
	all.Encoding = env.Encoding
	all.readStored = func(ref blob.Ref) ([]byte, error) { return blob.Read(ctx, blobs, ref) }
	for _, loaded := range problems {
		all.Manifest.Problems = append(all.Manifest.Problems, loaded.Problem)
	}
	isFlagUsed := env.Solution == nil
	for i, loaded := range problems {
		solution := loaded.Solution
		if env.Solution != nil {
			solution = env.Solution
		}
		if solution == nil {
			continue
		}
		if loaded.BuiltIn {
			return fmt.Errorf("%s has its own solver; --solution goes with a folder of tests", loaded.Name)
		}
		read, err := all.readSolution(solution, i, env.Solution != nil)
		switch {
		case err != nil:
			return err
		case read.Missing && len(loaded.Unanswered) == 0:
			continue
		case read.Ungraded != "":
			return fmt.Errorf("%s: the solution %s cannot be run: %s", loaded.Name, solution.Name, read.Ungraded)
		case read.Program == nil:
			return fmt.Errorf("%s: the solution %s is not source code in a known language", loaded.Name, solution.Name)
		}
		loaded.Reference, isFlagUsed = &grading.Reference{Name: solution.Name, Program: *read.Program, FromFlag: env.Solution != nil}, true
	}
	if !isFlagUsed {
		return fmt.Errorf("the solution %s has no file that is named after an exercise", env.Solution.Name)
	}
	return nil
}

// RefitSolutions finds the program anew in each stored solution that a corrected problem makes something else of, as with another driver.
func RefitSolutions(ctx context.Context, env problem.Env, earlier *grading.Manifest, blobs blob.Source, problems []*problem.Problem) error {
	r := NewRejudge(env, earlier, blobs, problems)
	for i, loaded := range problems {
		stored := earlier.Problems[i].Reference
		if stored == nil || loaded.Reference != stored || findsTheSameProgram(&earlier.Problems[i], &loaded.Problem) {
			continue
		}
		read, err := r.readAgain(ctx, grading.Submission{Name: stored.Name, Problem: i, Program: &stored.Program})
		if err != nil {
			return err
		}
		if read.Program == nil {
			return fmt.Errorf("%s: the solution %s cannot be run: %s", loaded.Name, stored.Name, read.Ungraded)
		}
		loaded.Reference = &grading.Reference{Name: stored.Name, Program: *read.Program, FromFlag: stored.FromFlag}
	}
	return nil
}

// readSolution takes an exercise's own solution whatever it is called. One for all exercises is named as a hand-in's files are.
func (p *Plan) readSolution(solution *intake.HandIn, problem int, isForAll bool) (*grading.Submission, error) {
	assignment := &p.Manifest.Problems[problem].Assignment
	names := p.assignments()[assignment.ExerciseOf]
	if !isForAll && !slices.ContainsFunc(solution.Files, func(file intake.File) bool { return names.claimsOn(file.Path) != nil }) {
		assignment.ExerciseOf = ""
	}
	if err := p.Add(solution, problem); err != nil {
		return nil, err
	}
	return &p.Manifest.Submissions[len(p.Manifest.Submissions)-1], nil
}

// AnswerOrigin is a digest of all that decides what a problem's solution prints on a test.
func AnswerOrigin(loaded *grading.Problem, test *grading.Test) string {
	var interactor *grading.Program
	if loaded.Interactive() {
		interactor = &loaded.Validator.Programs[0]
	}
	data, _ := json.Marshal(struct { // Plain types always marshal.
		Program    grading.Program
		Assignment grading.Assignment
		Input      blob.Ref
		Args       []string
		Files      []grading.SourceFile
		Run, Setup string
		Interactor *grading.Program `json:",omitempty"`
	}{loaded.Reference.Program, loaded.Assignment, test.InUTF8().Input, test.Args, test.Files, test.Run, test.Setup, interactor})
	return blob.Of(data).Hash
}

// Answering plans the batch that runs a problem's solution: it keeps the output of the tests that
// wanted lists, and is graded on those that have an answer of their author's.
func Answering(env problem.Env, loaded *grading.Problem, wanted []int) (*grading.Manifest, error) {
	nothing, err := env.Spool.Add(nil)
	if err != nil {
		return nil, err
	}
	var datasets []grading.Dataset
	for i, dataset := range loaded.Datasets {
		test := *dataset.Test
		switch {
		case slices.Contains(wanted, i):
			test = *test.InUTF8()
			test.KeepOutput, test.Answer, test.Decoded, test.AnswerCleaned, test.MadeBy, dataset.AnswerSize = true, nothing, nil, false, "", 0
			test.Match = ""
		case test.MadeBy != "":
			continue
		}
		test.Points, test.Visible, dataset.Test = 0, false, &test
		datasets = append(datasets, dataset)
	}
	plan := New(env.Spool, env.Languages)
	for some := range slices.Chunk(datasets, testsPerAnswerTask) {
		part := *loaded
		part.Name, part.Datasets, part.Reference = loaded.Name+" from "+some[0].Name, some, nil
		// The groups name tests that this part lacks.
		part.Scoring = nil
		part.Limits.Output = max(part.Limits.Output, maxMadeAnswer)
		if part.Limits.Time == 0 {
			part.Limits.Time = timingLimit
		}
		plan.Manifest.Problems = append(plan.Manifest.Problems, part)
		plan.schedule(grading.Submission{
			Kind: grading.ProgramPart, Name: loaded.Reference.Name, Problem: len(plan.Manifest.Problems) - 1, Program: &loaded.Reference.Program,
		}, nil)
	}
	return &plan.Manifest, nil
}
