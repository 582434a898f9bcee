package natsdb

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/kv"
)

const (
	// holderTimeout is how long a lock's holder has to answer, before it counts as dead.
	holderTimeout = 2 * time.Second
	// maxQuestions is the most that wait for this node's answer.
	maxQuestions = 1024
)

// locks are subscriptions, which NATS drops with a node that dies. Two nodes that ask in the same
// few milliseconds may both get a lock. That is safe, since a lock only shows who is alive, and a
// fence in the rows decides who writes.
type locks struct {
	own       kv.Locks
	conn      *nats.Conn
	prefix    string
	questions chan *nats.Msg
}

func newLocks(conn *nats.Conn, prefix string) *locks {
	return &locks{conn: conn, prefix: prefix + ".profiles.lock.", questions: make(chan *nats.Msg, maxQuestions)}
}

// answer tells whoever asks about a lock of this node's that it is held, until ctx ends.
func (l *locks) answer(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case question := <-l.questions:
			_ = question.Respond([]byte{1}) // if NATS is away, so is the lock
		}
	}
}

// TryLock is as in [kv.DB].
func (l *locks) TryLock(ctx context.Context, name string) (unlock func(), err error) {
	unlockOwn, err := l.own.TryLock(ctx, name)
	if err != nil {
		return nil, err
	}
	subscription, err := l.take(ctx, l.prefix+hex.EncodeToString([]byte(name)))
	if err != nil {
		unlockOwn()
		return nil, err
	}
	return sync.OnceFunc(func() {
		// If either fails NATS is away, and has dropped the subscription itself.
		_ = subscription.Unsubscribe()
		_ = l.conn.FlushTimeout(holderTimeout)
		unlockOwn()
	}), nil
}

func (l *locks) take(ctx context.Context, subject string) (*nats.Subscription, error) {
	if !l.conn.IsConnected() {
		return nil, errAway
	}
	asking, cancel := context.WithTimeout(ctx, holderTimeout)
	defer cancel()
	_, err := l.conn.RequestWithContext(asking, subject, nil)
	silent := errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil
	switch {
	case err == nil:
		return nil, profile.ErrInUse
	case !silent && !errors.Is(err, nats.ErrNoResponders):
		return nil, fmt.Errorf("asking NATS for a lock: %w", err)
	}
	return l.conn.ChanSubscribe(subject, l.questions)
}
