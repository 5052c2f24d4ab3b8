//go:build unix

package fleet

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"gradestream/internal/testkit"
)

type task struct {
	batch string
	index int
}

// worker is a worker process, and what its log has told so far.
type worker struct {
	*testkit.Process
	t    *testing.T
	read int
	// running has the attempt of each task in hand, and latest of each task that was ever delivered.
	running, latest map[task]int
}

// launch starts a worker without waiting for it.
func (f *fleet) launch(args ...string) *worker {
	f.t.Helper()
	process := f.Command("worker", append([]string{"--log-level", "debug"}, args...)...).Start()
	return &worker{Process: process, t: f.t, running: map[task]int{}, latest: map[task]int{}}
}

// holding catches up with the log and returns the tasks in hand.
func (w *worker) holding() map[task]int {
	fresh := w.Stderr.String()[w.read:]
	fresh = fresh[:strings.LastIndexByte(fresh, '\n')+1]
	w.read += len(fresh)
	for _, event := range testkit.JSONLines[testkit.Event](w.t, fresh) {
		switch key := (task{event.Batch, event.Task}); {
		case event.Message == "task started":
			w.running[key], w.latest[key] = event.Attempt, event.Attempt
		case event.DurationMS != nil:
			delete(w.running, key)
			w.latest[key] = event.Attempt
		}
	}
	return w.running
}

// slowProgram writes an example program that first sleeps, and returns its name.
func (f *fleet) slowProgram(name, example string, sleep time.Duration) string {
	f.t.Helper()
	source, err := os.ReadFile("../../examples/programs/rolling-table/" + example)
	must(f.t, err)
	return f.Write(name, fmt.Sprintf(`#include <poll.h>
%s
/* %s */
__attribute__((constructor)) static void dawdle(void) { poll(0, 0, %d); }
`, source, name, sleep.Milliseconds()))
}
