//go:build linux && (amd64 || arm64)

package sandbox

import "time"

const (
	// closePoll is the pause between looks at a run that keeps waiting for the worker.
	closePoll = time.Millisecond
	// timerSlack is how late a timer may fire in a worker that nothing holds up.
	timerSlack = 2 * time.Millisecond
)

// delays measures the time that a program loses to the worker: at a ptrace stop, or on a full stderr. The kernel does
// not say when such a wait began, so it is taken to have begun when the program was last seen not to be waiting.
// The error is thus always in the program's favour.
type delays struct {
	total    time.Duration
	pending  time.Duration // Since the last sample, and not yet compared with the CPU time used.
	settled  time.Time     // Waits up to here are counted.
	lastWait time.Time
}

// waited notes that the program was waiting for the worker at now.
func (d *delays) waited(now time.Time) {
	d.pending += max(0, now.Sub(d.settled))
	d.settled, d.lastWait = now, now
}

// notWaiting notes that it was not. If this look comes after its deadline, the excess counts all the same: the
// program may have been frozen along with the worker, or have waited for it in a way that we cannot see.
func (d *delays) notWaiting(now, deadline time.Time) {
	d.pending += max(0, min(now.Sub(deadline), now.Sub(d.settled)))
	d.settled = now
}

// closeSample counts the pending waits, as far as the program was idle since the last sample.
func (d *delays) closeSample(idle time.Duration) {
	d.total += max(0, min(d.pending, idle))
	d.pending = 0
}

// needsCloseWatch says when the error starts to matter: a program that sleeps between short waits would
// otherwise never reach its wall limit.
func (d *delays) needsCloseWatch(now time.Time, wallLimit time.Duration) bool {
	return over(d.total, wallLimit/4) && now.Sub(d.lastWait) < 2*slowestPoll
}
