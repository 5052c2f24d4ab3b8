package grading

// Testlib marks a validator that speaks testlib's protocol, and not the package format's.
// Its last program is the checker. An interactive one has the interactor before that.
type Testlib struct {
	// Points is empty for a problem that only passes or fails.
	Points PointsUnit `json:"points,omitempty"`
}

// PointsUnit says what the number means that a checker gives a test.
type PointsUnit string

// The units.
const (
	// AbsolutePoints are the test's score.
	AbsolutePoints PointsUnit = "absolute"
	// PercentPoints are hundredths of what the test is worth.
	PercentPoints PointsUnit = "percent"
)

// UsesTestlib reports whether the problem's validator speaks testlib's protocol.
func (p *Problem) UsesTestlib() bool { return p.Validator != nil && p.Validator.Testlib != nil }
