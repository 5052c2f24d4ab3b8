package plan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/problem"
	"gradestream/internal/wire"
)

// Selection narrows a rejudge. Its zero value has everything graded again.
type Selection struct {
	// Verdicts, if set, selects the submissions that have such a case, and Names those of these names.
	Verdicts []grading.Verdict
	Names    map[string]bool
	// OnlyChanged runs only the tests whose data, limits or checker changed.
	OnlyChanged bool
}

// Rejudge plans a new grading of an earlier one's stored submissions.
type Rejudge struct {
	*Plan
	Selection
	// Judged counts the submissions that are graded again, and PassedOver those that the selection leaves out.
	Judged, PassedOver int
	// KeptRuns counts the runs that the programs among the former are spared.
	KeptRuns int

	earlier *grading.Manifest
	blobs   blob.Source
	// unchanged goes by problem and language.
	unchanged map[problemAndLanguage]map[string]bool
	// pending holds the earlier spans of the next submission, until it has no parts left.
	pending   []grading.Span
	partsLeft int
	// carried and its spans are the open task of verdicts that stand.
	carried grading.Task
	spans   []grading.Span
}

// NewRejudge starts the plan. blobs are those of the earlier batch.
func NewRejudge(env problem.Env, earlier *grading.Manifest, blobs blob.Source, problems []*problem.Problem) *Rejudge {
	r := &Rejudge{Plan: New(env.Spool, env.Languages), earlier: earlier, blobs: blobs, unchanged: map[problemAndLanguage]map[string]bool{}}
	r.Manifest.FailFast = earlier.FailFast
	for _, loaded := range problems {
		r.Manifest.Problems = append(r.Manifest.Problems, loaded.Problem)
	}
	return r
}

// Add takes the earlier results in order.
func (r *Rejudge) Add(ctx context.Context, result *grading.Result) error {
	for _, spans := range r.earlier.BySubmission(result) {
		next := len(r.Manifest.Submissions)
		if r.pending == nil {
			r.partsLeft = len(r.earlier.PartsOf(next))
		}
		r.pending, r.partsLeft = append(r.pending, spans...), r.partsLeft-1
		// A verifying batch gives all parts at once.
		if r.partsLeft > 0 && r.earlier.Kind != grading.Verify {
			continue
		}
		old := &r.earlier.Submissions[next]
		isStale := r.earlier.Tasks[result.Task].Carried != nil && !old.UpToDate
		if err := r.addSubmission(ctx, old, r.pending, isStale); err != nil {
			return err
		}
		r.pending = nil
	}
	return nil
}

// addSubmission has a submission graded again if it is selected, or if it has no verdicts that could stand.
// Stale verdicts come from a batch before the earlier one, and perhaps from other tests.
func (r *Rejudge) addSubmission(ctx context.Context, old *grading.Submission, spans []grading.Span, isStale bool) error {
	submission, err := r.takeOver(ctx, *old)
	if err != nil {
		return err
	}
	canStand := submission.Kind == old.Kind && !hasVerdict(spans, grading.Pending)
	isSelected := (r.Names == nil || r.Names[old.Name]) && (len(r.Verdicts) == 0 || hasVerdict(spans, r.Verdicts...))
	mayBeCarried := canStand && (!isSelected || r.OnlyChanged)
	submission.UpToDate = mayBeCarried && !isStale && r.isUnaffected(&submission, spans)
	switch {
	case canStand && !isSelected:
		r.PassedOver++
		return r.carry(submission, spans)
	case submission.UpToDate:
		return r.carry(submission, spans)
	}
	if err := r.Close(); err != nil {
		return err
	}
	r.schedule(submission, nil)
	r.Judged++
	if r.OnlyChanged && !isStale && submission.Kind == grading.ProgramPart && submission.Program.Refused == "" {
		return r.keepUnchanged(&submission, spans)
	}
	return nil
}

func hasVerdict(spans []grading.Span, wanted ...grading.Verdict) bool {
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
	if submission.Kind == grading.ProgramPart && submission.Program.Refused == "" && !findsTheSameProgram(old, now) {
		return r.readAgain(ctx, submission)
	}
	if submission.Kind == grading.ProgramPart {
		if why := r.whyNotAllowed(now, submission.Program.Language); why != "" {
			submission.Kind, submission.Program, submission.Ungraded = grading.UngradedPart, nil, "nothing to grade: "+why
		}
	}
	if submission.Kind != grading.AnswerPart {
		return submission, nil
	}
	if kind := now.NeedsProgram(); kind != "" {
		submission.Kind = grading.UngradedPart
		submission.Answers, submission.Ungraded = nil, "nothing to grade: "+kind+" needs source code"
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

// findsTheSameProgram reports whether two problems make the same of a hand-in.
func findsTheSameProgram(old, now *grading.Problem) bool {
	return grading.SameFiles(old.Assignment.With, now.Assignment.With) && old.Assignment.Main == now.Assignment.Main &&
		old.HasCommands() == now.HasCommands() && maps.EqualFunc(old.Included, now.Included, grading.SameFiles)
}

// readAgain finds the program anew in what was stored of a hand-in.
func (r *Rejudge) readAgain(ctx context.Context, old grading.Submission) (grading.Submission, error) {
	r.readStored = blob.ReaderOf(ctx, blob.FirstOf(r.spool, r.blobs))
	given := &intake.HandIn{Name: old.Name}
	if old.Program.VariantOf != "" {
		// Its files would not say that it was preferred.
		given.Language = old.Program.Language
	}
	for _, file := range old.Program.OwnFiles() {
		content, err := r.readStored(file.Content)
		if err != nil {
			return old, fmt.Errorf("%s of %s: %w", file.Path, old.Name, err)
		}
		given.Files = append(given.Files, intake.InMemory(file.Path, content))
	}
	found, _, err := r.submissionOf(r.open(given, old.Problem))
	old.Kind, old.Program, old.Answers, old.Ungraded = found.Kind, found.Program, found.Answers, found.Ungraded
	old.Notes = append(slices.DeleteFunc(slices.Clone(old.Notes), func(note string) bool { return slices.Contains(found.Notes, note) }), found.Notes...)
	return old, err
}

// HasOtherData reports whether a right answer may now be another than before.
func (r *Rejudge) HasOtherData() bool {
	return !slices.EqualFunc(r.earlier.Problems, r.Manifest.Problems, func(old, now grading.Problem) bool {
		return grading.StoredAlike(&old.Datasets, &now.Datasets) && grading.StoredAlike(&old.Assignment, &now.Assignment) &&
			grading.StoredAlike(old.Validator, now.Validator) && grading.StoredAlike(old.Scoring, now.Scoring) &&
			old.Overrides.Match == now.Overrides.Match &&
			slices.Equal(old.ValidatorArgsFor(&grading.Test{}), now.ValidatorArgsFor(&grading.Test{}))
	})
}

// ErrOtherTests means that verdicts cannot be carried over.
var ErrOtherTests = errors.New("the tests are not the same in name and number, so no verdict can be carried over; leave out --verdict and --submission")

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
	ref, err := r.storeSpans(r.spans)
	r.carried.Lane, r.carried.Carried = grading.NativeLane, &ref
	r.Manifest.Tasks, r.room = append(r.Manifest.Tasks, r.carried), -1
	r.carried, r.spans = grading.Task{}, nil
	return err
}

func (r *Rejudge) storeSpans(spans []grading.Span) (blob.Ref, error) {
	data, err := wire.AppendResult(nil, &grading.Result{Spans: spans})
	if err != nil {
		return blob.Ref{}, err
	}
	return r.spool.Add(data)
}
