package sandbox

import (
	"encoding/binary"

	"golang.org/x/sys/unix"
)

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
	p[unix.SYS_OPEN] = openRule(1, allow, writesFirstArg)
	if spawn {
		p.set(allow, unix.SYS_FORK, unix.SYS_VFORK)
	}
}

func (p policy) addArchWorkspaceRules() {
	p.set(traceAs(changesFile), unix.SYS_CHMOD, unix.SYS_CHOWN, unix.SYS_LCHOWN)
	p.set(allow, unix.SYS_SYMLINK)
	p.set(traceAs(namesFile), unix.SYS_LINK, unix.SYS_UNLINK)
	p[unix.SYS_OPEN] = openRule(1, traceAs(readsFile), writesFirstArg)
	p[unix.SYS_GETPGRP] = traceAs(usesGroups)
}

func archPathArgs(number int64) []int {
	switch number {
	case unix.SYS_OPEN, unix.SYS_UNLINK:
		return []int{0}
	case unix.SYS_LINK:
		return []int{0, 1}
	default:
		return nil
	}
}

func setSyscallArg(tid, arg int, value uint64) error {
	var regs unix.PtraceRegs
	if err := unix.PtraceGetRegs(tid, &regs); err != nil {
		return err
	}
	args := []*uint64{&regs.Rdi, &regs.Rsi, &regs.Rdx, &regs.R10, &regs.R8, &regs.R9}
	*args[arg] = value
	return unix.PtraceSetRegs(tid, &regs)
}

// withFolderArg restates an older call that changes a file as the one that replaced it.
func withFolderArg(call syscallInfo) syscallInfo {
	old := call.args
	switch call.value {
	case unix.SYS_CHMOD:
		call.value, call.args = unix.SYS_FCHMODAT, [6]uint64{workingFolder, old[0], old[1]}
	case unix.SYS_CHOWN:
		call.value, call.args = unix.SYS_FCHOWNAT, [6]uint64{workingFolder, old[0], old[1], old[2]}
	case unix.SYS_LCHOWN:
		call.value, call.args = unix.SYS_FCHOWNAT, [6]uint64{workingFolder, old[0], old[1], old[2], unix.AT_SYMLINK_NOFOLLOW}
	}
	return call
}

// returnAddress finds the caller of the C library's wrapper in which a thread is stopped, if that has no frame.
func returnAddress(tid int) (uint64, error) {
	var regs unix.PtraceRegs
	if err := unix.PtraceGetRegs(tid, &regs); err != nil {
		return 0, err
	}
	word := make([]byte, 8)
	_, err := unix.PtracePeekData(tid, uintptr(regs.Rsp), word)
	return binary.LittleEndian.Uint64(word), err
}

// returnFromSyscall skips the call at which a thread is stopped, and gives it this result.
func returnFromSyscall(tid int, result int) error {
	var regs unix.PtraceRegs
	if err := unix.PtraceGetRegs(tid, &regs); err != nil {
		return err
	}
	regs.Orig_rax, regs.Rax = ^uint64(0), uint64(result)
	return unix.PtraceSetRegs(tid, &regs)
}
