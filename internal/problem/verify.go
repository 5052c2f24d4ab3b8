package problem

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"path"
	"time"

	"gradestream/internal/grading"
	"gradestream/internal/language"
)

// measuringLimit bounds an accepted submission's run while the real limit is unknown.
const measuringLimit = time.Minute

// Runs says why a language cannot be run, or returns nil.
type Runs func(*language.Definition) error

// PlanVerify plans the grading of a package's own submissions. Those that cannot be run are listed, and not graded.
func (l *Loader) PlanVerify(loaded *Loaded, runs Runs) (*Plan, error) {
	plan := NewPlan(l.Spool, l.Languages, loaded.Problem)
	plan.Manifest.Kind = grading.Verify
	for i := range loaded.Solutions {
		solution := &loaded.Solutions[i]
		if why := l.whyNotRun(solution, runs); why != "" {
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

func (l *Loader) whyNotRun(solution *ReferenceSolution, runs Runs) string {
	lang := languageOf(solution.Files, l.Languages)
	if solution.Language != "" {
		var err error
		lang, err = l.Languages.Find(solution.Language)
		if err != nil {
			return err.Error()
		}
	}
	if lang == nil {
		return fmt.Sprintf("no known language has files like %s", path.Base(solution.Files[0].Path))
	}
	for _, file := range solution.Files {
		head := make([]byte, 100)
		// An unreadable file is reported when it is graded.
		_ = file.Read(func(r io.Reader) error { _, err := io.ReadFull(r, head); return err })
		if line, _, _ := bytes.Cut(head, []byte("\n")); lang.Name == "python" && bytes.HasPrefix(line, []byte("#!")) && bytes.Contains(line, []byte("python2")) {
			return "it is written in Python 2"
		}
	}
	if err := runs(lang); err != nil {
		return err.Error()
	}
	return ""
}

// timing is how a package turns its slowest accepted run into a limit.
type timing struct {
	factor float64
	step   time.Duration
}

// PlanMeasuring plans the batch that times a package's accepted submissions. It has no task if none can run.
func (l *Loader) PlanMeasuring(loaded *Loaded, runs Runs) (*Plan, error) {
	problem := loaded.Problem
	problem.Limits.Time, problem.TimeOrigin = measuringLimit, "for measuring"
	plan := NewPlan(l.Spool, l.Languages, problem)
	plan.Manifest.FailFast = true
	for i := range loaded.Solutions {
		if solution := &loaded.Solutions[i]; solution.Accepted && l.whyNotRun(solution, runs) == "" {
			if err := plan.Add(&solution.HandIn, 0); err != nil {
				return nil, err
			}
		}
	}
	return plan, nil
}

// Stopwatch finds the slowest run among the submissions that pass every test.
type Stopwatch struct {
	slowest *grading.Span
	// Failure is the first test that some submission did not pass.
	Failure *grading.Span
	// Faulty is set if any test was not really judged.
	Faulty bool
}

// Add takes the result of one submission of a measuring batch.
func (s *Stopwatch) Add(result *grading.Result) {
	slowest := s.slowest
	for i := range result.Spans {
		span := &result.Spans[i]
		if !span.Verdict.Passed() || span.Usage == nil {
			s.Faulty = s.Faulty || !span.Verdict.Clean()
			if s.Failure == nil {
				s.Failure = span
			}
			return
		}
		if slowest == nil || span.CPUMillis > slowest.CPUMillis {
			slowest = span
		}
	}
	s.slowest = slowest
}

// Infer sets the time limit from a stopwatch, and reports whether that had anything to go by.
func (l *Loaded) Infer(watch *Stopwatch) bool {
	if watch.slowest == nil {
		return false
	}
	took := time.Duration(watch.slowest.CPUMillis) * time.Millisecond
	steps := max(math.Ceil(float64(took)*l.timing.factor/float64(l.timing.step)), 1)
	l.Limits.Time, l.TimeInferred = min(time.Duration(steps)*l.timing.step, maxTimeLimit), true
	l.TimeOrigin = fmt.Sprintf("inferred: %s took %s on %s, times %g, rounded up", watch.slowest.Submission, took, watch.slowest.Dataset, l.timing.factor)
	return true
}

// KeepTimeOf takes over the limit that an earlier batch had, if this problem has none yet.
func (l *Loaded) KeepTimeOf(earlier *grading.Problem) {
	if l.Limits.Time == 0 {
		l.Limits.Time, l.TimeOrigin, l.TimeInferred = earlier.Limits.Time, earlier.TimeOrigin, earlier.TimeInferred
	}
}
