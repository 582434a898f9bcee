package rtc

import (
	"context"
	"errors"
	"time"

	"github.com/coopkit/coopkit/internal/socket"
	"github.com/coopkit/coopkit/signal"
)

const (
	// pingSlack is how late a ping may be before the cluster is asked about its node.
	pingSlack = 2 * time.Second
	// checkLimit is the time for one attempt, which the balancer may send to that very node.
	checkLimit = 3 * time.Second
)

var errNodeGone = errors.New("its node has dropped out of the cluster")

// nodeWatch finds out that a connection's node is paused or has vanished. A short time-out
// could not: on a bad link TCP stalls for many seconds, and a seat may end with its connection.
type nodeWatch struct {
	pingInterval time.Duration
	// pings is notified of each ping.
	pings chan struct{}
	// check asks the cluster whether the node is gone.
	check func(context.Context) (gone bool, err error)
}

// awaitGone returns true once the cluster says that the node is gone, or false when ctx ends.
func (w *nodeWatch) awaitGone(ctx context.Context) bool {
	next := time.After(w.pingInterval + pingSlack)
	for {
		select {
		case <-ctx.Done():
			return false
		case <-w.pings:
			next = time.After(w.pingInterval + pingSlack)
		case <-next:
			next = time.After(checkLimit)
			attempt, cancel := context.WithTimeout(ctx, checkLimit)
			gone, err := w.check(attempt)
			cancel()
			switch {
			case len(w.pings) > 0: // it came meanwhile, so the connection works
				next = nil
			case err != nil:
			case gone:
				return true
			default: // the link has stalled, and the ping will come
				next = nil
			}
		}
	}
}

// watchNode starts the connection's one watch. The reader calls it.
func (c *conn) watchNode(node signal.Node) {
	if c.watch != nil {
		return
	}
	c.watch = &nodeWatch{
		pingInterval: time.Duration(node.PingMs) * time.Millisecond,
		pings:        make(chan struct{}, 1),
		check:        func(ctx context.Context) (bool, error) { return c.rooms.checkNode(ctx, node.Name) },
	}
	c.running.Go(func() {
		if c.watch.awaitGone(c.life) {
			c.fail(signal.Lost, errNodeGone)
		}
	})
}

// checkNode asks on a connection of its own.
func (r *rooms) checkNode(ctx context.Context, name string) (gone bool, err error) {
	r.Logger.Debug("a ping is late, so asking the cluster about its node")
	s, err := socket.Dial(ctx, r.url, signal.MaxFrame)
	if err != nil {
		return false, err
	}
	defer s.HangUp()
	if err := s.Write(signal.Encode(signal.NodeCheck{Name: name})); err != nil {
		return false, err
	}
	frame, err := s.Read()
	if err != nil {
		return false, err
	}
	m, _ := signal.Decode(frame)
	answer, ok := m.(signal.NodeCheck)
	if !ok {
		return false, errors.New("the cluster cannot tell")
	}
	return answer.Gone, nil
}
