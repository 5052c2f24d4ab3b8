//go:build unix

package fleet

import (
	"io"
	"net/http"
	"strings"
	"testing"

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
	process := f.Command("worker", append([]string{"--log-level", "debug", "--http-addr", "127.0.0.1:0"}, args...)...).Start()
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

// get asks for one of the worker's pages.
func (w *worker) get(path string) (status int, body string) {
	w.t.Helper()
	const serving = "serving probes and metrics"
	w.WaitEvent(serving)
	log, _, _ := strings.Cut(w.Stderr.String(), serving)
	lines := testkit.JSONLines[struct{ Address string }](w.t, log+`"}`)
	response, err := http.Get("http://" + lines[len(lines)-1].Address + path)
	must(w.t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	must(w.t, err)
	return response.StatusCode, string(page)
}

// awaitReady waits until /readyz says so, or the opposite. /healthz must pass all the while.
func (w *worker) awaitReady(ready bool) {
	w.t.Helper()
	want := map[bool]int{true: http.StatusOK, false: http.StatusServiceUnavailable}[ready]
	testkit.Eventually(w.t, "/readyz says "+http.StatusText(want), func() bool {
		if status, body := w.get("/healthz"); status != http.StatusOK {
			w.t.Fatalf("/healthz says %d, %s", status, body)
		}
		status, _ := w.get("/readyz")
		return status == want
	})
}

// awaitMetrics waits for lines of /metrics, which are given without their prefix.
func (w *worker) awaitMetrics(lines ...string) (page string) {
	w.t.Helper()
	for _, line := range lines {
		testkit.Eventually(w.t, "/metrics says "+line, func() bool {
			_, page = w.get("/metrics")
			return strings.Contains(page, "\ngradestream_"+line+"\n")
		})
	}
	return page
}
