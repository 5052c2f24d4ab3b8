//go:build linux && (amd64 || arm64)

package sandbox

import (
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// A thread is a thread that has been seen and not yet reaped.
type thread struct {
	process           *process
	queued, ranBefore time.Duration
	writingTo         uintptr // The address of the path, while a call that writes to one is followed.
	sharing           int64   // The size, while a shared anonymous mapping is followed.
	redirected        *redirection
}

type process struct {
	pid int
	membership
	live     map[int]bool // The threads that have not passed their exit stop.
	cpu      time.Duration
	lender   *process // The parent whose memory it uses between vfork and exec.
	executed bool
}

// liveThread picks a thread to read /proc through: the first thread may have ended while others go on.
func (p *process) liveThread() (int, bool) {
	for tid := range p.live {
		return tid, true
	}
	return 0, false
}

func (p *process) borrowsMemory() bool { return p.lender != nil && len(p.lender.live) > 0 }

func (r *run) addThread(tid, pid, parent int) *thread {
	owner := r.processes[pid]
	if owner == nil {
		owner = &process{pid: pid, membership: membership{r.leader, r.leader}, live: map[int]bool{}}
		if forker := r.processes[parent]; forker != nil {
			owner.membership = forker.membership
		}
		r.processes[pid] = owner
	}
	owner.live[tid] = true
	r.threads[tid] = &thread{process: owner}
	return r.threads[tid]
}

// admit counts a new thread, which has not yet run. It returns nil if the thread is already gone.
func (r *run) admit(tid int) *thread {
	if known := r.threads[tid]; known != nil {
		return known
	}
	pid, parent := r.leader, 0
	if r.spec.Spawn {
		status, err := r.proc.read(tid, "status")
		r.failUnlessGone(err)
		pid, parent = int(statusField(status, "Tgid")), int(statusField(status, "PPid"))
		if pid == 0 {
			return nil
		}
	}
	added := r.addThread(tid, pid, parent)

	// A process that its parent has not waited for still takes up a pid.
	r.zombies = slices.DeleteFunc(r.zombies, func(pid int) bool { return !r.inGroup(pid) })
	count := len(r.zombies)
	for pid, process := range r.processes {
		count += len(process.live)
		if !process.live[pid] {
			count++
		}
	}
	if over(count, r.spec.Limits.Threads) {
		r.exceed(Threads)
	}
	return added
}

func (r *run) inGroup(tid int) bool {
	group, err := unix.Getpgid(tid)
	return err == nil && group == r.leader
}

func (r *run) isRunning(pid int) bool { return r.inGroup(pid) && !slices.Contains(r.zombies, pid) }

func (r *run) forget(tid int) {
	if thread := r.threads[tid]; thread != nil {
		thread.redirected.removeCopy()
		delete(thread.process.live, tid)
		delete(r.threads, tid)
	}
	if process := r.processes[tid]; process != nil {
		r.endedCPU += process.cpu
		delete(r.processes, tid)
		r.zombies = append(r.zombies, tid)
	}
}

// executed notes an exec. A thread that calls it takes over the id of its process.
func (r *run) executed(pid, formerTid int) {
	caller := r.threads[formerTid]
	if caller == nil {
		return
	}
	delete(r.threads, formerTid)
	r.threads[pid] = caller
	caller.process.live = map[int]bool{pid: true}
	caller.process.lender, caller.process.executed = nil, true
}

// vforked notes that a child uses its parent's memory, unless the child's later events have overtaken this one.
func (r *run) vforked(parent, child int) {
	if !r.isRunning(child) {
		return
	}
	if borrower, lender := r.admit(child), r.threads[parent]; borrower != nil && lender != nil && !borrower.process.executed {
		borrower.process.lender = lender.process
	}
}
