// Package tuning adjusts the Go runtime. It affects the whole process, so only commands call it.
package tuning

import (
	"os"
	"runtime"
	"runtime/debug"
)

// TuneMemory lets garbage gather for speed, up to a soft limit. Nearly all of it is
// message buffers and the embedded server's caches. GOGC and GOMEMLIMIT take precedence.
func TuneMemory() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(400)
		debug.SetMemoryLimit(200 << 20)
	}
}

// AllowForSyncs adds processors for the embedded server, whose goroutines each hold one while they begin to wait for the disk.
func AllowForSyncs() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 2)
	}
}
