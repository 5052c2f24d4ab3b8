package worker

import (
	"context"
	"time"

	"gradestream/internal/wait"
)

// laneCheckPause spaces the checks of the lanes, which every worker of a fleet makes at once.
const laneCheckPause = 2 * time.Second

// keepLanes prepares the streams and lanes again after a lost connection or a failed pull, since a
// broker may come back without its store. Running tasks would otherwise wait for them for ever.
func (w *Worker) keepLanes(ctx context.Context) {
	for dropped := w.client.Dropped(); ; {
		select {
		case <-ctx.Done():
			return
		case <-dropped:
		case <-w.lanes.failed:
		}
		dropped = w.client.Dropped()
		w.restoreLanes(ctx)
		_ = wait.Sleep(ctx, laneCheckPause)
	}
}

func (w *Worker) restoreLanes(ctx context.Context) {
	w.unserved.Store(true)
	defer w.unserved.Store(false)
	for warned := false; ctx.Err() == nil; warned = true {
		queues, err := w.client.Prepare(ctx, w.opts.Lanes)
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
