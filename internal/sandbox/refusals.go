//go:build linux && (amd64 || arm64)

package sandbox

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// longestPath bounds the path in Refusals.
const longestPath = 256

// refuseProcess fails a fork or an exec that the filter has passed on only so that it is noted.
func (r *run) refuseProcess(tid int, call syscallInfo) error {
	r.outcome.Refused.Process = true
	if call.value == unix.SYS_EXECVEAT {
		return skipSyscall(tid, unix.ENOSYS) // As for programs that may spawn.
	}
	return skipSyscall(tid, unix.EPERM)
}

// refuseNetwork fails the opening of an Internet socket.
func (r *run) refuseNetwork(tid int) error {
	r.outcome.Refused.Network = r.outcome.Refused.Network || !isRuntimesProbe(tid)
	return skipSyscall(tid, unix.EPERM)
}

// isRuntimesProbe knows the JVM's libraries that try sockets as they load, which using any file can cause.
// The sockets that a Java program asks for come from another library.
func isRuntimesProbe(tid int) bool {
	caller, err := returnAddress(tid)
	if err != nil {
		return false
	}
	mappings, _ := readMappings(tid) // Without them we cannot tell.
	return slices.ContainsFunc(mappings, func(m mapping) bool {
		library := path.Base(m.name)
		return m.holds(caller) && (library == "libnet.so" || library == "libextnet.so")
	})
}

// followWrite resumes a call that takes a path. Landlock decides it; we only look at the result of a write.
func (r *run) followWrite(tid int, call syscallInfo) error {
	caller := r.threads[tid]
	if caller == nil || r.outcome.Refused.Write != "" || call.why == readsFile || call.why == namesFile {
		return unix.PtraceCont(tid, 0)
	}
	address := call.args[0]
	if call.why == writesSecondArg {
		address = call.args[1]
	}
	caller.writingTo = uintptr(address) // On arm64, the result overwrites the first argument.
	return unix.PtraceSyscall(tid, 0)
}

// onResult notes how a followed call ended: one that was redirected, a write to a path, or else a mapping.
func (r *run) onResult(tid int) error {
	call, err := stoppedSyscall(tid)
	if err != nil {
		return err
	}
	caller, errno := r.threads[tid], unix.Errno(-call.value)
	if caller != nil && caller.redirected != nil {
		redirected := caller.redirected
		caller.redirected = nil
		return redirected.undo(tid)
	}
	if caller != nil && caller.sharing != 0 {
		if call.value >= 0 {
			r.shared.add(tid, uint64(call.value), caller.sharing)
		}
		caller.sharing = 0
	}
	if caller == nil || caller.writingTo == 0 {
		r.outcome.AllocationRefused = r.outcome.AllocationRefused || errno == unix.ENOMEM
		return nil
	}
	address := caller.writingTo
	caller.writingTo = 0
	refused := errno == unix.EACCES || errno == unix.EPERM || errno == unix.EROFS
	if refused && r.outcome.Refused.Write == "" {
		if name := readPath(tid, address); !isRuntimesOwn(name) {
			r.outcome.Refused.Write = name
		}
	}
	return nil
}

func readPath(tid int, address uintptr) string {
	text := make([]byte, longestPath)
	n, _ := unix.PtracePeekData(tid, address, text) // It fails part-way if the path lies at the end of a mapping.
	name, _, _ := bytes.Cut(text[:n], []byte{0})
	return string(name)
}

// isRuntimesOwn knows the files that runtimes try to write unasked, and do without.
func isRuntimesOwn(name string) bool {
	switch {
	case name == "/dev/tty": // Shells, and glibc as it aborts.
		return true
	case name == "/proc/self/coredump_filter", strings.Contains(name, "/hsperfdata_"),
		strings.HasPrefix(path.Base(name), "hs_err_pid"): // The JVM.
		return true
	case strings.HasPrefix(name, "/var/cache/fontconfig"): // It then turns to HOME.
		return true
	default:
		return strings.Contains(name, "__pycache__")
	}
}
