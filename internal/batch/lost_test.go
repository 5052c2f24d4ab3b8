package batch

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"gradestream/internal/grading"
	"gradestream/internal/jobs"
	"gradestream/internal/testkit"
)

// withReader starts a server with an unrestricted user, and one who may not queue tasks.
func withReader(t *testing.T) (admin, reader *jobs.Client, js jetstream.JetStream) {
	t.Helper()
	t.Parallel()
	url := testkit.Server(t, func(o *server.Options) {
		o.Users = []*server.User{
			{Username: "admin", Password: "admin"},
			{Username: "reader", Password: "reader", Permissions: &server.Permissions{Publish: &server.SubjectPermission{Deny: []string{"gradestream.tasks.>"}}}},
		}
	}).ClientURL()
	login := func(user string) *jobs.Client {
		conn, err := nats.Connect(url, nats.UserInfo(user, user))
		must(t, err)
		t.Cleanup(conn.Close)
		client, err := jobs.New(conn, jobs.Options{})
		must(t, err)
		t.Cleanup(client.Close)
		js, err = jetstream.New(conn)
		must(t, err)
		return client
	}
	reader = login("reader")
	admin = login("admin")
	return admin, reader, js
}

// watch follows a batch as replay does. It gives what the follower says, and then its verdicts.
func watch(t *testing.T, client *jobs.Client, stored *Batch) (says func(string), endsWith func(...grading.Verdict)) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), testkit.Patience)
	t.Cleanup(cancel)
	b, err := Open(ctx, client, stored.Batch)
	must(t, err)
	var verdicts []grading.Verdict
	reader, said, outcome := collect(t, &verdicts), make(chan error, 2), make(chan error, 1)
	reader.Stuck = func(err error) { said <- err }
	go func() { outcome <- b.Follow(ctx, reader) }()
	says = func(words string) {
		t.Helper()
		select {
		case err := <-outcome:
			t.Fatalf("the follower ended: %v", err)
		case cause := <-said:
			if !strings.Contains(cause.Error(), words) {
				t.Fatalf("the follower said %q, want %q", cause, words)
			}
		}
	}
	return says, func(want ...grading.Verdict) {
		t.Helper()
		must(t, <-outcome)
		same(t, verdicts, want)
	}
}

func TestFollowerQueuesALostTask(t *testing.T) {
	ctx, client := connect(t)
	b := create(t, client, "hw", 2)
	must(t, b.Publish(ctx))
	solve(t, b, 1)
	must(t, client.Dequeue(ctx, b.Batch))
	_, endsWith := watch(t, client, b)
	awaitQueued(t, b, true, false)
	solve(t, b, 0)
	endsWith(grading.OK, grading.OK)
}

func TestFollowerQueuesNoTaskWithoutItsData(t *testing.T) {
	_, client := connect(t)
	b := create(t, client, "hw", 2)
	says, endsWith := watch(t, client, b)
	says("not on the broker")
	awaitQueued(t, b, false, false)
	solve(t, b, 0, 1)
	endsWith(grading.OK, grading.OK)
}

func TestFollowerWhoMayNotQueueSaysSoAndWaits(t *testing.T) {
	admin, reader, _ := withReader(t)
	b := create(t, admin, "hw", 2)
	must(t, b.Publish(t.Context()))
	must(t, admin.Dequeue(t.Context(), b.Batch))
	says, endsWith := watch(t, reader, b)
	says("may not queue")
	solve(t, b, 0, 1)
	endsWith(grading.OK, grading.OK)
}

func TestLossesAreToldFromWorkThatIsStillToCome(t *testing.T) {
	client, _, js := withReader(t)
	ctx := t.Context()
	results := func() jetstream.Stream {
		stream, err := js.Stream(ctx, jobs.ResultsStream)
		must(t, err)
		return stream
	}
	create(t, client, "unpublished", 2)
	must(t, create(t, client, "queued", 2).Publish(ctx))
	for _, name := range []string{"finished", "cancelled", "finished-hit", "cancelled-hit"} {
		b := create(t, client, name, 3)
		must(t, b.Publish(ctx))
		solve(t, b, 0, 1)
		if strings.HasPrefix(name, "cancelled") {
			must(t, client.Cancel(ctx, b.Batch))
		} else {
			solve(t, b, 2)
			must(t, client.Dequeue(ctx, b.Batch))
		}
		if strings.HasSuffix(name, "hit") {
			must(t, results().DeleteMsg(ctx, results().CachedInfo().State.LastSeq))
		}
	}
	var hit []string
	must(t, Stream{
		Record: func(grading.Record) error { return nil },
		Flush:  func() error { return nil },
		Unreadable: func(err error) {
			loss, _ := errors.AsType[Loss](err)
			if loss.Tasks != 1 {
				t.Fatalf("got %v, want the loss of one task", err)
			}
			hit = append(hit, loss.Batch.Name)
		},
	}.Read(ctx, client))
	same(t, hit, []string{"finished-hit", "cancelled-hit"})
}
