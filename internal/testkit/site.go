package testkit

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
)

// Site is one user's machine: a working folder, a store, and an environment
// that takes nothing from the developer's but the way to programs.
type Site struct {
	// Dir is where commands run.
	Dir string
	// Env is the environment of the commands that are started from now on.
	Env []string

	tb  testing.TB
	bin string
}

// NewSite makes an empty site, on which submit embeds its server.
func NewSite(tb testing.TB) *Site {
	tb.Helper()
	return &Site{Dir: tb.TempDir(), Env: CleanEnv(Bin(tb), tb.TempDir()), tb: tb, bin: Bin(tb)}
}

// WithBin returns a site with the same folder and store that runs the commands in bin, such as NextFormatsBin.
// It starts with a copy of the environment. Brokers belong on the original site.
func (s *Site) WithBin(bin string) *Site {
	other := &Site{Dir: s.Dir, Env: slices.Clone(s.Env), tb: s.tb, bin: bin}
	other.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	return other
}

// CleanEnv is an environment that finds the commands in bin and keeps their files in home.
func CleanEnv(bin, home string) []string {
	return append(versionManagers(),
		"PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"),
		"HOME="+home, "USERPROFILE="+home, "TMPDIR="+os.TempDir(), "TMP="+os.TempDir(),
		"GRADESTREAM_STORE="+filepath.Join(home, "store"),
		// A worker starts faster with no toolchain to try, and tests share what takes long to prepare.
		"GRADESTREAM_LANGUAGES=none", "GRADESTREAM_CACHE="+Cache(),
		// Otherwise a race may go unnoticed, and every exit takes a second.
		"GORACE=halt_on_error=1 atexit_sleep_ms=0",
	)
}

// Setenv sets a variable for the commands that are started from now on.
func (s *Site) Setenv(name, value string) { s.Env = append(s.Env, name+"="+value) }

// UseServer starts an outside server and points the site at it.
func (s *Site) UseServer(adjust ...func(*server.Options)) *server.Server {
	s.tb.Helper()
	outside := Server(s.tb, adjust...)
	s.Setenv("GRADESTREAM_NATS_URL", outside.ClientURL())
	return outside
}

// Write creates a file, with its folders, and returns its name for use as an argument.
func (s *Site) Write(name, content string) string {
	s.tb.Helper()
	path := filepath.Join(s.Dir, name)
	must(s.tb, os.MkdirAll(filepath.Dir(path), 0o700))
	must(s.tb, os.WriteFile(path, []byte(content), 0o600))
	return name
}

// Remove deletes a file or folder.
func (s *Site) Remove(name string) {
	s.tb.Helper()
	must(s.tb, os.RemoveAll(filepath.Join(s.Dir, name)))
}

// Submit prepares a run of submit.
func (s *Site) Submit(args ...string) *Process { return s.Command("submit", args...) }

// Output runs submit, which must succeed, and returns its standard output.
func (s *Site) Output(args ...string) string {
	s.tb.Helper()
	return s.Submit(args...).Exits(0).Stdout.String()
}

// StartWorker starts a worker and waits until it is ready.
func (s *Site) StartWorker(args ...string) *Process {
	s.tb.Helper()
	worker := s.Command("worker", args...).Start()
	worker.WaitEvent("worker ready")
	return worker
}

// BatchStatus is a line of `submit status --format jsonl`.
type BatchStatus struct {
	Batch     string `json:"batch"`
	State     string `json:"state"`
	Tasks     int    `json:"tasks"`
	TasksDone int    `json:"tasks_done"`
}

// Batches asks submit for the status of every batch, by name.
func (s *Site) Batches() map[string]BatchStatus {
	s.tb.Helper()
	batches := map[string]BatchStatus{}
	for _, status := range JSONLines[BatchStatus](s.tb, s.Output("status", "--format", "jsonl")) {
		batches[status.Batch] = status
	}
	return batches
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
