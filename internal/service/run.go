package service

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"gradestream/internal/batch"
	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/jobs"
	"gradestream/internal/judge"
	"gradestream/internal/release"
	"gradestream/internal/report"
	"gradestream/internal/worker"
)

// largeStore is the size from which users are pointed to `delete`.
const largeStore = 2 << 30

// Output opens the writer that takes a batch's results, in order.
// read gives the batch's stored content, such as sources. A broker may refuse that to a user who only reads results.
type Output func(batch string, manifest *grading.Manifest, read blob.ReadFunc) (report.Writer, error)

// BatchOptions belong to every request that makes a batch.
type BatchOptions struct {
	// Name is generated if it is empty. The same request with the same name resumes the batch.
	Name string
	// Detach returns once the batch is stored, and uses no Output. It needs a fleet.
	Detach bool
	// Typed says that the input comes from a person, so the store is not held while it is read.
	Typed  bool
	Output Output
}

func (o *BatchOptions) check() error {
	if o.Name == "" {
		return nil
	}
	return badInput(jobs.CheckName(o.Name))
}

// run stores or resumes a batch and, unless it is detached, writes its results. prefix starts a generated name.
func (c *connection) run(ctx context.Context, prefix string, opts BatchOptions, manifest *grading.Manifest, source blob.Source) (*batch.Batch, error) {
	name := cmp.Or(opts.Name, batch.NewName(prefix, time.Now()))
	b, err := batch.Create(ctx, c.client, name, manifest, source)
	if errors.Is(err, jobs.ErrNameTaken) {
		return nil, badInputf("%w; choose another name, or run 'submit delete %s'", err, name)
	}
	if err != nil {
		return nil, err
	}
	c.notify(BatchStored{Name: name})
	if opts.Detach {
		err = c.detach(ctx, b)
	} else {
		err = c.whileJudged(ctx, b, func() error { return c.write(ctx, b, true, opts.Output) })
	}
	if err != nil {
		return nil, UnfinishedError{error: err, Batch: name, Broker: c.where}
	}
	c.warnOfLargeStore(ctx)
	return b, nil
}

func (c *connection) detach(ctx context.Context, b *batch.Batch) error {
	if err := b.Publish(ctx); err != nil {
		return err
	}
	if lanes, err := batch.Unserved(ctx, c.client, b.ID, b.Manifest.Lanes()); err == nil {
		c.warnUnserved(lanes)
	}
	return nil
}

// whileJudged runs follow while the batch is worked on: by the fleet, or else by a worker in this process.
func (c *connection) whileJudged(ctx context.Context, b *batch.Batch, follow func() error) error {
	if !c.Embedded() {
		return follow()
	}
	lanes := jobs.Lanes([]jobs.Class{b.Class}, b.Manifest.Lanes())
	err := c.withLocalWorker(ctx, b, lanes, follow)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if err != nil {
		// Nobody is left to judge the batch, so it must not pass for a running one.
		_ = c.client.Cancel(ctx, b.Batch)
	}
	_ = c.client.RemoveBatchLanes(ctx, b.Batch, lanes) // Idle lanes also go by themselves.
	return err
}

func (c *connection) withLocalWorker(ctx context.Context, b *batch.Batch, lanes []jobs.Lane, follow func() error) error {
	c.hasLocalWorker = true
	localJudge := judge.New(c.programs)
	localJudge.OnlyWorker = true
	w, err := worker.New(ctx, c.client, localJudge, worker.Options{
		Release: release.Version(), Slots: c.Settings.Concurrency, Log: c.Log,
		Lanes: lanes, Batch: b.Batch,
	})
	if err != nil {
		return err
	}
	working, stop := context.WithCancel(ctx)
	var workers errgroup.Group
	workers.Go(func() error { return w.Run(working) })
	err = follow()
	stop()
	return errors.Join(err, workers.Wait())
}

func (c *connection) warnOfLargeStore(ctx context.Context) {
	if !c.Embedded() {
		return
	}
	if size, err := c.client.StoredBytes(ctx); err == nil && size >= largeStore {
		c.warnf("the store %s holds %s; 'submit delete --older-than 720h' or 'submit delete BATCH' frees room", c.where, humanize.IBytes(size))
	}
}
