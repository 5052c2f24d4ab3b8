package jobs

import (
	"reflect"
	"testing"

	"gradestream/internal/grading"
)

func TestNearbyResultIsTheStoredOne(t *testing.T) {
	c, _ := prepared(t)
	batch := create(t, c, "hw", 2)
	defer c.KeepNearby(batch.ID, content(nil))()

	rival := connectLike(t, c)
	must(t, rival.PublishResult(t.Context(), batch.Task(0), solved("first\n")))
	must(t, c.PublishResult(t.Context(), batch.Task(0), solved("second\n")))
	must(t, c.PublishResult(t.Context(), batch.Task(1), &grading.Result{Spans: manifestOf(2).Uniform(1, grading.JE, "not UTF-8: \xff")}))

	for task := range 2 {
		near, err := c.Result(t.Context(), batch.Task(task))
		must(t, err)
		stored, err := rival.Result(t.Context(), batch.Task(task))
		must(t, err)
		if !reflect.DeepEqual(near, stored) {
			t.Errorf("task %d: read %+v nearby, but %+v is stored", task, near, stored)
		}
	}
}

func connectLike(t *testing.T, c *Client) *Client {
	t.Helper()
	other, err := New(c.conn, c.opts)
	must(t, err)
	t.Cleanup(other.Close)
	return other
}
