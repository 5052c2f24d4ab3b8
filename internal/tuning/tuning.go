// Package tuning adjusts the Go runtime. It affects the whole process, so only commands call it.
package tuning

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// heapTarget is how large a heap may grow before it is collected, while little of it is in use.
	heapTarget = 160 << 20
	// The heap may always double, so that collecting costs time in proportion to the work.
	minGCPercent, maxGCPercent = 100, 400
)

// TuneMemory lets garbage gather for speed, most of it message buffers and the embedded
// server's caches. It sets no memory limit, under which a large manifest would be
// collected without end. GOGC and GOMEMLIMIT take precedence.
func TuneMemory() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		adjustAfterEachGC()
	}
}

func adjustAfterEachGC() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(gcPercentFor(live[0].Value.Uint64()))
	// Nothing refers to this value, so the next collection runs its cleanup.
	runtime.AddCleanup(new(*byte), func(struct{}) { adjustAfterEachGC() }, struct{}{})
}

// gcPercentFor is the growth that takes a heap with so many live bytes to the target.
func gcPercentFor(live uint64) int {
	percent := int(100*heapTarget/max(live, 1<<20)) - 100
	return min(max(percent, minGCPercent), maxGCPercent)
}

// AllowForSyncs adds processors for the embedded server, whose goroutines each hold one while they begin to wait for the disk.
func AllowForSyncs() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 2)
	}
}
