package e2e

import (
	"archive/zip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"gradestream/internal/testkit"
)

// builds are this checkout's commands as they are, and with every stored format's version raised.
var builds = []build{{"current formats", testkit.Bin}, {"next formats", testkit.NextFormatsBin}}

type build struct {
	name string
	bin  func(testing.TB) string
}

func (b build) site(t *testing.T) *testkit.Site {
	t.Helper()
	return programSite(t, "gcc", "python3").WithBin(b.bin(t))
}

// oldStore is a site that holds format-1-unfinished.zip, which testdata/stores/README.md describes.
type oldStore struct {
	*testkit.Site
	t *testing.T
	// statuses are the batches as the release left them, by name.
	statuses map[string]testkit.BatchStatus
	commands map[string]oldCommand
}

// oldCommand is a line of commands.jsonl.
type oldCommand struct {
	Batch, Command string
	Exit           int
}

func unpackOldStore(t *testing.T, site *testkit.Site) *oldStore {
	t.Helper()
	archive, err := zip.OpenReader("testdata/stores/format-1-unfinished.zip")
	succeeds(t, err)
	defer archive.Close()
	succeeds(t, os.CopyFS(site.Dir, archive))

	s := &oldStore{Site: site, t: t, statuses: map[string]testkit.BatchStatus{}, commands: map[string]oldCommand{}}
	site.Setenv("GRADESTREAM_STORE", s.folder())
	for _, status := range testkit.JSONLines[testkit.BatchStatus](t, s.read("status.jsonl")) {
		s.statuses[status.Batch] = status
	}
	for _, command := range testkit.JSONLines[oldCommand](t, s.read("commands.jsonl")) {
		s.commands[command.Batch] = command
	}
	return s
}

func (s *oldStore) folder() string { return filepath.Join(s.Dir, "store") }

func (s *oldStore) read(name string) string {
	s.t.Helper()
	content, err := os.ReadFile(filepath.Join(s.Dir, name))
	succeeds(s.t, err)
	return string(content)
}

// serve starts an outside server on the store, and points the site at it.
func (s *oldStore) serve() {
	s.t.Helper()
	s.UseServer(func(o *server.Options) { o.StoreDir = s.folder() })
}

// openTasks counts a batch's tasks that the release left without a result.
func (s *oldStore) openTasks(batch string) int {
	return s.statuses[batch].Tasks - s.statuses[batch].TasksDone
}

// runAgain runs a batch's original command, which must end as it does with the release.
func (s *oldStore) runAgain(batch string) *testkit.Process {
	s.t.Helper()
	command := s.commands[batch]
	return s.Submit(append(strings.Fields(command.Command), "--format", "jsonl")...).Exits(command.Exit)
}

// replay prints a batch, whether or not it is clean.
func (s *oldStore) replay(batch, format string) string {
	s.t.Helper()
	const notClean = 3
	replay := s.Submit("replay", batch, "--format", format)
	if replay.Wait() != notClean {
		replay.Exits(0)
	}
	return replay.Stdout.String()
}

// wantFinished checks a batch's records against those that the release ends with, and those that it had stored.
func (s *oldStore) wantFinished(batch, records string) {
	s.t.Helper()
	wantOldOutcomes(s.t, records, s.read("resumed/"+batch+".jsonl"))
	wantResultsKept(s.t, records, s.read("printed/"+batch+".jsonl"))
}

// tasksEverQueued counts the messages that the work queues have taken, finished ones included.
// No submit may have the store open meanwhile.
func (s *oldStore) tasksEverQueued() int {
	s.t.Helper()
	outside := testkit.Server(s.t, func(o *server.Options) { o.StoreDir = s.folder() })
	defer outside.WaitForShutdown()
	defer outside.Shutdown()
	js := natsClient(s.t, outside)
	defer js.Conn().Close()

	count := 0
	streams := js.ListStreams(s.t.Context())
	for stream := range streams.Info() {
		if strings.HasPrefix(stream.Config.Name, "GRADESTREAM_TASKS_") {
			count += int(stream.State.LastSeq)
		}
	}
	succeeds(s.t, streams.Err())
	if count == 0 {
		s.t.Fatal("the store has no work queue that ever held a task")
	}
	return count
}
