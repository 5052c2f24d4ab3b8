package worker

import (
	"context"
	"errors"
	"sync"
	"time"

	"gradestream/internal/jobs"
	"gradestream/internal/wait"
)

// recheckInterval bounds how long a cancel goes unnoticed when its event is lost.
const recheckInterval = 2 * time.Second

var errWithdrawn = errors.New("the batch was cancelled or deleted")

// batchWatch knows which batches are still wanted, and stops the tasks of those that are not.
// It remembers only that a batch is wanted: a task is dropped on a fresh read alone.
type batchWatch struct {
	client     *jobs.Client
	recheckNow chan struct{}

	mu      sync.Mutex
	wanted  map[string]*jobs.Batch
	running map[*jobs.Delivery]context.CancelCauseFunc
}

func newBatchWatch(client *jobs.Client) *batchWatch {
	return &batchWatch{
		client: client, recheckNow: make(chan struct{}, 1),
		wanted: map[string]*jobs.Batch{}, running: map[*jobs.Delivery]context.CancelCauseFunc{},
	}
}

// guard returns a context that ends, with errWithdrawn, when the task's batch is stopped.
func (b *batchWatch) guard(ctx context.Context, d *jobs.Delivery) (guarded context.Context, release func()) {
	guarded, cancel := context.WithCancelCause(ctx)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.running[d] = cancel
	return guarded, func() {
		cancel(nil)
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.running, d)
	}
}

// batchOf returns the task's batch, or errWithdrawn.
func (b *batchWatch) batchOf(ctx context.Context, req jobs.TaskRef) (*jobs.Batch, error) {
	b.mu.Lock()
	batch := b.wanted[req.BatchID]
	b.mu.Unlock()
	if batch != nil {
		return batch, nil
	}
	batch, err := b.client.Current(ctx, req.Batch, req.BatchID)
	if errors.Is(err, jobs.ErrNoBatch) || err == nil && batch.Cancelled {
		return nil, errWithdrawn
	}
	if err == nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.wanted[req.BatchID] = batch
	}
	return batch, err
}

func (b *batchWatch) onStopped(string) { wait.Notify(b.recheckNow) }

func (b *batchWatch) run(ctx context.Context) {
	ticks := time.NewTicker(recheckInterval)
	defer ticks.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks.C:
		case <-b.recheckNow:
		}
		b.recheck(ctx)
	}
}

func (b *batchWatch) recheck(ctx context.Context) {
	type running struct {
		task    jobs.TaskRef
		cancels []context.CancelCauseFunc
	}
	byBatch := map[string]running{}
	b.mu.Lock()
	clear(b.wanted)
	for d, cancel := range b.running {
		byBatch[d.BatchID] = running{d.TaskRef, append(byBatch[d.BatchID].cancels, cancel)}
	}
	b.mu.Unlock()
	for _, batch := range byBatch {
		if _, err := b.batchOf(ctx, batch.task); errors.Is(err, errWithdrawn) {
			for _, cancel := range batch.cancels {
				cancel(errWithdrawn)
			}
		}
	}
}
