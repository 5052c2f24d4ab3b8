package config

import (
	"os"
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
