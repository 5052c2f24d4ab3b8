package plan

import (
	"time"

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
			if err := plan.Add(&solution.HandIn, 0); err != nil {
				return nil, err
			}
		}
	}
	return plan, nil
}
