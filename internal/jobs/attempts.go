package jobs

import (
	"context"

	"gradestream/internal/wire"

	"github.com/nats-io/nats.go"
)

const attemptsPrefix = statePrefix + "attempts."

// Attempts is what went wrong with a task so far. The broker's count of
// deliveries cannot serve: it also counts graceful hand-backs and lost replies.
type Attempts struct {
	Version int `json:"version"`
	// Vanished counts attempts that began and never reported back, the first delivery aside.
	Vanished int `json:"vanished,omitempty"`
	// Failed counts attempts that ended in an error of the judge, and Cause is the last one.
	Failed int    `json:"failed,omitempty"`
	Cause  string `json:"cause,omitempty"`
}

// Attempts reads a task's record. Without a readable one, nothing has gone wrong.
func (c *Client) Attempts(ctx context.Context, task TaskRef) (Attempts, error) {
	msg, err := c.state.last(ctx, attemptsPrefix+task.key())
	if msg == nil {
		return Attempts{}, err
	}
	if attempts, _ := wire.Decode(wire.Attempts, msg.Data, func(a *Attempts) int { return a.Version }); attempts != nil {
		return *attempts, nil
	}
	return Attempts{}, nil
}

// SetAttempts replaces a task's record.
func (c *Client) SetAttempts(ctx context.Context, task TaskRef, attempts Attempts) error {
	attempts.Version = wire.Attempts.Version
	return c.state.publish(ctx, &nats.Msg{Subject: attemptsPrefix + task.key(), Data: wire.Encode(&attempts)})
}
