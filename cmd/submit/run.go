package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"gradestream/internal/batch"
	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/jobs"
	"gradestream/internal/judge"
	"gradestream/internal/release"
	"gradestream/internal/report"
	"gradestream/internal/worker"
)

// largeStore is the size from which submit points to `delete`.
const largeStore = 2 << 30

// batchFlags belong to every verb that makes a batch.
type batchFlags struct {
	verb   string
	name   string
	detach bool
	// finished, if set, is called once the batch's results have been printed.
	finished func(*batch.Batch) error
}

func (f *batchFlags) addTo(cmd *cobra.Command) {
	f.verb = cmd.Name()
	cmd.Flags().StringVar(&f.name, "batch", "", "name the batch; the same command with the same name resumes it")
	cmd.Flags().BoolVar(&f.detach, "detach", false, "print the batch's name and return once it is stored (needs a URL)")
}

func (a *app) checkBatchFlags(f *batchFlags) error {
	if f.detach && a.embedded() {
		return usagef("--detach needs workers that outlive this command: set GRADESTREAM_NATS_URL or --nats-url")
	}
	if f.name == "" {
		return nil
	}
	return badInput(jobs.CheckName(f.name))
}

// runBatch stores or resumes a batch and, unless it is detached, prints its results.
func (a *app) runBatch(ctx context.Context, s *connection, f *batchFlags, manifest *grading.Manifest, source blob.Source) error {
	name := f.name
	if name == "" {
		name = batch.NewName(f.verb, time.Now())
	}
	b, err := batch.Create(ctx, s.Client, name, manifest, source)
	if errors.Is(err, jobs.ErrNameTaken) {
		return fmt.Errorf("%w; choose another name, or run 'submit delete %s'", err, name)
	}
	if err != nil {
		return err
	}
	a.console.say("batch %s", name)
	if f.detach {
		err = a.detach(ctx, s, b)
	} else {
		err = a.judged(ctx, s, b, func() error { return a.print(ctx, b, report.Filter{}, true) })
	}
	if err != nil && !errors.Is(err, errNotClean) {
		a.advise(f, s, name)
		return err
	}
	if f.finished != nil && !f.detach {
		if err := f.finished(b); err != nil {
			return err
		}
	}
	a.mindStoreSize(ctx, s)
	return err
}

func (a *app) detach(ctx context.Context, s *connection, b *batch.Batch) error {
	if err := b.Publish(ctx); err != nil {
		return err
	}
	if lanes, err := batch.Unserved(ctx, s.Client, b.Manifest.Lanes()); err == nil {
		a.warnUnserved(lanes)
	}
	_, err := fmt.Fprintln(a.console.stdout, b.Name)
	return err
}

// judged runs follow while the batch is worked on: by the fleet, or else by a worker in this process.
func (a *app) judged(ctx context.Context, s *connection, b *batch.Batch, follow func() error) (err error) {
	if !a.embedded() {
		return follow()
	}
	defer func() {
		if err != nil && !errors.Is(err, errNotClean) {
			withdraw(ctx, s, b)
		}
	}()
	a.hasLocalWorker = true
	onlyJudge := judge.New(s.programs)
	onlyJudge.OnlyWorker = true
	w, err := worker.New(ctx, s.Client, onlyJudge, worker.Options{
		Release: release.Version(), Slots: a.settings.Concurrency, Log: a.log,
		Lanes: jobs.Lanes([]jobs.Class{b.Class}, b.Manifest.Lanes()),
	})
	if err != nil {
		return err
	}
	working, stop := context.WithCancel(ctx)
	var workers sync.WaitGroup
	var workErr error
	workers.Go(func() { workErr = w.Run(working) })
	err = follow()
	stop()
	workers.Wait()
	return errors.Join(err, workErr)
}

// withdraw cancels a batch that nobody is left to judge, so that it does not burden the next command.
func withdraw(ctx context.Context, s *connection, b *batch.Batch) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	_ = s.Cancel(ctx, b.Batch)
}

// advise prepares what to say after a batch was left unfinished.
func (a *app) advise(f *batchFlags, s *connection, name string) {
	words := append([]string{filepath.Base(os.Args[0])}, os.Args[1:]...)
	if f.name == "" {
		words = slices.Insert(words, slices.Index(words, f.verb)+1, "--batch", name)
	}
	for i, word := range words {
		if !a.embedded() {
			word = strings.ReplaceAll(word, a.settings.NatsURL, s.where)
		}
		words[i] = report.ShellQuote(word)
	}
	a.advice = []string{"To resume, with the same input: " + strings.Join(words, " ")}
	if !a.embedded() {
		a.advice = append(a.advice, "The workers go on with what is queued. To stop them: submit cancel "+name)
	}
}

func (a *app) mindStoreSize(ctx context.Context, s *connection) {
	if !a.embedded() {
		return
	}
	if size, err := s.StoredBytes(ctx); err == nil && size >= largeStore {
		a.console.warn("the store %s holds %s; 'submit delete --older-than 720h' or 'submit delete BATCH' frees room", s.where, humanize.IBytes(size))
	}
}
