package plan

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/language"
	"gradestream/internal/problem"
)

// CanRun says why a language cannot be run, or returns nil.
type CanRun func(*language.Definition) error

// Verify plans the grading of a package's reference solutions, and the checks of its validators.
// Solutions that cannot be run are listed, and not graded. only, if set, picks the solutions, and leaves the checks out.
func Verify(env problem.Env, loaded *problem.Problem, canRun CanRun, only func(name string) bool) (*Plan, error) {
	plan := New(env.Spool, env.Languages, loaded.Problem)
	plan.Manifest.Kind, plan.WholePrograms = grading.Verify, true
	plan.Encoding = env.Encoding
	hasAccepted := false
	for i := range loaded.Solutions {
		solution := &loaded.Solutions[i]
		if only != nil && !only(solution.Name) {
			continue
		}
		if why := whyNotRun(solution, env.Languages, canRun); why != "" && !plan.givesAnswers(&loaded.Problem, &solution.HandIn) {
			plan.Manifest.NotRun = append(plan.Manifest.NotRun, grading.NotRun{Name: solution.Name, Reason: why})
			continue
		}
		if err := plan.addSolution(solution, &solution.Promise); err != nil {
			return nil, err
		}
		hasAccepted = hasAccepted || mustBeAccepted(solution)
	}
	if only != nil {
		plan.report(grading.NotChecked, "the validators, the inputs and the other submissions: --submission leaves them out")
	} else {
		if !hasAccepted {
			plan.report(grading.Fault, "no accepted solution was run, so nothing shows that the problem can be solved")
		}
		plan.addChecks(loaded, canRun)
	}
	for _, finding := range loaded.Findings {
		if only == nil || plan.isCauseOfUnchecked(finding.Message) {
			plan.Manifest.Findings = append(plan.Manifest.Findings, finding)
		}
	}
	return plan, nil
}

func mustBeAccepted(solution *problem.ReferenceSolution) bool {
	return solution.Accepted || solution.Promise.Share == grading.FullShare || slices.ContainsFunc(solution.Promise.Rules, func(rule grading.Rule) bool {
		return rule.Datasets == nil && slices.Equal(rule.Permitted, []grading.Verdict{grading.AC})
	})
}

func (p *Plan) isCauseOfUnchecked(message string) bool {
	return slices.ContainsFunc(p.Manifest.Submissions, func(s grading.Submission) bool { return s.Promise.Unchecked == message })
}

// addSolution adds a package's own submission to the first problem.
func (p *Plan) addSolution(solution *problem.ReferenceSolution, promise *grading.Promise) error {
	if err := p.Add(&solution.HandIn, 0); err != nil {
		return err
	}
	submission := &p.Manifest.Submissions[len(p.Manifest.Submissions)-1]
	submission.Promise = promise
	if solution.Entrypoint == "" || submission.Kind != grading.ProgramPart || submission.Program.Refused != "" {
		return nil
	}
	return p.startAt(submission.Program, solution.Entrypoint)
}

// startAt takes an entry point for a class where the language starts one, and otherwise for a file or module.
func (p *Plan) startAt(program *grading.Program, entrypoint string) error {
	lang, err := p.languages.Find(program.Language)
	if err != nil {
		return err
	}
	files := p.Manifest.Problems[0].WithIncluded(program).Files
	at := slices.IndexFunc(files, func(file grading.SourceFile) bool {
		return lang.Compiles(file.Path) && (file.Path == path.Clean(entrypoint) || intake.Stem(file.Path) == strings.ReplaceAll(entrypoint, ".", "/"))
	})
	switch {
	case lang.NeedsClass() && !lang.Compiles(entrypoint):
		program.Class = entrypoint
	case at >= 0:
		program.Main = files[at].Path
	default:
		*program = grading.Program{Language: program.Language, Refused: fmt.Sprintf("the entrypoint %s is none of its source files", entrypoint)}
	}
	return nil
}

// Join appends the verifying of one package to that of a contest.
func Join(contest, one *grading.Manifest) {
	at, firstSubmission := len(contest.Problems), len(contest.Submissions)
	contest.Problems = append(contest.Problems, one.Problems[0])
	for _, submission := range one.Submissions {
		submission.Problem = at
		contest.Submissions = append(contest.Submissions, submission)
	}
	for _, task := range one.Tasks {
		for i := range task.Parts {
			task.Parts[i].Submission += firstSubmission
		}
		if task.Check != nil {
			task.Check.Problem = at
		}
		contest.Tasks = append(contest.Tasks, task)
	}
	for _, left := range one.NotRun {
		left.Problem = at
		contest.NotRun = append(contest.NotRun, left)
	}
	for _, finding := range one.Findings {
		finding.Problem = one.Problems[0].Name
		contest.Findings = append(contest.Findings, finding)
	}
}

const whyPython2 = "it is written in Python 2"

func whyNotRun(solution *problem.ReferenceSolution, languages language.Set, canRun CanRun) string {
	lang := intake.LanguageOf(solution.Files, languages)
	if solution.Language != "" {
		var err error
		lang, err = languages.Find(solution.Language)
		if err != nil {
			return err.Error()
		}
	}
	if lang == nil {
		return fmt.Sprintf("no known language has files like %s", path.Base(solution.Files[0].Path))
	}
	if lang.BaseName() == "python" && slices.ContainsFunc(solution.Files, intake.File.IsPython2) {
		return whyPython2
	}
	if err := cmp.Or(lang.Usable(), canRun(lang)); err != nil {
		return err.Error()
	}
	return ""
}
