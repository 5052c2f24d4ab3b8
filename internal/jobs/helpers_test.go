package jobs

import (
	"bytes"
	"context"
	"errors"
	"io"
	"reflect"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/testkit"
)

func connect(t *testing.T, s *server.Server) *Client {
	t.Helper()
	conn, err := nats.Connect(s.ClientURL())
	must(t, err)
	t.Cleanup(conn.Close)
	c, err := New(conn, Options{RetryFor: testkit.Patience})
	must(t, err)
	t.Cleanup(c.Close)
	return c
}

// prepared returns a client of a new server, and the lane of small batches.
func prepared(t *testing.T, adjust ...func(*server.Options)) (*Client, *Queue) {
	t.Helper()
	c := connect(t, testkit.Server(t, adjust...))
	queues, err := c.Prepare(t.Context(), []Lane{{Small, grading.NativeLane}})
	must(t, err)
	return c, queues[0]
}

func maxPayload(size int32) func(*server.Options) {
	return func(o *server.Options) { o.MaxPayload = size }
}

// manifestOf has one case in each task.
func manifestOf(tasks int) *grading.Manifest {
	m := &grading.Manifest{Kind: grading.Solve}
	dataset := grading.Dataset{Name: "a.in", Cases: tasks}
	for i := range tasks {
		dataset.Slices = append(dataset.Slices, grading.Slice{FirstCase: i + 1, Cases: 1})
		m.Tasks = append(m.Tasks, grading.Task{Lane: grading.NativeLane, Parts: []grading.Part{{Kind: grading.SolvePart, Slice: i}}})
	}
	m.Problems = []grading.Problem{{Name: "p", Datasets: []grading.Dataset{dataset}}}
	return m
}

func create(t *testing.T, c *Client, name string, tasks int) *Batch {
	t.Helper()
	batch, _, err := c.CreateBatch(t.Context(), name, manifestOf(tasks))
	must(t, err)
	return batch
}

func solved(output string) *grading.Result {
	return &grading.Result{Spans: manifestOf(1).SpansWithVerdict(0, grading.OK, ""), OutputLines: []int{1}, Output: output}
}

// store writes a message as any NATS client could.
func store(t *testing.T, c *Client, subject string, header nats.Header, data []byte) {
	t.Helper()
	_, err := c.js.PublishMsg(t.Context(), &nats.Msg{Subject: subject, Header: header, Data: data})
	must(t, err)
}

type content []byte

func (c content) Open(context.Context, blob.Ref) (io.Reader, error) {
	return bytes.NewReader(c), nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got error %v, want %v", got, want)
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}
