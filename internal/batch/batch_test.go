package batch

import (
	"slices"
	"testing"

	"gradestream/internal/grading"
)

func TestResultsComeInOrder(t *testing.T) {
	ctx, client := connect(t)
	b := create(t, client, "hw", 8)
	endsWith := follow(ctx, t, b)
	awaitQueued(t, b, slices.Repeat([]bool{true}, 8)...)
	solve(t, b, 7, 2, 5, 1, 0, 6, 4, 3)
	endsWith(slices.Repeat([]grading.Verdict{grading.OK}, 8)...)
}

func TestResumePublishesOnlyWhatIsMissing(t *testing.T) {
	ctx, client := connect(t)
	first := create(t, client, "hw", 4)
	solve(t, first, 0, 2)
	must(t, client.Enqueue(ctx, first.Batch, grading.NativeLane, 1))
	again := create(t, client, "hw", 4)
	must(t, again.Publish(ctx))
	awaitQueued(t, again, false, true, false, true)
	backlogs, err := client.Backlogs(ctx)
	must(t, err)
	if first.Resumed || !again.Resumed || backlogs[0].Waiting > 2 {
		t.Errorf("resumed: %t, then %t; backlog %+v", first.Resumed, again.Resumed, backlogs)
	}
}

func TestLostTaskIsQueuedAgain(t *testing.T) {
	ctx, client := connect(t)
	b := create(t, client, "hw", 2)
	endsWith := follow(ctx, t, b)
	awaitQueued(t, b, true, true)
	solve(t, b, 1)
	must(t, client.Dequeue(ctx, b.Batch))
	awaitQueued(t, b, true, false)
	solve(t, b, 0)
	endsWith(grading.OK, grading.OK)
}

func TestCancelGivesPendingUntilResumed(t *testing.T) {
	ctx, client := connect(t)
	b := create(t, client, "hw", 3)
	endsWith := follow(ctx, t, b)
	awaitQueued(t, b, true, true, true)
	solve(t, b, 1)
	must(t, client.Cancel(ctx, b.Batch))
	endsWith(grading.Pending, grading.OK, grading.Pending)

	b = create(t, client, "hw", 3)
	status, err := StatusOf(ctx, client, b.Batch)
	must(t, err)
	if status.State != Running || status.TasksDone != 1 {
		t.Errorf("status after resuming: %+v", status)
	}
	endsWith = follow(ctx, t, b)
	awaitQueued(t, b, true, false, true)
	solve(t, b, 0, 2)
	endsWith(grading.OK, grading.OK, grading.OK)
}

func TestResultWithOtherCasesReadsAsJE(t *testing.T) {
	ctx, client := connect(t)
	b := create(t, client, "hw", 3)
	must(t, client.PublishResult(ctx, b.TaskRef(0), &grading.Result{Spans: b.Manifest.SpansWithVerdict(1, grading.OK, "")}))
	solve(t, b, 1)
	var verdicts []grading.Verdict
	reader, faults := collect(t, &verdicts), 0
	reader.Unreadable = func(error) { faults++ }
	must(t, b.Read(ctx, reader))
	same(t, verdicts, []grading.Verdict{grading.JE, grading.OK, grading.Pending})
	if faults != 1 {
		t.Errorf("%d faults were reported, want 1", faults)
	}
}
