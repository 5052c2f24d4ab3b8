package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
)

// fetchTimeout is short because a worker's other lanes wait meanwhile.
const fetchTimeout = time.Second

// fetch asks for one message without waiting for any to be queued. The library's own
// fetch takes silence for an empty queue, and drops a message that comes late.
func (q *Queue) fetch() (*nats.Msg, error) {
	conn := q.client.conn
	replies, err := conn.SubscribeSync(conn.NewInbox())
	if err != nil {
		return nil, err
	}
	var msg *nats.Msg
	subject := "$JS.API.CONSUMER.MSG.NEXT." + q.Class.Stream() + "." + cmp.Or(q.consumer, q.Name)
	err = conn.PublishRequest(subject, replies.Subject, []byte(`{"batch":1,"no_wait":true}`))
	if err == nil {
		msg, err = replies.NextMsg(fetchTimeout)
	}
	if errors.Is(err, nats.ErrTimeout) {
		go q.handBackLate(replies)
		return nil, err
	}
	_ = replies.Unsubscribe()
	if err != nil || msg.Reply != "" {
		return msg, err
	}
	// Both mean that the lane has no task for this request.
	if status := msg.Header.Get("Status"); status != "404" && status != "408" {
		return nil, fmt.Errorf("status %s: %s", status, msg.Header.Get("Description"))
	}
	return nil, nil
}

// handBackLate spares a task that a slow broker still sends its whole ack wait. It ends with the connection.
func (q *Queue) handBackLate(replies *nats.Subscription) {
	defer func() { _ = replies.Unsubscribe() }()
	if late, err := replies.NextMsg(min(q.AckWait, maxTimeout)); err == nil && late.Reply != "" {
		_ = late.Nak()
		q.client.announce(wakePrefix+q.String(), nil)
	}
}
