package testkit

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Transcript collects what a process writes, and may be read meanwhile.
type Transcript struct {
	mu    sync.Mutex
	text  strings.Builder
	grown chan struct{}
}

func (t *Transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.grown != nil {
		close(t.grown)
		t.grown = nil
	}
	return t.text.Write(p)
}

func (t *Transcript) String() string {
	text, _ := t.watch()
	return text
}

// watch returns the text so far and a channel that is closed when there is more.
func (t *Transcript) watch() (string, <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.grown == nil {
		t.grown = make(chan struct{})
	}
	return t.text.String(), t.grown
}

// Event is a line of a worker's log.
type Event struct {
	Level      string   `json:"level"`
	Message    string   `json:"message"`
	Batch      string   `json:"batch"`
	Task       int      `json:"task"`
	Attempt    int      `json:"attempt"`
	DurationMS *float64 `json:"duration_ms"`
}

// Events returns the log lines so far that have the message.
func (p *Process) Events(message string) []Event {
	p.tb.Helper()
	log := p.Stderr.String()
	events := JSONLines[Event](p.tb, log[:strings.LastIndexByte(log, '\n')+1])
	return slices.DeleteFunc(events, func(e Event) bool { return e.Message != message })
}

// WaitEvent waits for the first log line that has the message.
func (p *Process) WaitEvent(message string) Event {
	p.tb.Helper()
	p.Await(&p.Stderr, "log "+message, func(string) bool { return len(p.Events(message)) > 0 })
	return p.Events(message)[0]
}

// JSONLines decodes a value from each line of text.
func JSONLines[T any](tb testing.TB, text string) []T {
	tb.Helper()
	var values []T
	for line := range strings.Lines(text) {
		var value T
		if err := json.Unmarshal([]byte(line), &value); err != nil {
			tb.Fatalf("line %d, %.300q: %v", len(values)+1, line, err)
		}
		values = append(values, value)
	}
	return values
}

// SameText fails the test at the first line where two texts differ.
func SameText(tb testing.TB, got, want string) {
	tb.Helper()
	for number := 1; got != "" || want != ""; number++ {
		gotLine, wantLine := firstLine(got), firstLine(want)
		if gotLine != wantLine {
			tb.Fatalf("line %d differs:\n got %.300q\nwant %.300q", number, gotLine, wantLine)
		}
		got, want = got[len(gotLine):], want[len(wantLine):]
	}
}

func firstLine(text string) string {
	for line := range strings.Lines(text) {
		return line
	}
	return ""
}
