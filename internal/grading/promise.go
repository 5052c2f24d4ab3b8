package grading

// Promise is what a package says that one of its own submissions gets.
type Promise struct {
	// Label is the promise in a word.
	Label string `json:"label"`
	Rules []Rule `json:"rules,omitempty"`
	// StopAt lists the verdicts that settle the promise, after which no test is run.
	StopAt []Verdict `json:"stop_at,omitempty"`
	// EveryTest has even the tests run that a lost group would skip.
	EveryTest bool `json:"every_test,omitempty"`
	// Unchecked, if set, says why some of what the package promises cannot be checked. The promise is then never kept.
	Unchecked string        `json:"unchecked,omitempty"`
	Messages  []MessageRule `json:"messages,omitempty"`

	// Share and Groups are for a problem that a contest scores.
	Share  Share       `json:"share,omitempty"`
	Groups []GroupRule `json:"groups,omitempty"`

	// InTime lists the tests on which the time limit should leave the submission room: Headroom times its time.
	InTime   []int   `json:"in_time,omitempty"`
	Headroom float64 `json:"headroom,omitempty"`
	// TooSlow lists sets of tests. Where the submission is TLE in a set, it should also be with Overtime times the limit.
	TooSlow  [][]int `json:"too_slow,omitempty"`
	Overtime float64 `json:"overtime,omitempty"`
	// BoundsLimit is set if the format allows no inferred limit that misses that margin.
	BoundsLimit bool `json:"bounds_limit,omitempty"`
}

// NoPromise is the label of a submission of which nothing is promised.
const NoPromise = "-"

// Share is how much of the full score an accepted root has.
type Share string

// The shares.
const (
	// FullShare is the full score, or else no rejected test that counts.
	FullShare Share = "full"
	// PartialShare is more than nothing, and less than the full score.
	PartialShare Share = "partial"
)

// GroupRule promises a group one of some verdicts, or a score.
type GroupRule struct {
	// Group is empty for the root.
	Group    string      `json:"group,omitempty"`
	Verdicts []Verdict   `json:"verdicts,omitempty"`
	Score    *ScoreRange `json:"score,omitempty"`
}

// ScoreRange includes its ends.
type ScoreRange struct {
	Min float64 `json:"min"`
	Max float64 `json:"max"`
}

// MessageRule promises that the validator's message holds a text on some test.
type MessageRule struct {
	// Datasets are as in a Rule.
	Datasets []int  `json:"datasets,omitempty"`
	Text     string `json:"text"`
}

// Rule is one part of a promise. An empty list of verdicts asks nothing.
type Rule struct {
	// Datasets are the indexes of the tests that it is about; none means all.
	Datasets []int `json:"datasets,omitempty"`
	// Every test must have one of Permitted, and some test one of Required.
	Permitted []Verdict `json:"permitted,omitempty"`
	Required  []Verdict `json:"required,omitempty"`
}
