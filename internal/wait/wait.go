// Package wait holds the ways in which goroutines pause and wake one another.
package wait

import (
	"context"
	"math/rand/v2"
	"time"
)

// Sleep waits for a time. It returns ctx's cause if that ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}

// Notify wakes the receiver of a channel with room for one value. It never blocks.
func Notify(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

// Backoff doubles a delay from First up to Limit.
type Backoff struct{ First, Limit time.Duration }

// Delay is the pause after an attempt, counted from 1. It is shortened by up to
// half at random, so that clients that failed together do not return together.
func (b Backoff) Delay(attempt int) time.Duration {
	delay := b.First
	for ; attempt > 1 && delay < b.Limit; attempt-- {
		delay *= 2
	}
	delay = min(delay, b.Limit)
	return delay/2 + rand.N(delay/2)
}

// Sleep waits out the delay after an attempt.
func (b Backoff) Sleep(ctx context.Context, attempt int) error { return Sleep(ctx, b.Delay(attempt)) }

// Abandon runs work that cannot be cancelled, and stops waiting for it when ctx ends.
func Abandon(ctx context.Context, work func() error) error {
	outcome := make(chan error, 1)
	go func() { outcome <- work() }()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case err := <-outcome:
		return err
	}
}
