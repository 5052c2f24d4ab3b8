//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestASignalEndsTheWaitForALanguageFile(t *testing.T) {
	for program, test := range map[string]struct {
		args []string
		exit int
		says string
	}{
		"submit": {[]string{"grade", "tests", "class"}, 130, "interrupted"},
		"worker": {nil, 1, "stopped before it had started"},
	} {
		t.Run(program, func(t *testing.T) {
			site := newSite(t)
			pipe := filepath.Join(site.Dir, "languages.yaml")
			succeeds(t, syscall.Mkfifo(pipe, 0o600))
			waiting := site.Command(program, append(test.args, "--language-file", pipe)...).Start()
			// This returns once the command has opened the pipe, and so handles signals.
			silent, err := os.OpenFile(pipe, os.O_WRONLY, 0)
			succeeds(t, err)
			defer silent.Close()
			waiting.Signal(syscall.SIGTERM).Exits(test.exit).Says(test.says)
		})
	}
}
