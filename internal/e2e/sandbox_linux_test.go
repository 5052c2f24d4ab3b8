//go:build amd64 || arm64

package e2e

import (
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"gradestream/internal/testkit"
)

// refuseCall makes a system call fail for the commands that this test starts, as a container's profile would.
// The filter is on the test's own thread, which stays locked and so ends with the test.
func refuseCall(t *testing.T, number uint32, errno unix.Errno) {
	t.Helper()
	runtime.LockOSThread()
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: number, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(errno)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		t.Fatal(err)
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, failed := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); failed != 0 {
		t.Fatal(failed)
	}
}

func TestWithoutASandboxOnlyProgramsAreRefused(t *testing.T) {
	t.Parallel()
	for _, host := range []struct {
		name   string
		number uint32
		errno  unix.Errno
		cause  string
	}{
		{"old kernel", unix.SYS_LANDLOCK_CREATE_RULESET, unix.ENOSYS, "no Landlock (function not implemented)"},
		{"Landlock refused", unix.SYS_LANDLOCK_RESTRICT_SELF, unix.EPERM, "apply Landlock: operation not permitted"},
		{"ptrace refused", unix.SYS_PTRACE, unix.EPERM, "start ptrace: operation not permitted"},
		{"seccomp refused", unix.SYS_SECCOMP, unix.EPERM, "apply seccomp: operation not permitted"},
	} {
		t.Run(host.name, func(t *testing.T) {
			site := programSite(t, "gcc")
			refuseCall(t, host.number, host.errno)
			testkit.SameText(t, site.Output("solve", rolling, "x.in"), "x\n")
			gradeClass(t, site, []handIn{{"a.c", rightC, "JE", host.cause}, {"b.out", "x\n", "AC", ""}})
			doctor := site.Command("worker", "doctor").Exits(1)
			doctor.Await(&doctor.Stdout, "give the cause", func(report string) bool { return strings.Contains(report, host.cause) })

			site.UseServer()
			site.Command("worker", "--languages", "c").Exits(1).Says(host.cause)
			site.StartWorker().Says(host.cause)
			testkit.SameText(t, site.Output("solve", rolling, "x.in"), "x\n")
			gradeClass(t, site, []handIn{{"b.out", "x\n", "AC", ""}})
		})
	}
}
