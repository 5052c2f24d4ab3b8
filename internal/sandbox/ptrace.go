//go:build linux && (amd64 || arm64)

package sandbox

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	traceOptions = unix.PTRACE_O_EXITKILL | unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_TRACEFORK |
		unix.PTRACE_O_TRACEVFORK | unix.PTRACE_O_TRACEEXEC | unix.PTRACE_O_TRACEEXIT | unix.PTRACE_O_TRACESECCOMP |
		unix.PTRACE_O_TRACESYSGOOD
	syscallStop = unix.SIGTRAP | 0x80
)

// syscallInfo is struct ptrace_syscall_info.
type syscallInfo struct {
	_     [16]byte
	stack uint64
	value int64 // The call's number at a seccomp stop, and its result at a syscall stop.
	args  [6]uint64
	why   reason
}

// childInfo is siginfo_t as waitid fills it.
type childInfo struct {
	_   [16]byte
	pid int32
	_   [108]byte
}

func ptraceWith(request uintptr, tid int, addr uintptr, data unsafe.Pointer) error {
	if _, _, errno := unix.Syscall6(unix.SYS_PTRACE, request, uintptr(tid), addr, uintptr(data), 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func stoppedSyscall(tid int) (syscallInfo, error) {
	var info syscallInfo
	err := ptraceWith(unix.PTRACE_GET_SYSCALL_INFO, tid, unsafe.Sizeof(info), unsafe.Pointer(&info))
	return info, err
}

// peek names a thread of the group that has stopped or ended, and leaves the event in place.
func peek(group int, options uintptr) (int, error) {
	for {
		var info childInfo
		_, _, errno := unix.Syscall6(unix.SYS_WAITID, unix.P_PGID, uintptr(group), uintptr(unsafe.Pointer(&info)),
			options|unix.WNOWAIT|unix.WALL, 0, 0)
		if errno == 0 {
			return int(info.pid), nil
		}
		if errno != unix.EINTR {
			return 0, errno
		}
	}
}

func waitFor(pid int) (unix.WaitStatus, error) {
	for {
		var status unix.WaitStatus
		if _, err := unix.Wait4(pid, &status, unix.WALL, nil); !errors.Is(err, unix.EINTR) {
			return status, err
		}
	}
}

// skipSyscall makes the call at which a thread is stopped fail with errno instead.
func skipSyscall(tid int, errno unix.Errno) error { return returnFromSyscall(tid, -int(errno)) }
