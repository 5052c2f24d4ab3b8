package score

import (
	"cmp"
	"fmt"
	"slices"

	"gradestream/internal/grading"
)

// scored is a submission whose tests are all judged, to a problem that a contest scores.
type scored struct {
	Scorecard
	scoring *grading.Scoring
	spans   []grading.Span
}

// check holds the groups against a promise, and their scores against the ranges that the package states.
func (s *scored) check(p *grading.Promise) (standing Standing, why string) {
	if why := s.outOfRange(); why != "" {
		return Broken, why
	}
	standing, why = s.checkShare(p.Share)
	for _, rule := range p.Groups {
		if next, whyNext := s.checkGroup(rule); standing == Kept || standing == Unchecked && next == Broken {
			standing, why = next, whyNext
		}
	}
	return standing, why
}

func hasOwnScore(span grading.Span) bool { return span.Score != nil || span.ScoreMultiplier != nil }

func titleOf(group string) string { return cmp.Or(group, "the whole") }

func (s *scored) outOfRange() string {
	for _, got := range s.Groups {
		group, points := got.Group, Round(got.Score)
		switch {
		case !got.Known(), got.Verdict == grading.Skipped, group.Name == "" && !got.Verdict.Passed():
			// It has no score.
		case group.Min != nil && points < Round(*group.Min):
			return fmt.Sprintf("%s scores %g, and its range starts at %g", titleOf(group.Name), points, *group.Min)
		case group.Max != nil && points > Round(*group.Max):
			return fmt.Sprintf("%s scores %g, and its range ends at %g", titleOf(group.Name), points, *group.Max)
		}
	}
	return ""
}

// rejectedTest gives the first one among the tests that count, or among those that do not.
func (s *scored) rejectedTest(counting bool) *grading.Span {
	for i := range s.spans {
		if span := &s.spans[i]; !span.Verdict.Passed() && span.Verdict != grading.Skipped {
			if _, _, counts := find(&s.scoring.Root, span.Dataset); counts == counting {
				return span
			}
		}
	}
	return nil
}

func (s *scored) checkShare(share grading.Share) (standing Standing, why string) {
	if share == "" {
		return Kept, ""
	}
	points, rejected, cause := Round(s.Score), s.rejectedTest(true), ""
	if rejected != nil {
		cause = "; " + failureOf(rejected)
	}
	full, isKnown := Full(s.scoring, &s.scoring.Root)
	isFull := isKnown && (points >= Round(full) && !s.scoring.Minimize || points <= Round(full) && s.scoring.Minimize)
	switch {
	case !s.Verdict.Passed():
		return Broken, fmt.Sprintf("the whole is %s%s", s.Verdict, cause)
	case share == grading.FullShare && !isFull && rejected != nil:
		return Broken, fmt.Sprintf("it scores %g%s", points, cause)
	case share == grading.FullShare:
		return Kept, ""
	case isFull:
		return Broken, "it earns the full score"
	case points <= 0 && !s.scoring.Minimize:
		return Broken, "it earns nothing" + cause
	case rejected == nil && !slices.ContainsFunc(s.spans, hasOwnScore) && s.scoring.Grader == nil:
		return Broken, "it passes every test that counts"
	case !isKnown && rejected == nil:
		return Unchecked, "it passes every test, and the package states no full score"
	}
	return Kept, ""
}

func (s *scored) checkGroup(rule grading.GroupRule) (standing Standing, why string) {
	got, title := s.Outcome, titleOf(rule.Group)
	if rule.Group != "" {
		// A group that was never reached earns nothing.
		got = Outcome{Verdict: grading.Skipped}
		if at := slices.IndexFunc(s.Groups, func(g GroupOutcome) bool { return g.Group.Name == rule.Group }); at >= 0 {
			got = s.Groups[at].Outcome
		}
	}
	points, within := Round(got.Score), rule.Score
	switch {
	case !got.Known(), got.Verdict == grading.Skipped && rule.Verdicts != nil:
		return Unchecked, title + " was not judged"
	case rule.Verdicts != nil && !countsAs(got.Verdict, rule.Verdicts):
		return Broken, fmt.Sprintf("%s is %s, not %s", title, got.Verdict, grading.JoinVerdicts(rule.Verdicts, " or "))
	case within == nil, points >= Round(within.Min) && points <= Round(within.Max):
		return Kept, ""
	case within.Min == within.Max:
		return Broken, fmt.Sprintf("%s scores %g, not %g", title, points, within.Min)
	}
	return Broken, fmt.Sprintf("%s scores %g, not %g to %g", title, points, within.Min, within.Max)
}
