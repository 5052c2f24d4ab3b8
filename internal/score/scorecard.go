package score

import (
	"cmp"
	"fmt"
	"slices"

	"gradestream/internal/grading"
)

// Scorecard is how a submission did on a problem that a contest scores.
type Scorecard struct {
	// Outcome is the root's. A rejected root scores 0.
	Outcome
	// Groups has those that were reached, each after its members. The root is last.
	Groups []GroupOutcome
}

// ScorecardOf reads a submission's spans, which may be any of its problem's and in any order.
func ScorecardOf(scoring *grading.Scoring, spans []grading.Span) Scorecard {
	byTest, rulings := map[string]*grading.Span{}, map[string]Outcome{}
	for i := range spans {
		byTest[spans[i].Dataset] = &spans[i]
		for _, ruling := range spans[i].Rulings {
			rulings[ruling.Group] = Outcome{ruling.Verdict, ruling.Score}
		}
	}
	if len(spans) > 0 && spans[0].Verdict == grading.CE {
		return Scorecard{Outcome: Outcome{Verdict: grading.CE}}
	}
	walk := Walk{
		Test: func(name string) (*grading.Span, error) { return byTest[name], nil },
		Grade: func(group *grading.Group, _ []Outcome) (Outcome, error) {
			return cmp.Or(rulings[group.Name], Outcome{Verdict: grading.Pending}), nil
		},
	}
	root, _ := walk.Through(&scoring.Root) // Neither function fails.
	if !root.Verdict.Passed() {
		root.Score = 0
	}
	return Scorecard{Outcome: root, Groups: walk.Groups}
}

// Full is the best score of a group: the one that the package states, or else that of passing every test.
// It is not known where only a validator or a grader can tell.
func Full(scoring *grading.Scoring, group *grading.Group) (full float64, known bool) {
	stated := group.Max
	if scoring.Minimize {
		stated = group.Min
	}
	if stated != nil && group == &scoring.Root {
		return *stated, true
	}
	alone := *group
	alone.Requires = nil
	walk := Walk{
		Test:  func(string) (*grading.Span, error) { return &grading.Span{Verdict: grading.AC}, nil },
		Grade: func(*grading.Group, []Outcome) (Outcome, error) { return Outcome{Verdict: grading.Pending}, nil },
	}
	// A group inherits its parent's range, so what it states counts only where nothing else tells.
	if best, _ := walk.Through(&alone); best.Known() && !scoring.Minimize {
		return best.Score, true
	}
	if stated == nil {
		return 0, false
	}
	return *stated, true
}

// Subtasks lists the groups that a contestant is shown: the innermost that count, by name.
func (s Scorecard) Subtasks(scoring *grading.Scoring) (shown []GroupOutcome) {
	var visit func(group *grading.Group)
	visit = func(group *grading.Group) {
		hasTests := false
		for _, member := range group.Members {
			hasTests = hasTests || member.Group == nil
			if member.Group != nil && !member.Ignored {
				visit(member.Group)
			}
		}
		if !hasTests || group.Name == "" {
			return
		}
		outcome := GroupOutcome{group, Outcome{Verdict: grading.Skipped}}
		if at := slices.IndexFunc(s.Groups, func(g GroupOutcome) bool { return g.Group == group }); at >= 0 {
			outcome = s.Groups[at]
		}
		shown = append(shown, outcome)
	}
	if s.Groups != nil {
		visit(&scoring.Root)
	}
	return shown
}

// CheckScore says what is wrong with the score that a validator gave a test, or failed to give. It returns "" for a sound one.
func CheckScore(scoring *grading.Scoring, span *grading.Span) string {
	group, member, counts := find(&scoring.Root, span.Dataset)
	isScored := span.Score != nil || span.ScoreMultiplier != nil
	switch {
	case group == nil, !counts && scoring.Capped:
		return ""
	case !span.Verdict.Passed() && isScored && scoring.Capped:
		return "scores output that it rejects"
	case !span.Verdict.Passed():
		return ""
	case span.Score != nil && span.ScoreMultiplier != nil:
		return "writes both score.txt and score_multiplier.txt"
	case member.Worth == nil && span.Score == nil:
		return "writes no score.txt, and nothing else gives the test a score"
	case span.ScoreMultiplier != nil && (*span.ScoreMultiplier < 0 || *span.ScoreMultiplier > 1):
		return fmt.Sprintf("gives the multiplier %g, which is not between 0 and 1", *span.ScoreMultiplier)
	case !scoring.Capped || !isScored:
		return ""
	case group.Aggregation == grading.AllOrNothing:
		return fmt.Sprintf("scores a test of %s, which only passes or fails", group.Name)
	case span.Score != nil && *span.Score < 0:
		return fmt.Sprintf("gives the score %g, which is below 0", *span.Score)
	case span.Score != nil && member.Worth != nil && Round(*span.Score) > Round(*member.Worth):
		return fmt.Sprintf("gives the score %g to a test that is worth %g", *span.Score, Round(*member.Worth))
	}
	return ""
}

// find gives a test's place, and whether its score counts.
func find(group *grading.Group, test string) (holder *grading.Group, member grading.Member, counts bool) {
	for _, member := range group.Members {
		if member.Group == nil && member.Test == test {
			return group, member, !member.Ignored
		}
		if member.Group == nil {
			continue
		}
		if holder, inner, counts := find(member.Group, test); holder != nil {
			return holder, inner, counts && !member.Ignored
		}
	}
	return nil, grading.Member{}, false
}
