package e2e

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"gradestream/internal/testkit"
)

// queuedBatches are the old store's batches that have some results, and their other tasks in the queue.
var queuedBatches = []string{"solve", "answers", "built-in", "tests", "validator", "untimed", "verify", "rejudge"}

func TestOldStoreReplays(t *testing.T) {
	t.Parallel()
	for _, build := range builds {
		t.Run(build.name, func(t *testing.T) {
			site := build.site(t)
			store := unpackOldStore(t, site)
			if got := site.Batches(); len(got) == 0 || !maps.Equal(got, store.statuses) {
				t.Errorf("the batches are\n%v, want\n%v", got, store.statuses)
			}
			for batch := range store.statuses {
				wantOldFields(t, store.replay(batch, "jsonl"), store.read("printed/"+batch+".jsonl"))
				wantOldColumns(t, store.replay(batch, "csv"), store.read("printed/"+batch+".csv"))
			}
		})
	}
}

func TestOldBatchResumesWithItsCommand(t *testing.T) {
	t.Parallel()
	for _, batch := range append([]string{"cancelled"}, queuedBatches...) {
		for _, build := range builds {
			t.Run(batch+"/"+build.name, func(t *testing.T) {
				resumeOldBatch(t, unpackOldStore(t, build.site(t)), batch)
			})
		}
	}
}

func resumeOldBatch(t *testing.T, store *oldStore, batch string) {
	t.Helper()
	if status := store.statuses[batch]; status.TasksDone == 0 || status.TasksDone == status.Tasks {
		t.Fatalf("the fixture's batch is not partly done: %+v", status)
	}
	// Only a cancelled batch has open tasks that are not in the queue.
	want := store.tasksEverQueued()
	if store.statuses[batch].State == "cancelled" {
		want += store.openTasks(batch)
	}

	store.wantFinished(batch, store.runAgain(batch).Stdout.String())
	wantState(t, store.Site, batch, "finished")
	if got := store.tasksEverQueued(); got != want {
		t.Errorf("%d tasks were ever queued, want %d", got, want)
	}
}

func TestOldFinishedBatchIsOnlyPrintedAgain(t *testing.T) {
	t.Parallel()
	for _, build := range builds {
		t.Run(build.name, func(t *testing.T) {
			site := build.site(t)
			store := unpackOldStore(t, site)
			// With no worker, a command that needed one would not end.
			store.serve()
			for _, batch := range []string{"done-solve", "done-answers", "done-tests", "done-untimed", "done-verify"} {
				wantOldFields(t, store.runAgain(batch).Stdout.String(), store.read("printed/"+batch+".jsonl"))
			}
		})
	}
}

func TestWorkerAloneFinishesAnOldQueue(t *testing.T) {
	t.Parallel()
	for _, build := range builds {
		t.Run(build.name, func(t *testing.T) {
			site := build.site(t)
			store := unpackOldStore(t, site)
			store.serve()
			want, total := map[string]int{}, 0
			for _, batch := range queuedBatches {
				want[batch] = store.openTasks(batch)
				total += want[batch]
			}

			worker := site.StartWorker("--languages", "c,python")
			worker.Await(&worker.Stderr, "finish the queued tasks", func(string) bool { return len(worker.Events("task done")) >= total })

			for _, batch := range queuedBatches {
				store.wantFinished(batch, store.replay(batch, "jsonl"))
			}
			wantState(t, site, "cancelled", "cancelled")
			got := map[string]int{}
			for _, event := range worker.Events("task done") {
				got[event.Batch]++
			}
			if !maps.Equal(got, want) {
				t.Errorf("the worker judged %v tasks, want %v", got, want)
			}
		})
	}
}

func TestOldTimingBatchIsReused(t *testing.T) {
	t.Parallel()
	for _, build := range builds {
		t.Run(build.name, func(t *testing.T) {
			site := build.site(t)
			store := unpackOldStore(t, site)
			site.Write("late.py", "print(int(input()) * 2)")

			grade := site.Submit("grade", "untimed", "late.py", "--batch", "late", "--format", "jsonl").Exits(0)
			wantNoTiming(t, grade)
			oldLimit := testkit.JSONLines[runRecord](t, store.read("printed/done-untimed.jsonl"))[0].TimeLimit
			records := testkit.JSONLines[runRecord](t, grade.Stdout.String())
			if len(records) != 2 {
				t.Errorf("want a record for each of 2 tests, got %+v", records)
			}
			for _, r := range records {
				if r.Verdict != "AC" || r.TimeLimit != oldLimit {
					t.Errorf("got %s within %d ms, want AC within %d ms", r.Verdict, r.TimeLimit, oldLimit)
				}
			}

			timing := timingBatches(store.statuses)
			// The first release did not time the wrong solution, so that takes a batch of its own.
			if got := timingBatches(site.Batches()); len(got) != 2 || !slices.Contains(got, timing[0]) {
				t.Fatalf("the timing batches are %v, want %v and one more", got, timing)
			}
			wantOldFields(t, store.replay(timing[0], "jsonl"), store.read("printed/"+timing[0]+".jsonl"))
		})
	}
}

func wantNoTiming(t *testing.T, grade *testkit.Process) {
	t.Helper()
	if stderr := grade.Stderr.String(); strings.Contains(stderr, "timing its accepted submissions") {
		t.Errorf("the package was timed again:\n%s", stderr)
	}
}

func timingBatches(batches map[string]testkit.BatchStatus) []string {
	names := slices.Sorted(maps.Keys(batches))
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, "timing-") })
}

// Were the build tag to do nothing, each run with the next formats would only repeat the other.
func TestNextFormatsRaiseTheStoredVersion(t *testing.T) {
	site := newSite(t)
	js := natsClient(t, site.UseServer())
	storedVersion := func(site *testkit.Site, batch string) int {
		site.Submit("solve", rolling, "--batch", batch, "--detach").Stdin(oneCell).Exits(0)
		state, err := js.Stream(t.Context(), "GRADESTREAM_STATE")
		succeeds(t, err)
		message, err := state.GetLastMsgForSubject(t.Context(), "gradestream.state.batch."+batch)
		succeeds(t, err)
		var stored struct{ Version int }
		succeeds(t, json.Unmarshal(message.Data, &stored))
		return stored.Version
	}
	current := storedVersion(site, "current")
	next := storedVersion(site.WithBin(testkit.NextFormatsBin(t)), "next")
	if current < 1 || next <= current {
		t.Errorf("a batch has version %d, and %d with -tags nextformats; want it raised", current, next)
	}
}
