package testkit

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Cache is the folder in which all tests keep prepared caches. Its entries are named by their toolchain.
func Cache() string {
	folder, err := os.UserCacheDir()
	if err != nil {
		folder = os.TempDir()
	}
	return filepath.Join(folder, "gradestream-test")
}

// Need skips the test unless programs can be confined and the tools are on the PATH. Under CI=true it fails instead.
func Need(tb testing.TB, tools ...string) {
	tb.Helper()
	missing := tb.Skipf
	if os.Getenv("CI") == "true" {
		missing = tb.Fatalf
	}
	if runtime.GOOS != "linux" {
		missing("this test needs Linux")
	}
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err != nil {
			missing("this test needs %s", tool)
		}
	}
}

// PathWith makes a folder to be the whole PATH of a host that has only these tools.
func PathWith(tb testing.TB, tools ...string) string {
	tb.Helper()
	folder := tb.TempDir()
	for _, tool := range tools {
		path, err := exec.LookPath(tool)
		must(tb, err)
		// Not a link, since the tool may be a version manager's script that needs the rest of the PATH.
		script := fmt.Sprintf("#!/bin/sh\nPATH='%s' exec '%s' \"$@\"\n", os.Getenv("PATH"), path)
		must(tb, os.WriteFile(filepath.Join(folder, tool), []byte(script), 0o700))
	}
	return folder
}

// versionManagers keeps shims working under another HOME.
func versionManagers() []string {
	home, _ := os.UserHomeDir()
	env := []string{"RUSTUP_AUTO_INSTALL=0"}
	for name, folder := range map[string]string{"PYENV_ROOT": ".pyenv", "RUSTUP_HOME": ".rustup", "ASDF_DATA_DIR": ".asdf"} {
		env = append(env, name+"="+cmp.Or(os.Getenv(name), filepath.Join(home, folder)))
	}
	return env
}
