package sandbox

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const auditArch = unix.AUDIT_ARCH_AARCH64

func (policy) addArchRules(bool) {}

func (policy) addArchWorkspaceRules() {}

func archPathArgs(int64) []int { return nil }

// setSyscallArg is not for the first argument, whose register also takes the result.
func setSyscallArg(tid, arg int, value uint64) error {
	var regs unix.PtraceRegs
	if err := unix.PtraceGetRegs(tid, &regs); err != nil {
		return err
	}
	regs.Regs[arg] = value
	return unix.PtraceSetRegs(tid, &regs)
}

func withFolderArg(call syscallInfo) syscallInfo { return call }

// returnAddress finds the caller of the C library's wrapper in which a thread is stopped.
func returnAddress(tid int) (uint64, error) {
	const linkRegister = 30
	var regs unix.PtraceRegs
	err := unix.PtraceGetRegs(tid, &regs)
	return regs.Regs[linkRegister], err
}

// returnFromSyscall skips the call at which a thread is stopped, and gives it this result.
func returnFromSyscall(tid int, result int) error {
	var regs unix.PtraceRegs
	if err := unix.PtraceGetRegs(tid, &regs); err != nil {
		return err
	}
	regs.Regs[0] = uint64(result)
	if err := unix.PtraceSetRegs(tid, &regs); err != nil {
		return err
	}
	number := int32(-1)
	vector := unix.Iovec{Base: (*byte)(unsafe.Pointer(&number)), Len: 4}
	return ptraceWith(unix.PTRACE_SETREGSET, tid, unix.NT_ARM_SYSTEM_CALL, unsafe.Pointer(&vector))
}
