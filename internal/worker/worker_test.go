package worker

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"gradestream/internal/grading"
	"gradestream/internal/jobs"
	"gradestream/internal/judge"
)

func TestFailingJudge(t *testing.T) {
	t.Parallel()
	fail := func() error { return errors.New("no disk") }
	for name, test := range map[string]struct {
		failures int32
		fail     func() error
		verdict  grading.Verdict
		message  string
	}{
		"recovers":  {2, fail, grading.OK, ""},
		"persists":  {99, fail, grading.JE, "the judge failed 3 times: no disk"},
		"panicking": {99, func() error { panic("oops") }, grading.JE, "the judge failed 3 times: panic: oops"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFleet(t, time.Hour)
			batch := f.submit("hw", 1)
			var calls atomic.Int32
			f.start(judgeFunc(func(ctx context.Context, req judge.Request) (*grading.Result, error) {
				if calls.Add(1) <= test.failures {
					return nil, test.fail()
				}
				return solve(ctx, req)
			}), Options{})
			f.wantOutcome(batch, test.verdict, test.message)
			if calls.Load() != 3 {
				t.Errorf("judged %d times, want 3", calls.Load())
			}
		})
	}
}

func TestHandBacksNeverGiveJE(t *testing.T) {
	f, g := newFleet(t, time.Hour), newGate()
	batch := f.submit("hw", 1)
	for range 20 {
		stop, _ := f.start(g, Options{})
		receive(t, g.started)
		stop()
	}
	f.start(judgeFunc(solve), Options{})
	f.wantOutcome(batch, grading.OK, "")
}

func TestVanishingWorkersEndInJE(t *testing.T) {
	f, g := newFleet(t, 500*time.Millisecond), newGate()
	batch := f.submit("hw", 1)
	for range maxVanished + 1 {
		stop, conn := f.start(g, Options{Slots: 2})
		receive(t, g.started)
		conn.Close()
		stop()
	}
	f.start(judgeFunc(solve), Options{})
	f.wantOutcome(batch, grading.JE, "workers died or hung on this task 5 times")
}

func TestStoppingABatchStopsItsJudge(t *testing.T) {
	t.Parallel()
	for name, stopBatch := range map[string]func(*jobs.Client, context.Context, *jobs.Batch) error{
		"cancel": (*jobs.Client).Cancel, "delete": (*jobs.Client).DeleteBatch,
	} {
		t.Run(name, func(t *testing.T) {
			f, g := newFleet(t, time.Hour), newGate()
			batch, other := f.submit("hw", 1), f.submit("other", 1)
			f.start(g, Options{Slots: 2})
			receive(t, g.started)
			receive(t, g.started)
			must(t, stopBatch(f.Client, t.Context(), batch))
			if cause := receive(t, g.stopped); !errors.Is(cause, errWithdrawn) {
				t.Fatalf("the judge was stopped by: %v", cause)
			}
			close(g.release)
			f.wantOutcome(other, grading.OK, "")
			if done, err := f.HasResult(t.Context(), batch.TaskRef(0)); done || err != nil || len(g.stopped) > 0 {
				t.Errorf("result %t, error %v, %d more judges stopped", done, err, len(g.stopped))
			}
		})
	}
}

func TestSmallBatchPassesALargerOne(t *testing.T) {
	f, g := newFleet(t, time.Hour), newGate()
	f.submit("larger", 50)
	f.start(g, Options{})
	receive(t, g.started)
	small := f.submit("small", 1)
	f.awaitBacklog(50, 1)
	// The wake event may still be on its way when the slot first comes free.
	for range 5 {
		g.release <- struct{}{}
		if receive(t, g.started).Batch == small.ID {
			return
		}
	}
	t.Error("the small batch waited behind the larger one")
}

func TestNoTaskIsHeldBeyondFreeSlots(t *testing.T) {
	f, g := newFleet(t, time.Hour), newGate()
	f.submit("hw", 8)
	f.start(g, Options{Slots: 2})
	receive(t, g.started)
	receive(t, g.started)
	f.awaitBacklog(6, 2)
	f.start(judgeFunc(solve), Options{})
	f.awaitBacklog(0, 2)
	if len(g.started) > 0 {
		t.Errorf("%d tasks started without a slot", len(g.started))
	}
}

func TestRedeliveredTaskWithAResultIsNotJudged(t *testing.T) {
	f, g := newFleet(t, time.Hour), newGate()
	batch := f.submit("hw", 1)
	stop, _ := f.start(g, Options{})
	req := receive(t, g.started)
	must(t, f.PublishResult(t.Context(), batch.TaskRef(0), &grading.Result{Spans: req.Manifest.SpansWithVerdict(0, grading.OK, "earlier")}))
	stop()
	f.start(g, Options{})
	f.wantOutcome(batch, grading.OK, "earlier")
}
