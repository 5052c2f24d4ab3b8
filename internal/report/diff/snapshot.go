package diff

import (
	"slices"
	"unique"

	"gradestream/internal/grading"
	"gradestream/internal/report"
	"gradestream/internal/score"
)

// Snapshot holds a grading's verdicts, without their messages and examples.
type Snapshot struct {
	Batch string
	// Unfinished is set if some case has no verdict.
	Unfinished bool

	manifest   *grading.Manifest
	ranges     map[*grading.Submission][]verdictRange
	toolchains report.Toolchains
	// faulted holds the languages in which a program is JE.
	faulted map[string]bool
	// schemes go by problem.
	schemes []score.Scheme
	// scored holds the scores of the submissions to problems that a contest scores.
	scored map[*grading.Submission]score.Sheet
}

// verdictRange is a run of a dataset's cases with one verdict. It is small, since a batch may have millions.
type verdictRange struct {
	dataset      unique.Handle[string]
	verdict      unique.Handle[grading.Verdict]
	first, cases int32
}

// NewSnapshot starts an empty snapshot.
func NewSnapshot(batch string, manifest *grading.Manifest) *Snapshot {
	schemes := make([]score.Scheme, len(manifest.Problems))
	for i := range schemes {
		schemes[i] = score.SchemeOf(&manifest.Problems[i])
	}
	return &Snapshot{
		Batch: batch, manifest: manifest, ranges: map[*grading.Submission][]verdictRange{},
		toolchains: report.Toolchains{}, faulted: map[string]bool{}, schemes: schemes, scored: map[*grading.Submission]score.Sheet{},
	}
}

// Add takes the next task's result.
func (s *Snapshot) Add(result *grading.Result) {
	s.toolchains.Add(result)
	for submission, spans := range s.manifest.BySubmission(result) {
		ranges := slices.Grow(s.ranges[submission], len(spans))
		for i := range spans {
			span := &spans[i]
			if span.Verdict == grading.JE && submission.Kind == grading.ProgramPart {
				s.faulted[submission.Program.Language] = true
			}
			s.Unfinished = s.Unfinished || span.Verdict == grading.Pending
			for cases := range report.CaseRanges(span) {
				next := verdictRange{unique.Make(span.Dataset), unique.Make(cases.Verdict), int32(cases.Case), int32(cases.Cases)}
				if last := len(ranges) - 1; last >= 0 && ranges[last].dataset == next.dataset && ranges[last].verdict == next.verdict {
					ranges[last].cases += next.cases
				} else {
					ranges = append(ranges, next)
				}
			}
		}
		s.ranges[submission] = ranges
		if s.manifest.Problems[submission.Problem].Scoring != nil {
			sheet := s.sheetOf(submission)
			for i := range spans {
				sheet.RecordScore(&spans[i])
			}
			s.scored[submission] = sheet
		}
	}
}

// sheetOf has a submission's scores so far, and no verdict yet.
func (s *Snapshot) sheetOf(submission *grading.Submission) score.Sheet {
	sheet := s.scored[submission]
	sheet.Scheme = s.schemes[submission.Problem]
	return sheet
}
