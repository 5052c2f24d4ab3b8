package grading

import "iter"

// Scoring is how a contest turns the results of a problem's tests into a score. Every format's rules are put in these terms.
type Scoring struct {
	Root Group `json:"root"`
	// Minimize is set if the lowest score is the best.
	Minimize bool `json:"minimize,omitempty"`
	// Capped makes it the problem's fault if a validator gives a test more than it is worth, or scores one that only passes or fails.
	Capped bool `json:"capped,omitempty"`
	// Grader is the package's own program for the groups whose aggregation is ByGrader.
	Grader *Program `json:"grader,omitempty"`
}

// Group is tests and other groups that get a verdict and a score together.
type Group struct {
	// Name is empty for the root.
	Name string `json:"name,omitempty"`
	// Members are judged in this order. Each of the problem's tests is a member of one group.
	Members     []Member    `json:"members"`
	Aggregation Aggregation `json:"aggregation"`
	Verdict     VerdictRule `json:"verdict"`
	// AcceptIfAny accepts the group if some member is accepted.
	AcceptIfAny bool `json:"accept_if_any,omitempty"`
	// StopAtReject leaves the members after a rejected one unjudged.
	StopAtReject bool `json:"stop_at_reject,omitempty"`
	// Requires names earlier groups. Unless all are accepted, this one is not judged, and scores 0.
	Requires []string `json:"requires,omitempty"`
	// RequiresMax asks of each required group its Max too, so that part of the points does not pass.
	RequiresMax bool `json:"requires_max,omitempty"`
	// RejectScore is that of a rejected test.
	RejectScore float64 `json:"reject_score,omitempty"`
	// Min and Max bound the score, where the package states them.
	Min        *float64 `json:"min,omitempty"`
	Max        *float64 `json:"max,omitempty"`
	GraderArgs []string `json:"grader_args,omitempty"`
}

// Member is a test, by its name, or else a group.
type Member struct {
	Test  string `json:"test,omitempty"`
	Group *Group `json:"group,omitempty"`
	// Worth is an accepted test's score, unless the validator gives another. Where it is nil, the validator must.
	Worth *float64 `json:"worth,omitempty"`
	// Ignored is set for a member that is judged, but adds neither verdict nor score to its group.
	Ignored bool `json:"ignored,omitempty"`
}

// Aggregation is how a group's score comes from those of its members.
type Aggregation string

// The aggregations.
const (
	Sum     Aggregation = "sum"
	Average Aggregation = "avg"
	Minimum Aggregation = "min"
	Maximum Aggregation = "max"
	// AllOrNothing gives the group's Max if every member is accepted.
	AllOrNothing Aggregation = "pass-fail"
	// ByGrader leaves the score and the verdict to the package's grader.
	ByGrader Aggregation = "custom"
)

// VerdictRule is how a group's verdict comes from those of its members.
type VerdictRule string

// The rules, as the legacy package format names them.
const (
	WorstError   VerdictRule = "worst_error"
	FirstError   VerdictRule = "first_error"
	AlwaysAccept VerdictRule = "always_accept"
)

// Groups yields the group and all below it, each before its members.
func (g *Group) Groups() iter.Seq[*Group] {
	return func(yield func(*Group) bool) { g.visit(yield) }
}

func (g *Group) visit(yield func(*Group) bool) bool {
	if !yield(g) {
		return false
	}
	for _, member := range g.Members {
		if member.Group != nil && !member.Group.visit(yield) {
			return false
		}
	}
	return true
}

// Tests lists the names of the tests that a member is or holds.
func (m Member) Tests() (names []string) {
	if m.Group == nil {
		return []string{m.Test}
	}
	for _, inner := range m.Group.Members {
		names = append(names, inner.Tests()...)
	}
	return names
}

// GraderRuling is what a package's own grader said of a group.
type GraderRuling struct {
	Group   string  `json:"group"`
	Verdict Verdict `json:"verdict"`
	Score   float64 `json:"score"`
}
