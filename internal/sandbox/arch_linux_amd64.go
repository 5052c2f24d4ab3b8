package sandbox

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_X86_64

// addArchRules covers the older calls that arm64 never had.
func (p policy) addArchRules(spawn bool) {
	p.set(allow, unix.SYS_ARCH_PRCTL, unix.SYS_STAT, unix.SYS_LSTAT, unix.SYS_ACCESS, unix.SYS_READLINK,
		unix.SYS_GETDENTS, unix.SYS_RMDIR, unix.SYS_RENAME, unix.SYS_LINK,
		unix.SYS_UNLINK, unix.SYS_PIPE, unix.SYS_DUP2, unix.SYS_POLL, unix.SYS_SELECT, unix.SYS_EPOLL_CREATE,
		unix.SYS_EPOLL_WAIT, unix.SYS_EVENTFD, unix.SYS_PAUSE, unix.SYS_ALARM, unix.SYS_TIME, unix.SYS_GETPGRP)
	p.set(refuse, unix.SYS_CHMOD, unix.SYS_CHOWN, unix.SYS_LCHOWN, unix.SYS_SYMLINK)
	p.set(traceAs(startsProcess), unix.SYS_FORK, unix.SYS_VFORK)
	p.set(traceAs(writesFirstArg), unix.SYS_CREAT, unix.SYS_MKDIR)
	p[unix.SYS_OPEN] = openRule(1, writesFirstArg)
	if spawn {
		p.set(allow, unix.SYS_FORK, unix.SYS_VFORK)
	}
}

// skipSyscall makes the call at which a thread is stopped fail with errno instead.
func skipSyscall(tid int, errno unix.Errno) error {
	var regs unix.PtraceRegs
	if err := unix.PtraceGetRegs(tid, &regs); err != nil {
		return err
	}
	regs.Orig_rax, regs.Rax = ^uint64(0), -uint64(errno)
	return unix.PtraceSetRegs(tid, &regs)
}
