//go:build !js

package load

import (
	"context"
	"errors"
	"net"
	"os"
	"time"

	"github.com/coder/websocket"

	"github.com/coopkit/coopkit/internal/peerlink"
	"github.com/coopkit/coopkit/signal"
)

const (
	// handshakeLimit and silenceLimit are the defaults of coop/rtc.
	handshakeLimit, silenceLimit = 10 * time.Second, 35 * time.Second
	// leaveLimit is how long the server has to hang up after a Leave.
	leaveLimit = 3 * time.Second
	queueSize  = 64
)

// conn is one connection to the server, and a sigclient.Conn. It stands in for that of
// coop/rtc, which can neither choose its node and source address nor wake its owner.
type conn struct {
	peerlink.Conn // nil, since no real links are made

	// inbox is closed once life has ended, whose cause is always a *signal.Error.
	inbox, outbox chan signal.Message
	life          context.Context
	end           context.CancelCauseFunc
	silence       *time.Timer
	// openedAt is set before the first message comes.
	openedAt time.Time
	leaving  bool
}

func newConn() *conn {
	c := &conn{inbox: make(chan signal.Message, queueSize), outbox: make(chan signal.Message, queueSize)}
	c.life, c.end = context.WithCancelCause(context.Background())
	c.silence = time.AfterFunc(silenceLimit, func() { c.fail(signal.Lost, os.ErrDeadlineExceeded) })
	return c
}

func (c *conn) Send(m signal.Message) {
	if _, ok := m.(signal.Leave); ok {
		c.leaving = true
	}
	c.put(c.outbox, m)
}

// put never waits. A queue fills only if the server has stopped reading, or floods the connection.
func (c *conn) put(queue chan<- signal.Message, m signal.Message) {
	select {
	case queue <- m:
	default:
		c.fail(signal.Lost, errors.New("too many messages wait"))
	}
}

func (c *conn) Poll() (signal.Message, error) {
	select {
	case m, ok := <-c.inbox:
		if !ok {
			return nil, context.Cause(c.life)
		}
		return m, nil
	default:
		return nil, nil
	}
}

func (c *conn) Close() {
	if c.leaving {
		time.AfterFunc(leaveLimit, c.hangUp)
	} else {
		c.hangUp()
	}
}

func (c *conn) hangUp() { c.fail(signal.Lost, net.ErrClosed) }

// fail ends the connection. Of several causes the first stands.
func (c *conn) fail(cause signal.Cause, err error) {
	c.end(&signal.Error{Cause: cause, Text: err.Error()})
}

// run dials, and reads until the connection ends. It is for hear to put a message in the inbox.
func (c *conn) run(way *route, speak protocol, hear func(signal.Message)) {
	defer close(c.inbox)
	defer c.silence.Stop()
	handshake, cancel := context.WithTimeout(c.life, handshakeLimit)
	ws, err := way.dial(handshake, speak.path())
	cancel()
	if err != nil {
		c.fail(signal.Unreachable, err)
		return
	}
	context.AfterFunc(c.life, func() { _ = ws.CloseNow() })
	c.openedAt = time.Now()
	go c.write(ws, speak)
	for c.life.Err() == nil {
		m, err := speak.read(ws)
		if err != nil {
			c.fail(signal.Lost, err)
			return
		}
		c.silence.Reset(silenceLimit)
		switch m := m.(type) {
		case nil:
		case signal.Error:
			c.end(&m)
		case signal.Ping:
			c.Send(signal.Pong{})
		default:
			hear(m)
		}
	}
}

func (c *conn) write(ws *websocket.Conn, speak protocol) {
	for {
		select {
		case m := <-c.outbox:
			_ = speak.write(ws, m) // the reader finds the cause, which may be a last message
		case <-c.life.Done():
			return
		}
	}
}
