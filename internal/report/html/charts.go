package html

import (
	"cmp"
	"slices"

	"gradestream/internal/grading"
	"gradestream/internal/report"
	"gradestream/internal/score"
)

const maxHardestTests = 6

// timeSteps are the upper ends of the bars of the time chart, in percent of the limit. One more bar is for TLE.
var timeSteps = []int64{1, 5, 10, 25, 50, 75, 100}

// pageSummary holds the charts. They count every submission that the command's filter keeps, in the grid or not.
type pageSummary struct {
	Submissions int `json:"submissions"`
	Problems    int `json:"problems"`
	// InBatch counts the submissions before the command's filter, and Judged those of Submissions that got a verdict of their own.
	InBatch   int                    `json:"inBatch"`
	Judged    int                    `json:"judged"`
	Promises  map[score.Standing]int `json:"promises,omitempty"`
	Verdicts  []verdictCount         `json:"verdicts,omitempty"`
	Hardest   []testFailures         `json:"hardest,omitempty"`
	TimeSteps []int64                `json:"timeSteps"`
	// Times is nil if no program ran.
	Times []int `json:"times,omitempty"`
}

type verdictCount struct {
	Verdict string `json:"verdict"`
	Count   int    `json:"count"`
}

type testFailures struct {
	Problem string `json:"problem"`
	Test    string `json:"test"`
	Failed  int    `json:"failed"`
	Tried   int    `json:"tried"`
}

// chartCounter counts what the charts show.
type chartCounter struct {
	pageSummary
	verdicts map[grading.Verdict]int
	// tests goes by problem, then by dataset.
	tests [][]testFailures
}

func newChartCounter(manifest *grading.Manifest) chartCounter {
	return chartCounter{
		pageSummary: pageSummary{
			Problems: len(manifest.Problems), InBatch: len(manifest.Submissions), Promises: map[score.Standing]int{}, TimeSteps: timeSteps,
		},
		verdicts: map[grading.Verdict]int{}, tests: make([][]testFailures, len(manifest.Problems)),
	}
}

func (m *chartCounter) add(s *report.Summary, problem int, promise *pagePromise) {
	m.Submissions++
	m.verdicts[s.Verdict()]++
	if s.Verdict().Clean() {
		m.Judged++
	}
	if promise != nil {
		m.Promises[promise.Standing]++
	}
	timedOut := false
	for i, o := range s.Datasets {
		if i == len(m.tests[problem]) {
			m.tests[problem] = append(m.tests[problem], testFailures{Problem: report.Plain(s.Problem), Test: report.Plain(o.Name)})
		}
		timedOut = timedOut || o.Verdict() == grading.TLE
		// A test that was never tried is not to blame.
		if !o.Verdict().Clean() || o.Verdict() == grading.CE || o.Verdict() == grading.Skipped {
			continue
		}
		test := &m.tests[problem][i]
		test.Tried++
		if !o.Verdict().Passed() {
			test.Failed++
		}
	}
	if s.Slowest != nil {
		m.addTime(s.Slowest, timedOut)
	}
}

func (m *chartCounter) addTime(slowest *grading.Usage, timedOut bool) {
	if m.Times == nil {
		m.Times = make([]int, len(timeSteps)+1)
	}
	bar := slices.IndexFunc(timeSteps, func(percent int64) bool { return 100*slowest.CPUMillis <= percent*slowest.TimeLimitMillis })
	if timedOut || bar < 0 {
		bar = len(timeSteps)
	}
	m.Times[bar]++
}

func (m *chartCounter) finish() pageSummary {
	for _, verdict := range report.VerdictsInOrder(m.verdicts) {
		m.Verdicts = append(m.Verdicts, verdictCount{report.Plain(string(verdict)), m.verdicts[verdict]})
	}
	failed := slices.DeleteFunc(slices.Concat(m.tests...), func(t testFailures) bool { return t.Failed == 0 })
	slices.SortStableFunc(failed, func(a, b testFailures) int { return cmp.Compare(b.Failed, a.Failed) })
	m.Hardest = failed[:min(len(failed), maxHardestTests)]
	return m.pageSummary
}
