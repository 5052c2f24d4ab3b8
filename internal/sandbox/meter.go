//go:build linux && (amd64 || arm64)

package sandbox

import (
	"context"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// A run is looked at more often the nearer it is to a limit.
	pollInterval, slowestPoll     = 5 * time.Millisecond, 25 * time.Millisecond
	diskInterval, slowestDiskPoll = 20 * time.Millisecond, 100 * time.Millisecond
	// fastestGrowth is more memory or disk than a run can fill in a millisecond.
	fastestGrowth = 8 << 20
	// A longer gap between samples means that the worker was stopped or starved.
	longestGap = 10 * pollInterval
)

// meter holds a run's clocks.
type meter struct {
	started, sampled time.Time
	endedCPU         time.Duration // Of the processes that are gone, less what the launch took.
	queued           time.Duration // Spent waiting for a CPU, summed over threads.
	held             time.Duration // Spent stopped, waiting for the supervisor.
	longestThread    time.Duration
}

// every calls check after the interval, and then after the pause that it returns, until ctx ends.
func every(ctx context.Context, interval time.Duration, check func() time.Duration) {
	timer := time.NewTimer(interval)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
			timer.Reset(check())
		}
	}
}

func (r *run) poll() (pause time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.ending {
		stopped, _ := peek(r.leader, unix.WSTOPPED|unix.WNOHANG)
		r.sample(stopped != 0)
	}
	limits, pause := r.spec.Limits, slowestPoll
	if limits.Memory > 0 {
		pause = min(pause, timeToFill(limits.Memory-r.outcome.PeakMemory))
	}
	if limits.CPU > 0 {
		pause = min(pause, (limits.CPU-r.outcome.CPU)/time.Duration(max(len(r.threads), 1)))
	}
	return max(pause, pollInterval)
}

func timeToFill(bytes int64) time.Duration {
	return time.Duration(bytes/fastestGrowth) * time.Millisecond
}

// sample measures the run and enforces its limits. The kernel does not say when a thread stopped, so if one is
// stopped now, all the idle time since the last sample is put down to the supervisor. So is idle time in
// a gap past longestGap, when the program may have been waiting for us to drain its stderr.
func (r *run) sample(stopped bool) {
	now, cpuBefore := time.Now(), r.outcome.CPU
	r.measureProcesses()
	idle := now.Sub(r.sampled) - (r.outcome.CPU - cpuBefore)
	if !stopped {
		idle -= longestGap
	}
	r.held += max(0, idle)
	r.sampled = now
	limits := r.spec.Limits
	if !r.ending {
		if limits.Wall > 0 && now.Sub(r.started) > limits.Wall {
			for tid, thread := range r.threads {
				r.measureThread(tid, thread)
			}
		}
		// Waits that overlap are all deducted, hence the floor.
		elapsed := now.Sub(r.started)
		r.outcome.Wall = max(elapsed-r.queued-r.held, min(r.longestThread, elapsed))
	}

	switch {
	case over(r.outcome.PeakMemory, limits.Memory):
		r.exceed(Memory)
	case over(r.outcome.CPU, limits.CPU):
		r.exceed(CPU)
	case r.outputIsOver():
		r.exceed(Output)
	case over(r.outcome.Wall, limits.Wall):
		r.exceed(Wall)
	}
}

func over[T int | int64 | time.Duration](used, limit T) bool { return limit > 0 && used > limit }

func (r *run) outputIsOver() bool {
	return r.spec.Limits.Output > 0 && r.streams.outputSize() > r.spec.Limits.Output
}

func (r *run) measureProcesses() {
	cpu, resident := r.endedCPU, int64(0)
	for pid, process := range r.processes {
		// Past its last exit stop, a process is only being torn down, which is not the program's time.
		if tid, alive := process.liveThread(); alive {
			used, clockErr := processCPU(pid)
			now, peak, memoryErr := r.proc.memory(tid)
			r.failUnlessGone(clockErr)
			r.failUnlessGone(memoryErr)
			process.cpu = max(process.cpu, used)
			r.outcome.PeakMemory = max(r.outcome.PeakMemory, peak)
			if !process.borrowsMemory() {
				resident += now
			}
		}
		cpu += process.cpu
	}
	r.outcome.CPU = max(cpu, 0)
	r.outcome.PeakMemory = max(r.outcome.PeakMemory, resident)
}

func (r *run) measureThread(tid int, thread *thread) {
	if ran, queued, ok := r.proc.schedule(tid); ok && queued >= thread.queued {
		r.queued += queued - thread.queued
		thread.queued = queued
		r.longestThread = max(r.longestThread, ran-thread.ranBefore)
	}
}
