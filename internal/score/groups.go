package score

import (
	"cmp"
	"fmt"
	"slices"

	"gradestream/internal/grading"
)

// Outcome is the verdict and score of a test or a group.
type Outcome struct {
	// Verdict is PENDING while something that counts has none, and SKIPPED for a group whose requirements failed.
	Verdict grading.Verdict
	Score   float64
}

// Known reports whether the outcome is final, and no fault of ours or of the problem's.
func (o Outcome) Known() bool { return o.Verdict.Clean() }

// GroupOutcome is the outcome of a group that was reached.
type GroupOutcome struct {
	Group *grading.Group
	Outcome
}

// Walk goes through a problem's groups in the order of judging. The judge runs tests on the way, and a reader
// looks up their results, so the two cannot differ on which tests count.
type Walk struct {
	// Test gives a test's result.
	Test func(name string) (*grading.Span, error)
	// Grade gives the outcome of a group that is left to the package's grader.
	Grade func(group *grading.Group, members []Outcome) (Outcome, error)
	// Skip, if set, is told of each test that is not to be run, and why.
	Skip func(test, why string)

	// Groups gathers the outcomes, each group's after its members'.
	Groups []GroupOutcome
}

// Through walks a group.
func (w *Walk) Through(group *grading.Group) (outcome Outcome, err error) {
	outcome, isBlocked := w.checkRequirements(group)
	if !isBlocked {
		outcome, err = w.judgeMembers(group)
	}
	w.Groups = append(w.Groups, GroupOutcome{group, outcome})
	return outcome, err
}

func (w *Walk) checkRequirements(group *grading.Group) (outcome Outcome, isBlocked bool) {
	for _, name := range group.Requires {
		required, isShort := Outcome{Verdict: grading.Skipped}, false
		if at := slices.IndexFunc(w.Groups, func(g GroupOutcome) bool { return g.Group.Name == name }); at >= 0 {
			required = w.Groups[at].Outcome
			most := w.Groups[at].Group.Max
			isShort = group.RequiresMax && most != nil && Round(required.Score) < Round(*most)
		}
		if required.Verdict.Passed() && !isShort {
			continue
		}
		w.skip(group.Members, fmt.Sprintf("not run, since %s requires %s", group.Name, name))
		if !required.Known() {
			return Outcome{Verdict: required.Verdict}, true
		}
		return Outcome{Verdict: grading.Skipped}, true
	}
	return Outcome{}, false
}

func (w *Walk) judgeMembers(group *grading.Group) (Outcome, error) {
	var counted []Outcome
	for i, member := range group.Members {
		outcome, err := w.judgeMember(group, member)
		if err != nil {
			return Outcome{}, err
		}
		stops := group.StopAtReject && !outcome.Verdict.Passed()
		// An ignored member that ends its group is all that the group has.
		if !member.Ignored || stops && counted == nil {
			counted = append(counted, outcome)
		}
		if stops {
			w.skip(group.Members[i+1:], "not run after a failure in "+cmp.Or(group.Name, "an earlier group"))
			break
		}
	}
	if at := slices.IndexFunc(counted, func(o Outcome) bool { return !o.Known() }); at >= 0 {
		return Outcome{Verdict: counted[at].Verdict}, nil
	}
	switch {
	case counted == nil:
		return Outcome{Verdict: grading.AC}, nil
	case group.Aggregation == grading.ByGrader:
		return w.Grade(group, counted)
	}
	return Outcome{Verdict: verdictOf(group, counted), Score: scoreOf(group, counted)}, nil
}

func (w *Walk) judgeMember(group *grading.Group, member grading.Member) (Outcome, error) {
	if member.Group != nil {
		return w.Through(member.Group)
	}
	span, err := w.Test(member.Test)
	switch {
	case err != nil:
		return Outcome{}, err
	case span == nil, span.Verdict == grading.Skipped:
		// The rules would have had it run, so it might have passed.
		return Outcome{Verdict: grading.Pending}, nil
	case !span.Verdict.Passed():
		return Outcome{Verdict: span.Verdict, Score: group.RejectScore}, nil
	case span.Score != nil:
		return Outcome{Verdict: grading.AC, Score: *span.Score}, nil
	case member.Worth == nil:
		return Outcome{Verdict: grading.Pending}, nil
	case span.ScoreMultiplier != nil:
		return Outcome{Verdict: grading.AC, Score: *member.Worth * *span.ScoreMultiplier}, nil
	}
	return Outcome{Verdict: grading.AC, Score: *member.Worth}, nil
}

func (w *Walk) skip(members []grading.Member, why string) {
	if w.Skip == nil {
		return
	}
	for _, member := range members {
		for _, test := range member.Tests() {
			w.Skip(test, why)
		}
	}
}

func isRejected(o Outcome) bool { return !o.Verdict.Passed() }

// worstFirst is the order of the package format's default grader.
var worstFirst = []grading.Verdict{grading.CE, grading.RTE, grading.MLE, grading.TLE, grading.OLE, grading.WA, grading.PE}

func verdictOf(group *grading.Group, members []Outcome) grading.Verdict {
	has := func(verdict grading.Verdict) bool {
		return slices.ContainsFunc(members, func(o Outcome) bool { return o.Verdict == verdict })
	}
	first := slices.IndexFunc(members, isRejected)
	if first < 0 || group.Verdict == grading.AlwaysAccept || group.AcceptIfAny && has(grading.AC) {
		return grading.AC
	}
	if worst := slices.IndexFunc(worstFirst, has); worst >= 0 && group.Verdict == grading.WorstError {
		return worstFirst[worst]
	}
	return members[first].Verdict
}

func scoreOf(group *grading.Group, members []Outcome) float64 {
	scores, sum := make([]float64, len(members)), 0.0
	for i, member := range members {
		scores[i], sum = member.Score, sum+member.Score
	}
	switch group.Aggregation {
	case grading.Average:
		return sum / float64(len(scores))
	case grading.Minimum:
		return slices.Min(scores)
	case grading.Maximum:
		return slices.Max(scores)
	case grading.AllOrNothing:
		if group.Max == nil || slices.ContainsFunc(members, isRejected) {
			return 0
		}
		return *group.Max
	}
	return sum
}
