package wait

import (
	"context"
	"errors"
	"testing"
	"time"
)

func TestBackoffDoublesUpToItsLimit(t *testing.T) {
	backoff := Backoff{First: time.Second, Limit: 5 * time.Second}
	for attempt, most := range map[int]time.Duration{1: time.Second, 3: 4 * time.Second, 4: 5 * time.Second, 1000: 5 * time.Second} {
		if got := backoff.Delay(attempt); got < most/2 || got > most {
			t.Errorf("attempt %d: got %s, want %s to %s", attempt, got, most/2, most)
		}
	}
}

func TestSleepEndsWithItsContext(t *testing.T) {
	stopped := errors.New("stopped")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(stopped)
	if err := Sleep(ctx, time.Hour); !errors.Is(err, stopped) {
		t.Errorf("got %v", err)
	}
}
