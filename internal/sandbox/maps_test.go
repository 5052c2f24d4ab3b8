//go:build linux && (amd64 || arm64)

package sandbox

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

func TestMainThreadLearnsItsStack(t *testing.T) {
	spec := program(t, `pthread_attr_t attr; size_t size;
		CHECK(!pthread_getattr_np(pthread_self(), &attr) && !pthread_attr_getstacksize(&attr, &size))
		CHECK(size > 63 << 20 && size <= 64 << 20)
		CHECK(fcntl(3, F_GETFD) < 0 && open("/proc/self/maps", O_RDONLY | O_CLOEXEC) == 3)
		char *others[] = {"/proc", "/proc/self", "/proc/self/smaps", "/proc/self/mem", "/proc/self/status", "/proc/meminfo", argv[1]};
		for (int i = 0; i < 7; i++) CHECK(open(others[i], O_RDONLY) < 0 && errno == EACCES)
		if (argc == 3) CHECK(!execl(argv[2], "main", argv[1], NULL))`)
	spec.Limits.Stack = 64 * mib
	spec.Args = append(spec.Args, procPath(os.Getpid(), "maps"))
	for _, abi := range []int{1, newestABI} {
		if err := succeeded(must(newUpTo(abi)).Run(t.Context(), spec)); err != nil {
			t.Errorf("ABI %d: %v", abi, err)
		}
	}
	spec.Spawn, spec.Args = true, append(spec.Args, spec.Path)
	mustSucceed(t, spec)
}

// Remounting a file system drops its unused inodes, as a shortage of memory does. Here it is a /proc of our own.
func TestMapsStayReadableWhenProcDropsItsInodes(t *testing.T) {
	if os.Getenv("SANDBOX_TEST_NAMESPACE") == "" {
		rerunInNamespace(t, unix.CLONE_NEWPID)
		return
	}
	if err := unix.Mount("proc", "/proc", "proc", 0, ""); err != nil {
		t.Skipf("no /proc of our own: %v", err)
	}
	s, spec := sandboxFor(t), program(t, `puts(""); fflush(stdout); getchar(); CHECK(fopen("/proc/self/maps", "r"))`)
	stdin, proceed := pipe(t)
	started, stdout := pipe(t)
	spec.Stdin, spec.Stdout = stdin, stdout
	ended := make(chan error, 1)
	go func() {
		ended <- succeeded(s.Run(t.Context(), spec))
		stdout.Close()
	}()
	must(started.Read(make([]byte, 1)))
	for _, flags := range []uintptr{unix.MS_RDONLY, 0} {
		if err := unix.Mount("", "/proc", "", unix.MS_REMOUNT|flags, ""); err != nil {
			t.Error(err)
		}
	}
	proceed.Close()
	if err := <-ended; err != nil {
		t.Fatal(err)
	}
}
