package plan

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/language"
	"gradestream/internal/problem"
)

// CanRun says why a language cannot be run, or returns nil.
type CanRun func(*language.Definition) error

// Verify plans the grading of a package's reference solutions. Those that cannot be run are listed, and not graded.
func Verify(env problem.Env, loaded *problem.Problem, canRun CanRun) (*Plan, error) {
	plan := New(env.Spool, env.Languages, loaded.Problem)
	plan.Manifest.Kind, plan.WholePrograms = grading.Verify, true
	plan.Encoding = env.Encoding
	for i := range loaded.Solutions {
		solution := &loaded.Solutions[i]
		if why := whyNotRun(solution, env.Languages, canRun); why != "" && !plan.givesAnswers(&loaded.Problem, &solution.HandIn) {
			plan.Manifest.NotRun = append(plan.Manifest.NotRun, grading.NotRun{Name: solution.Name, Reason: why})
			continue
		}
		if err := plan.Add(&solution.HandIn, 0); err != nil {
			return nil, err
		}
		plan.Manifest.Submissions[len(plan.Manifest.Submissions)-1].Promise = &solution.Promise
	}
	return plan, nil
}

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
		return "it is written in Python 2"
	}
	if err := cmp.Or(lang.Usable(), canRun(lang)); err != nil {
		return err.Error()
	}
	return ""
}
