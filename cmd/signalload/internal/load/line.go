//go:build !js

package load

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/coopkit/coopkit/signal"
)

// These are coop/rtc's.
const (
	handshakeLimit = 10 * time.Second
	silenceLimit   = 35 * time.Second
)

const (
	// leaveLimit is how long the server has to hang up after a Leave.
	leaveLimit = 3 * time.Second
	outboxSize = 64
)

// line is one connection of a member. It never blocks its party.
type line struct {
	member *member
	outbox chan signal.Message
	hangUp context.CancelFunc
	// node is the last that it tried.
	node atomic.Int64
}

// news is a message from a line, or else its end.
type news struct {
	line *line
	// code is that of the line's Welcome.
	code    signal.Code
	message signal.Message
	end     *signal.Error
}

func (l *line) send(m signal.Message) {
	select {
	case l.outbox <- m:
	default:
		l.hangUp() // the server has stopped reading
	}
}

// run dials, and tells what comes until the connection ends.
func (l *line) run(ctx context.Context, t *Target, tell func(news)) {
	defer l.hangUp()
	handshake, cancel := context.WithTimeout(ctx, handshakeLimit)
	ws, tried, err := t.dial(handshake, int(l.node.Load()), "")
	cancel()
	l.node.Store(int64(tried))
	if err != nil {
		tell(news{line: l, end: &signal.Error{Cause: signal.Unreachable, Text: err.Error()}})
		return
	}
	var writer sync.WaitGroup
	writer.Go(func() { l.write(ctx, ws) })
	tell(news{line: l, end: l.read(ctx, ws, tell)})
	l.hangUp()
	_ = ws.CloseNow()
	writer.Wait()
}

func (l *line) write(ctx context.Context, ws *websocket.Conn) {
	for {
		select {
		case m := <-l.outbox:
			if ws.Write(ctx, websocket.MessageBinary, signal.Encode(m)) != nil {
				return // the reader finds the cause, which may be a last message
			}
		case <-ctx.Done():
			return
		}
	}
}

func (l *line) read(ctx context.Context, ws *websocket.Conn, tell func(news)) *signal.Error {
	silence := time.AfterFunc(silenceLimit, l.hangUp)
	defer silence.Stop()
	s := signald{ws: ws}
	var code signal.Code
	for {
		m, err := s.next(ctx)
		if last, ok := errors.AsType[*signal.Error](err); ok {
			return last
		} else if err != nil {
			return &signal.Error{Cause: signal.Lost}
		}
		silence.Reset(silenceLimit)
		switch m := m.(type) {
		case signal.Ping:
			l.send(signal.Pong{})
		case signal.Welcome:
			code = m.Code
		}
		tell(news{line: l, code: code, message: m})
	}
}
