//go:build linux && (amd64 || arm64)

package sandbox

import (
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// A task is a thread that has been seen and not yet reaped.
type task struct {
	process           *process
	queued, ranBefore time.Duration
}

type process struct {
	live     map[int]bool // The tasks that have not passed their exit stop.
	cpu      time.Duration
	lender   *process // The parent whose memory it uses between vfork and exec.
	executed bool
}

// liveTask picks a task to read /proc through: the first thread may have ended while others go on.
func (p *process) liveTask() (int, bool) {
	for tid := range p.live {
		return tid, true
	}
	return 0, false
}

func (p *process) borrowsMemory() bool { return p.lender != nil && len(p.lender.live) > 0 }

func (r *run) addTask(tid, pid int) *task {
	owner := r.processes[pid]
	if owner == nil {
		owner = &process{live: map[int]bool{}}
		r.processes[pid] = owner
	}
	owner.live[tid] = true
	r.tasks[tid] = &task{process: owner}
	return r.tasks[tid]
}

// admit counts a new task, which has not yet run. It returns nil if the task is already gone.
func (r *run) admit(tid int) *task {
	if known := r.tasks[tid]; known != nil {
		return known
	}
	pid := r.leader
	if r.spec.Spawn {
		status, err := r.proc.read(tid, "status")
		r.failUnlessGone(err)
		pid = int(statusField(status, "Tgid"))
		if pid == 0 {
			return nil
		}
	}
	added := r.addTask(tid, pid)

	// A process that its parent has not waited for still takes up a pid.
	r.zombies = slices.DeleteFunc(r.zombies, func(pid int) bool { return !r.inGroup(pid) })
	count := len(r.zombies)
	for pid, process := range r.processes {
		count += len(process.live)
		if !process.live[pid] {
			count++
		}
	}
	if over(count, r.spec.Limits.Tasks) {
		r.exceed(Tasks)
	}
	return added
}

func (r *run) inGroup(tid int) bool {
	group, err := unix.Getpgid(tid)
	return err == nil && group == r.leader
}

func (r *run) forget(tid int) {
	if task := r.tasks[tid]; task != nil {
		delete(task.process.live, tid)
		delete(r.tasks, tid)
	}
	if process := r.processes[tid]; process != nil {
		r.endedCPU += process.cpu
		delete(r.processes, tid)
		r.zombies = append(r.zombies, tid)
	}
}

// executed notes an exec. A thread that calls it takes over the id of its process.
func (r *run) executed(pid, formerTid int) {
	caller := r.tasks[formerTid]
	if caller == nil {
		return
	}
	delete(r.tasks, formerTid)
	r.tasks[pid] = caller
	caller.process.live = map[int]bool{pid: true}
	caller.process.lender, caller.process.executed = nil, true
}

// vforked notes that a child uses its parent's memory, unless the child's later events have overtaken this one.
func (r *run) vforked(parent, child int) {
	if !r.inGroup(child) || slices.Contains(r.zombies, child) {
		return
	}
	if borrower, lender := r.admit(child), r.tasks[parent]; borrower != nil && lender != nil && !borrower.process.executed {
		borrower.process.lender = lender.process
	}
}
