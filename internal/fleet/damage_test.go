//go:build unix

package fleet

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"gradestream/internal/testkit"
)

const (
	blobsStream    = "GRADESTREAM_BLOBS"
	damaged, newer = "it is damaged", "written by a newer Gradestream"
)

type storedBatch struct {
	ID       string
	Manifest struct{ SHA256 string }
}

func (f *fleet) storedBatch(name string) (batch storedBatch) {
	f.t.Helper()
	msg, err := f.stream("GRADESTREAM_STATE").GetLastMsgForSubject(f.t.Context(), "gradestream.state.batch."+name)
	must(f.t, err)
	must(f.t, json.Unmarshal(msg.Data, &batch))
	return batch
}

// rewrite replaces the messages of a stream whose subjects hold a text.
func (f *fleet) rewrite(name, text string, change func(*nats.Msg)) {
	f.t.Helper()
	stream, changed := f.stream(name), 0
	info, err := stream.Info(f.t.Context(), jetstream.WithSubjectFilter(">"))
	must(f.t, err)
	for subject := range info.State.Subjects {
		if !strings.Contains(subject+"$", text) {
			continue
		}
		old, err := stream.GetLastMsgForSubject(f.t.Context(), subject)
		must(f.t, err)
		must(f.t, stream.DeleteMsg(f.t.Context(), old.Sequence))
		msg := &nats.Msg{Subject: subject, Data: old.Data, Header: nats.Header{"Gradestream-Version": {"1"}}}
		change(msg)
		_, err = f.js.PublishMsg(f.t.Context(), msg)
		must(f.t, err)
		changed++
	}
	if changed == 0 {
		f.t.Fatalf("no subject of %s holds %q", name, text)
	}
}

func corrupt(msg *nats.Msg) { msg.Data[0] ^= 1 }

func makeNewer(msg *nats.Msg) {
	msg.Header.Set("Gradestream-Version", "999")
	msg.Data = []byte(`{"version":999,"task":{"kind":"unheard of"}}`)
}

func TestUnreadableTasksAndManifestsStopNoWorker(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		manifest     bool
		change       func(*nats.Msg)
		event, cause string
	}{
		"corrupt task":     {false, corrupt, "task read from its subject", damaged},
		"newer task":       {false, makeNewer, "task postponed", newer},
		"corrupt manifest": {true, corrupt, "task unreadable", damaged},
		"newer manifest":   {true, makeNewer, "task postponed", newer},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFleet(t, 1)
			solve := []string{"solve", rolling, dataset(f.Site, 3), "--batch", "hit"}
			f.Output(append(solve, "--detach")...)
			if batch := f.storedBatch("hit"); test.manifest {
				f.rewrite(blobsStream, batch.Manifest.SHA256, test.change)
				f.Submit("replay", "hit").Exits(1).Says("manifest", test.cause)
			} else {
				f.rewrite("GRADESTREAM_TASKS_SMALL", batch.ID, test.change)
			}
			w := f.launch()
			w.Says(test.event, test.cause)
			want := f.cleanRun(solve...)
			testkit.SameText(t, f.Output(solve[:3]...), want)
			switch {
			case test.cause == newer:
				testkit.Eventually(t, "the task alone is left, for a newer worker", func() bool {
					return f.stream("GRADESTREAM_TASKS_SMALL").CachedInfo().State.Msgs == 1
				})
			case test.manifest:
				testkit.SameText(t, f.Output(solve...), want)
			default:
				testkit.SameText(t, f.Output("replay", "hit", "--follow"), want)
			}
		})
	}
}

func TestStrayTaskIsDropped(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 1)
	w := f.launch()
	w.awaitReady(true)
	_, err := f.js.Publish(t.Context(), "gradestream.tasks.small.native.nobody.0", []byte("\xff"))
	must(t, err)
	w.Says("task unreadable", damaged)
	f.wantEmptyQueues()
	f.Output("solve", rolling, dataset(f.Site, 1))
}

func TestResumeMendsDamagedData(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 1)
	solve := []string{"solve", rolling, dataset(f.Site, 5000), "--batch", "hit"}
	f.Output(append(solve, "--detach")...)
	f.rewrite(blobsStream, "gradestream.blobs.", corrupt)
	f.Output(append(solve, "--detach")...)
	f.launch()
	testkit.SameText(t, f.Output("replay", "hit", "--follow"), f.cleanRun(solve...))
}

func TestUnreadableResultsStopNoReplay(t *testing.T) {
	t.Parallel()
	const cases = 5000
	f := newFleet(t, 1)
	f.launch()
	clean := strings.Split(f.Output("solve", rolling, dataset(f.Site, cases), "--batch", "hit", "--format", "jsonl"), "\n")
	id := f.storedBatch("hit").ID
	f.rewrite(resultsStream, id+".0$", corrupt)
	f.rewrite(resultsStream, id+".1$", makeNewer)

	replayed, intact := strings.Split(f.Submit("replay", "hit", "--format", "jsonl").Exits(3).Says(damaged, newer).Stdout.String(), "\n"), 0
	if len(replayed) != len(clean) {
		t.Fatalf("the replay has %d lines, want %d", len(replayed), len(clean))
	}
	for i, line := range replayed[:cases] {
		if line == clean[i] {
			intact++
		} else if intact > 0 || !strings.Contains(line, `"verdict":"JE"`) {
			t.Fatalf("record %d is %s", i+1, line)
		}
	}
	if all := strings.Count(f.Submit("replay", "--all").Exits(3).Says(damaged, newer).Stdout.String(), "\n"); all != intact || all == 0 {
		t.Errorf("replay --all has %d records, and replay %d intact ones", all, intact)
	}
}
