package worker

import (
	"context"
	"time"

	"gradestream/internal/wait"
)

const (
	// laneCheckPause spaces the checks of the lanes, which every worker of a fleet makes at once.
	laneCheckPause = 2 * time.Second
	// batchLaneCheckPause is short because a batch's own lanes are lost each time the store changes hands.
	batchLaneCheckPause = 50 * time.Millisecond
)

// keepLanes prepares the streams and lanes again after a lost connection or a failed pull, since a
// broker may come back without its store. Running tasks would otherwise wait for them for ever.
func (w *Worker) keepLanes(ctx context.Context) {
	pause := laneCheckPause
	if w.opts.Batch != nil {
		pause = batchLaneCheckPause
	}
	for dropped := w.client.Dropped(); ; {
		select {
		case <-ctx.Done():
			return
		case <-dropped:
		case <-w.lanes.failed:
		}
		dropped = w.client.Dropped()
		w.forgotten.Store(w.opts.Batch != nil)
		w.restoreLanes(ctx)
		_ = wait.Sleep(ctx, pause)
	}
}

func (w *Worker) restoreLanes(ctx context.Context) {
	w.unserved.Store(true)
	defer w.unserved.Store(false)
	for warned := false; ctx.Err() == nil; warned = true {
		queues, err := w.prepareLanes(ctx, w.lanes.open())
		if err == nil {
			w.lanes.renew(queues)
			return
		}
		if !warned && ctx.Err() == nil {
			w.opts.Log.Error().Err(err).Msg("cannot prepare the lanes")
		}
		_ = wait.Sleep(ctx, laneCheckPause)
	}
}
