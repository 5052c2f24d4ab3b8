package testkit

import (
	"cmp"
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

// versionManagers keeps shims working under another HOME.
func versionManagers() []string {
	home, _ := os.UserHomeDir()
	env := []string{"RUSTUP_AUTO_INSTALL=0"}
	for name, folder := range map[string]string{"PYENV_ROOT": ".pyenv", "RUSTUP_HOME": ".rustup", "ASDF_DATA_DIR": ".asdf"} {
		env = append(env, name+"="+cmp.Or(os.Getenv(name), filepath.Join(home, folder)))
	}
	return env
}
