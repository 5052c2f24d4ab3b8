//go:build linux && (amd64 || arm64)

package sandbox

import (
	"errors"

	"golang.org/x/sys/unix"
)

// A membership is the process group and session that a process is told it has. To the kernel, a whole run stays in
// one group, by which the supervisor waits for it and kills it.
type membership struct{ group, session int }

// onGroupCall answers a call about groups or sessions in the kernel's place.
func (r *run) onGroupCall(tid int, call syscallInfo) error {
	caller := r.threads[tid]
	if caller == nil {
		return skipSyscall(tid, unix.EPERM)
	}
	self := caller.process
	switch call.value {
	case unix.SYS_SETSID:
		if len(r.membersOf(self.pid)) > 0 {
			return skipSyscall(tid, unix.EPERM)
		}
		self.membership = membership{group: self.pid, session: self.pid}
		return returnFromSyscall(tid, self.pid)
	case unix.SYS_SETPGID:
		return skipSyscall(tid, r.setGroup(self, int(int32(call.args[0])), int(int32(call.args[1]))))
	case unix.SYS_GETPGID, unix.SYS_GETSID:
		target := r.processOrSelf(int(int32(call.args[0])), self)
		if target == nil {
			return nil // The kernel knows.
		}
		if call.value == unix.SYS_GETSID {
			return returnFromSyscall(tid, target.session)
		}
		return returnFromSyscall(tid, target.group)
	default: // getpgrp, where it exists.
		return returnFromSyscall(tid, self.group)
	}
}

func (r *run) processOrSelf(pid int, self *process) *process {
	if pid == 0 {
		return self
	}
	return r.processes[pid]
}

// setGroup returns 0 if it succeeds.
func (r *run) setGroup(self *process, pid, group int) unix.Errno {
	target := r.processOrSelf(pid, self)
	switch {
	case group < 0:
		return unix.EINVAL
	case target == nil && r.inGroup(pid):
		return 0 // It has ended, and a shell has yet to wait for it.
	case target == nil:
		return unix.ESRCH
	case group == 0:
		group = target.pid
	}
	// A pipeline's first process, which names the group, may have ended too.
	exists := group == target.pid || len(r.membersOf(group)) > 0 || r.inGroup(group)
	if !exists || target.session != self.session || target.session == target.pid {
		return unix.EPERM
	}
	target.group = group
	return 0
}

func (r *run) membersOf(group int) []int {
	var pids []int
	for pid, process := range r.processes {
		if process.group == group {
			pids = append(pids, pid)
		}
	}
	return pids
}

// signalGroup does kill(2) for a target of 0 or less. It reaches only the processes of this run.
func (r *run) signalGroup(tid, target int, signal uint32) error {
	caller := r.threads[tid]
	switch {
	case caller == nil, target == -1:
		return skipSyscall(tid, unix.EPERM)
	case signal > lastSignal:
		return skipSyscall(tid, unix.EINVAL)
	case target == 0:
		target = -caller.process.group
	}
	members := r.membersOf(-target)
	if len(members) == 0 {
		return skipSyscall(tid, unix.ESRCH)
	}
	r.noteSignal(signal)
	err := returnFromSyscall(tid, 0)
	for _, pid := range members {
		err = errors.Join(err, unix.Kill(pid, unix.Signal(signal)))
	}
	return err
}

// forked admits a child before its parent goes on, which may then move it to a group, leave its own, or end.
func (r *run) forked(parent int) error {
	child, err := unix.PtraceGetEventMsg(parent)
	if err == nil && r.isRunning(int(child)) {
		r.admit(int(child))
	}
	return err
}
