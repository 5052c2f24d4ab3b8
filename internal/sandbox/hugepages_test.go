//go:build linux && (amd64 || arm64)

package sandbox

import (
	"os/exec"
	"syscall"
	"testing"
)

// The program asks for huge pages in every way, so it gets them unconfined on any host that has not banned them.
func TestSparseArrayCostsOnlyTheTouchedPages(t *testing.T) {
	spec := program(t, `enum { set_thp_disable = 41, collapse = 25, size = 128 << 20, step = 2 << 20 };
		syscall(SYS_prctl, set_thp_disable, 0, 0, 0, 0);
		char *array = aligned_alloc(step, size);
		madvise(array, size, MADV_HUGEPAGE);
		for (int i = 0; i < size; i += step) array[i] = 1;
		madvise(array, size, collapse);
		if (argc > 1) CHECK(!execl(argv[1], "main", NULL))`)
	spec.Limits.Memory = 32 * mib
	mustSucceed(t, spec)
	spec.Spawn, spec.Args = true, append(spec.Args, spec.Path)
	mustSucceed(t, spec)

	control := exec.Command(spec.Path)
	if err := control.Run(); err != nil {
		t.Fatal(err)
	}
	if peak := control.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10; peak < spec.Limits.Memory {
		t.Skipf("not shown, as this host gives no huge pages: it took %d bytes unconfined", peak)
	}
}
