package plan

import (
	"slices"
	"time"

	"gradestream/internal/grading"
	"gradestream/internal/problem"
)

// timingLimit bounds an accepted solution's run while the real limit is unknown.
const timingLimit = time.Minute

// Timing plans the batch that times a package's accepted solutions. It has no task if none can run.
func Timing(env problem.Env, loaded *problem.Problem, canRun CanRun) (*Plan, error) {
	generous := loaded.Problem
	generous.Limits.Time, generous.TimeOrigin = timingLimit, "for measuring"
	plan := New(env.Spool, env.Languages, generous)
	plan.Manifest.FailFast, plan.WholePrograms = true, true
	for i := range loaded.Solutions {
		if solution := &loaded.Solutions[i]; solution.Accepted && whyNotRun(solution, env.Languages, canRun) == "" {
			if err := plan.addSolution(solution, nil); err != nil {
				return nil, err
			}
		}
	}
	return plan, nil
}

// OtherTimings plans the timing of the other solutions that may not be TLE: a batch for each set of tests that some are held to.
func OtherTimings(env problem.Env, loaded *problem.Problem, canRun CanRun, slowestAccepted time.Duration) (plans []*Plan, err error) {
	// One that never ends should not cost a minute where the accepted ones are quick.
	const leastPatience, timesAccepted = 10 * time.Second, 20
	patience := min(max(leastPatience, (timesAccepted*slowestAccepted).Round(time.Second)), timingLimit)
	var sets [][]int
	// They may fail, so only a TLE ends their runs.
	untilTooSlow := &grading.Promise{Label: grading.NoPromise, StopAt: []grading.Verdict{grading.TLE}}
	if loaded.Interactive() {
		// There a WA hides that the program went on until it was stopped.
		untilTooSlow.StopAt = append(untilTooSlow.StopAt, grading.WA)
	}
	for i := range loaded.Solutions {
		solution := &loaded.Solutions[i]
		tests := solution.Promise.InTime
		if solution.Accepted || len(tests) == 0 || whyNotRun(solution, env.Languages, canRun) != "" {
			continue
		}
		at := slices.IndexFunc(sets, func(set []int) bool { return slices.Equal(set, tests) })
		if at < 0 {
			at, sets, plans = len(sets), append(sets, tests), append(plans, timingOn(env, loaded.Problem, tests, patience))
		}
		if err := plans[at].addSolution(solution, untilTooSlow); err != nil {
			return nil, err
		}
	}
	return plans, nil
}

func timingOn(env problem.Env, whole grading.Problem, tests []int, limit time.Duration) *Plan {
	part := whole
	part.Limits.Time, part.TimeOrigin = limit, "for measuring"
	part.Datasets, part.Scoring = nil, nil
	for _, i := range tests {
		part.Datasets = append(part.Datasets, whole.Datasets[i])
	}
	plan := New(env.Spool, env.Languages, part)
	plan.WholePrograms = true
	return plan
}
