//go:build linux && (amd64 || arm64)

package sandbox

import (
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestProofsHoldAtEveryABI(t *testing.T) {
	for _, abi := range []int{1, 3, newestABI} {
		s, err := newUpTo(abi)
		if err != nil {
			t.Fatal(err)
		}
		for _, check := range s.SelfTest(t.Context()) {
			if check.Err != nil {
				t.Errorf("ABI %d: %s: %v", abi, check.Name, check.Err)
			}
		}
		if got := strings.Contains(s.Describe(), "stands in"); got != (s.abi < newestABI) {
			t.Errorf("ABI %d is described as %q", s.abi, s.Describe())
		}
	}
}

func TestProofsFailWithoutTheFilter(t *testing.T) {
	s, err := newUpTo(1)
	if err != nil {
		t.Fatal(err)
	}
	for mode := range s.filters {
		s.filters[mode] = decide(unix.SECCOMP_RET_ALLOW)
	}
	failed := map[string]bool{}
	for _, check := range s.SelfTest(t.Context()) {
		failed[check.Name] = check.Err != nil
	}
	for _, name := range []string{
		"stops opening outside with access mode 3",
		"stops truncating outside", "stops changing modes", "stops TCP", "stops UDP", "stops Unix sockets",
		"stops signals to the worker", "stops access to the worker's limits", "stops ptrace", "stops forking",
		"in a workspace, stops changing modes", "in a workspace, stops changing modes through a link", "in a workspace, stops TCP",
		"in a workspace, keeps /dev/shm private", "in a workspace, stops signals to the worker",
	} {
		if !failed[name] {
			t.Errorf("%q held with nothing to enforce it", name)
		}
	}
}
