package score

import (
	"math"

	"gradestream/internal/grading"
)

// Scheme is what the cases of a problem are worth.
type Scheme struct {
	// worth goes by test. It is nil if no test declares points, and each case is then worth one.
	worth map[string]float64
	max   float64
	// scoring, if set, takes the place of worth.
	scoring *grading.Scoring
}

// SchemeOf reads a problem's points.
func SchemeOf(problem *grading.Problem) Scheme {
	if problem.Scoring != nil {
		scheme := Scheme{scoring: problem.Scoring}
		if full, known := Full(problem.Scoring, &problem.Scoring.Root); known && !problem.Scoring.Minimize {
			scheme.max = max(full, 0)
		}
		return scheme
	}
	scheme := Scheme{worth: map[string]float64{}}
	for _, dataset := range problem.Datasets {
		if dataset.Test != nil && dataset.Test.Points > 0 {
			scheme.worth[dataset.Name] = dataset.Test.Points
			scheme.max += dataset.Test.Points
		}
	}
	if len(scheme.worth) == 0 {
		return Scheme{max: float64(problem.Cases())}
	}
	return scheme
}

// Max is what all cases are worth together. It is 0 for a score that has no bound, or is to be low.
func (s Scheme) Max() float64 { return s.max }

// Declared reports whether the problem gives its tests points of their own.
func (s Scheme) Declared() bool { return s.worth != nil || s.scoring != nil }

// DeclaresPoints reports whether any problem of a batch does.
func DeclaresPoints(manifest *grading.Manifest) bool {
	for i := range manifest.Problems {
		if SchemeOf(&manifest.Problems[i]).Declared() {
			return true
		}
	}
	return false
}

// Sheet is a submission's tally with its points.
type Sheet struct {
	Tally
	Scheme Scheme
	earned float64
	// isOpen is set if a case that is worth something was skipped.
	isOpen bool
	// scored holds what a contest's scoring needs of each test.
	scored []grading.Span
}

// RecordScore takes each span of a problem that a contest scores, beside Record.
func (s *Sheet) RecordScore(span *grading.Span) {
	if s.Scheme.scoring != nil {
		s.scored = append(s.scored, grading.Span{
			Dataset: span.Dataset, Verdict: span.Verdict, Rulings: span.Rulings,
			Run: grading.Run{Score: span.Score, ScoreMultiplier: span.ScoreMultiplier},
		})
	}
}

// Subtask is a group's verdict and points.
type Subtask struct {
	Name    string
	Verdict grading.Verdict
	Mark
}

// Subtasks is empty unless a contest scores the problem.
func (s *Sheet) Subtasks() (subtasks []Subtask) {
	scoring := s.Scheme.scoring
	if scoring == nil {
		return nil
	}
	for _, group := range ScorecardOf(scoring, s.scored).Subtasks(scoring) {
		mark := Mark{Points: group.Score, Known: group.Known()}
		if full, known := Full(scoring, group.Group); known && !scoring.Minimize {
			mark.Max = full
		}
		subtasks = append(subtasks, Subtask{group.Group.Name, group.Verdict, mark})
	}
	return subtasks
}

// Record is Add for the cases of a dataset.
func (s *Sheet) Record(dataset string, verdict grading.Verdict, cases int) (explains bool) {
	worth := float64(cases)
	if s.Scheme.Declared() {
		worth = s.Scheme.worth[dataset]
	}
	if verdict.Passed() {
		s.earned += worth
	}
	s.isOpen = s.isOpen || verdict == grading.Skipped && worth > 0
	return s.Add(verdict, cases)
}

// Mark gives the points. They are not known unless every case that counts was judged: a zero would
// pass for a mark, and a skipped case might have passed.
func (s *Sheet) Mark() Mark {
	if scoring := s.Scheme.scoring; scoring != nil {
		card := ScorecardOf(scoring, s.scored)
		// Where the lowest score wins, a rejected submission cannot be given 0.
		hasScore := card.Known() && (card.Verdict.Passed() || !scoring.Minimize)
		return Mark{Points: card.Score, Max: s.Scheme.max, Known: hasScore && s.Verdict().Clean()}
	}
	return Mark{Points: s.earned, Max: s.Scheme.max, Known: s.Total > 0 && !s.isOpen && s.Verdict().Clean()}
}

// Mark is some points out of a most. A Max of 0 is none.
type Mark struct {
	Points, Max float64
	Known       bool
}

// Percent is the share of the points, rounded down to two decimals so that only all of them make 100.
func (m Mark) Percent() (percent float64, known bool) {
	if !m.Known || m.Max == 0 {
		return 0, false
	}
	// Seven sevenths of 30 points add up to a little less than 30.
	const slack = 1e-9
	return math.Floor(m.Points*10000/m.Max+slack) / 100, true
}

// Round gives points to the four decimals that are shown.
func Round(points float64) float64 { return math.Round(points*1e4) / 1e4 }
