package jobs

import (
	"reflect"
	"testing"

	"gradestream/internal/grading"
)

func TestNearbyResultIsTheStoredOne(t *testing.T) {
	c, _ := prepared(t)
	batch := create(t, c, "hw", 2)
	defer c.KeepLocalCopies(batch.ID, content(nil))()

	rival := connectLike(t, c)
	must(t, rival.PublishResult(t.Context(), batch.TaskRef(0), solved("first\n")))
	must(t, c.PublishResult(t.Context(), batch.TaskRef(0), solved("second\n")))
	must(t, c.PublishResult(t.Context(), batch.TaskRef(1), &grading.Result{Spans: manifestOf(2).SpansWithVerdict(1, grading.JE, "not UTF-8: \xff")}))

	for task := range 2 {
		local, err := c.Result(t.Context(), batch.TaskRef(task))
		must(t, err)
		stored, err := rival.Result(t.Context(), batch.TaskRef(task))
		must(t, err)
		if !reflect.DeepEqual(local, stored) {
			t.Errorf("task %d: read %+v locally, but %+v is stored", task, local, stored)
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
