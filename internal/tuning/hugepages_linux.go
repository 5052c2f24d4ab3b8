package tuning

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// ExpectLargeHeap asks for huge pages, which spare a command that moves much data most of its page faults.
// It marks a stretch of heap without touching it, and gives it back to the allocator.
func ExpectLargeHeap() {
	_ = unix.Madvise(make([]byte, 160<<20), unix.MADV_HUGEPAGE) // It is only advice.
	runtime.GC()
}
