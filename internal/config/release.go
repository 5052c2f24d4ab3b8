package config

import "runtime/debug"

// Release is the version that the Go toolchain stamped into the program.
func Release() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
