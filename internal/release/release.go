// Package release tells which build of Gradestream is running.
package release

import "runtime/debug"

// version is set by a release's build, with the linker's -X flag.
var version string

// Version is the release's version or, failing that, what the Go toolchain stamped into the program.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
