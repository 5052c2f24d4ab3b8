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
}

// Rule is one part of a promise. An empty list of verdicts asks nothing.
type Rule struct {
	// Datasets are the indexes of the tests that it is about; none means all.
	Datasets []int `json:"datasets,omitempty"`
	// Every test must have one of Permitted, and some test one of Required.
	Permitted []Verdict `json:"permitted,omitempty"`
	Required  []Verdict `json:"required,omitempty"`
}
