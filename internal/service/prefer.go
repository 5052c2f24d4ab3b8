package service

import (
	"slices"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/problem"
	"gradestream/internal/report"
	"gradestream/internal/score"
	"gradestream/internal/text"
)

const (
	cpython    = "python"
	pypyAdvice = "juries mostly write for PyPy, which --prefer pypy takes"
)

// suggestPyPyForLimit speaks if CPython's run has raised an inferred limit above the least that there can be.
func (s *Service) suggestPyPyForLimit(loaded *problem.Problem, slowest *grading.Span) {
	if slowest.Language == cpython && loaded.Limits.Time > loaded.Timing.Step {
		s.warnf("%s: the time limit of %s comes from %s under CPython; %s", loaded.Name, loaded.Limits.Time, slowest.Submission, pypyAdvice)
	}
}

// suggestingPyPy is an output that ends with a warning if CPython was too slow for a promise.
func (s *Service) suggestingPyPy(output Output) Output {
	return func(batch string, manifest *grading.Manifest, read blob.ReadFunc) (report.Writer, error) {
		writer, err := output(batch, manifest, read)
		return &slowPythonWatch{Writer: writer, service: s, manifest: manifest}, err
	}
}

type slowPythonWatch struct {
	report.Writer
	service  *Service
	manifest *grading.Manifest
	tooSlow  []string
}

func (w *slowPythonWatch) Write(result *grading.Result) error {
	for submission, spans := range w.manifest.BySubmission(result) {
		if submission.Promise != nil && spans[0].Language == cpython && isBrokenByTime(&w.manifest.Problems[submission.Problem], submission, spans) {
			w.tooSlow = append(w.tooSlow, submission.Name)
		}
	}
	return w.Writer.Write(result)
}

func (w *slowPythonWatch) Close() error {
	err := w.Writer.Close()
	if len(w.tooSlow) > 0 {
		w.service.warnf("TLE under CPython breaks %s, first that of %s; %s", text.Plural(len(w.tooSlow), "promise"), w.tooSlow[0], pypyAdvice)
	}
	return err
}

// isBrokenByTime reports whether a promise is broken, and would not be in the same way if each TLE were AC.
func isBrokenByTime(problem *grading.Problem, submission *grading.Submission, spans []grading.Span) bool {
	inTime := slices.Clone(spans)
	for i := range inTime {
		if inTime[i].Verdict == grading.TLE {
			inTime[i].Verdict = grading.AC
		}
	}
	review := score.ReviewOf(problem, submission, spans)
	return review.Standing == score.Broken && review.Why != score.ReviewOf(problem, submission, inTime).Why
}
