package broker

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go"
)

// Role names the inbox on which a client gets its replies. Replies carry stored data,
// so deploy/nats/permissions.conf lets each role subscribe to its own inbox alone.
type Role string

// The roles.
const (
	Submitter Role = "submitter"
	Worker    Role = "worker"
	Reader    Role = "reader"
)

func (r Role) inbox() string { return "_INBOX.gradestream." + string(r) }

// takeRole gives a connection that has made no request yet the first inbox that the server allows.
func takeRole(ctx context.Context, nc *nats.Conn, roles []Role) error {
	if len(roles) == 0 {
		return nil
	}
	// A refusal is an answer here, and nothing to log.
	defer nc.SetErrorHandler(nc.ErrorHandler())
	nc.SetErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})
	var wanted []string
	for _, role := range roles {
		if !refusesSubscription(ctx, nc, role.inbox()+".trial.*") {
			nc.Opts.InboxPrefix = role.inbox()
			return nil
		}
		wanted = append(wanted, fmt.Sprintf("a %s (%s.>)", role, role.inbox()))
	}
	return fmt.Errorf("not permitted: this command needs the permissions of %s", strings.Join(wanted, " or "))
}

// refusesSubscription is false in an outage too, which the connection must outlast.
func refusesSubscription(ctx context.Context, nc *nats.Conn, subject string) bool {
	probe, err := nc.SubscribeSync(subject)
	if err != nil {
		return false
	}
	defer func() { _ = probe.Unsubscribe() }()
	ctx, cancel := context.WithTimeout(ctx, dialBudget)
	defer cancel()
	// The server sends its refusal ahead of the answer to the flush.
	_ = nc.FlushWithContext(ctx)
	err = nc.LastError()
	return errors.Is(err, nats.ErrPermissionViolation) && strings.Contains(err.Error(), subject)
}
