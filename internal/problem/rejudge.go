package problem

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/solver"
	"gradestream/internal/wire"
)

// LoadAgain gives the problems of an earlier grading, as corrected by a problem's name, if
// there is one, and by the loader's data. What the earlier flags asked for still holds.
func (l *Loader) LoadAgain(earlier *grading.Manifest, name string) ([]*Loaded, error) {
	if len(earlier.Problems) > 1 && len(l.Data) > 0 {
		return nil, errors.New("--data is for a batch of one problem; give --problem with the corrected package")
	}
	l.ForPrograms = slices.ContainsFunc(earlier.Submissions, func(s grading.Submission) bool { return s.Kind == grading.ProgramPart })
	problems, replaced := make([]*Loaded, len(earlier.Problems)), false
	for i := range earlier.Problems {
		old := &earlier.Problems[i]
		path := findCorrected(name, old, len(earlier.Problems) == 1)
		loaded, err := l.correct(old, path)
		if err != nil {
			return nil, err
		}
		if loaded.Suite && slices.ContainsFunc(earlier.Submissions, func(s grading.Submission) bool { return s.Problem == i && s.Kind == grading.AnswerPart }) {
			return nil, fmt.Errorf("the batch has answer files, so %s needs --data with the datasets that they answer", loaded.Name)
		}
		loaded.Override(old.Overrides)
		if err := l.override(&loaded.Problem); err != nil {
			return nil, err
		}
		loaded.KeepTimeOf(old)
		problems[i], replaced = loaded, replaced || path != ""
	}
	if name != "" && !replaced {
		return nil, fmt.Errorf("%s is none of the batch's problems, and holds none of them; a package must have its problem's name, such as %s",
			name, earlier.Problems[0].Name)
	}
	return problems, nil
}

// findCorrected gives the path that name offers for an earlier problem, or none if that stays as it was.
// A batch's only problem may be replaced by one of any name.
func findCorrected(name string, old *grading.Problem, only bool) string {
	absolute, _ := filepath.Abs(name)
	if name == "" || only && filepath.Base(absolute) == old.Name {
		return name
	}
	// findAmong falls back on the built-in problem, whatever name is.
	if path, err := findAmong(name, old.Name); err == nil && (path == name || path != old.Name) {
		return path
	}
	if only {
		return name
	}
	return ""
}

func (l *Loader) correct(old *grading.Problem, path string) (*Loaded, error) {
	named, namesBuiltIn := solver.Find(path)
	if old.BuiltIn && namesBuiltIn && named.Info().Name == old.Name {
		// Naming it again must not swap the batch's data for the suite.
		path = ""
	}
	switch {
	case path != "":
		return l.Load(path)
	case len(l.Data) == 0:
		return &Loaded{Problem: *old}, nil
	case old.BuiltIn:
		return l.Load(old.Name)
	}
	loaded := &Loaded{Problem: *old}
	return loaded, l.replaceTests(&loaded.Problem)
}

// Rejudge plans a new grading of an earlier one's stored submissions.
type Rejudge struct {
	*Plan
	// Judged counts the submissions that are graded again.
	Judged int

	earlier *grading.Manifest
	blobs   blob.Source
	// pending holds the earlier spans of the next submission, until it has no parts left.
	pending   []grading.Span
	partsLeft int
	// carried and its spans are the open task of verdicts that stand.
	carried grading.Task
	spans   []grading.Span
}

// NewRejudge starts the plan. blobs are those of the earlier batch.
func (l *Loader) NewRejudge(earlier *grading.Manifest, blobs blob.Source, problems []*Loaded) *Rejudge {
	r := &Rejudge{Plan: NewPlan(l.Spool, l.Languages), earlier: earlier, blobs: blobs}
	r.Manifest.FailFast = earlier.FailFast
	for _, loaded := range problems {
		r.Manifest.Problems = append(r.Manifest.Problems, loaded.Problem)
	}
	return r
}

// Add takes the earlier results in order. A submission is graded again if one of its cases has
// one of the verdicts, or none yet, or if no verdict is given. Otherwise its verdicts are carried over.
func (r *Rejudge) Add(ctx context.Context, result *grading.Result, only []grading.Verdict) error {
	for _, spans := range r.earlier.BySubmission(result) {
		next := len(r.Manifest.Submissions)
		if r.pending == nil {
			r.partsLeft = len(r.earlier.PartsOf(next))
		}
		r.pending, r.partsLeft = append(r.pending, spans...), r.partsLeft-1
		if r.partsLeft > 0 {
			continue
		}
		submission, err := r.takeOver(ctx, r.earlier.Submissions[next])
		if err != nil {
			return err
		}
		if len(only) == 0 || hasVerdict(r.pending, append(only, grading.Pending)) {
			err = r.Close()
			r.schedule(submission, nil)
			r.Judged++
		} else {
			err = r.carry(submission, r.pending)
		}
		r.pending = nil
		if err != nil {
			return err
		}
	}
	return nil
}

func hasVerdict(spans []grading.Span, wanted []grading.Verdict) bool {
	counts := map[grading.Verdict]int{}
	for i := range spans {
		spans[i].Count(counts)
	}
	return slices.ContainsFunc(wanted, func(verdict grading.Verdict) bool { return counts[verdict] > 0 })
}

// takeOver fits a stored submission to its problem as that is now. Answers are cut anew, by their datasets' names.
func (r *Rejudge) takeOver(ctx context.Context, submission grading.Submission) (grading.Submission, error) {
	submission.Promise = nil
	old, now := &r.earlier.Problems[submission.Problem], &r.Manifest.Problems[submission.Problem]
	stored := submission.Answers
	if submission.Kind != grading.AnswerPart {
		return submission, nil
	}
	if now.Interactive() {
		submission.Kind = grading.UngradedPart
		submission.Answers, submission.Ungraded = nil, "nothing to grade: an interactive problem needs source code"
		return submission, nil
	}
	submission.Answers = make([]grading.Answer, len(now.Datasets))
	for d := range now.Datasets {
		at := slices.IndexFunc(old.Datasets, func(other grading.Dataset) bool { return other.Name == now.Datasets[d].Name })
		if len(old.Datasets) == 1 && len(now.Datasets) == 1 {
			at = 0
		}
		var err error
		switch {
		case at < 0:
			submission.Answers[d].Missing = true
		case stored[at].Pieces == nil, slices.Equal(old.Datasets[at].Slices, now.Datasets[d].Slices):
			submission.Answers[d] = stored[at]
		default:
			submission.Answers[d], err = r.cutAnswer(blob.Concat(ctx, r.blobs, stored[at].Pieces), now, &now.Datasets[d])
		}
		if err != nil {
			return submission, fmt.Errorf("the answer of %s: %w", submission.Name, err)
		}
	}
	return submission, nil
}

// HasOtherData reports whether a right answer may now be another than before.
func (r *Rejudge) HasOtherData() bool {
	return !slices.EqualFunc(r.earlier.Problems, r.Manifest.Problems, func(old, now grading.Problem) bool {
		return reflect.DeepEqual(old.Datasets, now.Datasets) && reflect.DeepEqual(old.Validator, now.Validator) &&
			slices.Equal(old.ValidatorArgsFor(&grading.Test{}), now.ValidatorArgsFor(&grading.Test{}))
	})
}

// ErrOtherTests means that verdicts cannot be carried over.
var ErrOtherTests = errors.New("the tests are not the same in name and number, so no verdict can be carried over; leave out --verdict")

func (r *Rejudge) carry(submission grading.Submission, spans []grading.Span) error {
	r.Manifest.Submissions, r.LeftOut = append(r.Manifest.Submissions, submission), append(r.LeftOut, nil)
	for _, part := range r.Manifest.PartsOf(len(r.Manifest.Submissions) - 1) {
		for _, want := range r.Manifest.EmptySpans(part) {
			if len(spans) == 0 || spans[0].Dataset != want.Dataset || spans[0].FirstCase != want.FirstCase || spans[0].Cases != want.Cases {
				return ErrOtherTests
			}
			spans[0].Problem = want.Problem
			r.spans, spans = append(r.spans, spans[0]), spans[1:]
		}
		r.carried.Parts = append(r.carried.Parts, part)
		if len(r.spans) >= maxTaskParts {
			if err := r.Close(); err != nil {
				return err
			}
		}
	}
	if len(spans) > 0 {
		return ErrOtherTests
	}
	return nil
}

// Close ends the open task of carried verdicts. It must follow the last Add.
func (r *Rejudge) Close() error {
	if len(r.spans) == 0 {
		return nil
	}
	data, err := wire.AppendResult(nil, &grading.Result{Spans: r.spans})
	if err != nil {
		return err
	}
	ref, err := r.spool.Add(data)
	r.carried.Lane, r.carried.Carried = grading.NativeLane, &ref
	r.Manifest.Tasks, r.room = append(r.Manifest.Tasks, r.carried), -1
	r.carried, r.spans = grading.Task{}, nil
	return err
}
