//go:build !js

package load

import (
	"context"
	"errors"
	"sync"
	"time"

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

// line is the connection that a member gives its client. It stands in for that of coop/rtc,
// which can neither choose its node and source address nor wake its owner.
type line struct {
	peerlink.Conn // nil, since a member makes no real links

	inbox, outbox chan signal.Message
	hangUp        context.CancelFunc
	// cause is set before inbox is closed.
	cause   *signal.Error
	leaving bool
}

func newLine(hangUp context.CancelFunc) *line {
	return &line{inbox: make(chan signal.Message, queueSize), outbox: make(chan signal.Message, queueSize), hangUp: hangUp}
}

func (l *line) Send(m signal.Message) {
	if _, ok := m.(signal.Leave); ok {
		l.leaving = true
	}
	select {
	case l.outbox <- m:
	default:
		l.hangUp() // the server has stopped reading
	}
}

func (l *line) Poll() (signal.Message, error) {
	select {
	case m, ok := <-l.inbox:
		if !ok {
			return nil, l.cause
		}
		return m, nil
	default:
		return nil, nil
	}
}

func (l *line) Close() {
	if l.leaving {
		time.AfterFunc(leaveLimit, l.hangUp)
	} else {
		l.hangUp()
	}
}

// run is the life of the connection. It calls heard once each message can be polled.
func (l *line) run(ctx context.Context, way *route, heard func(signal.Message)) {
	var writer sync.WaitGroup
	defer writer.Wait()
	defer close(l.inbox)
	defer l.hangUp()
	handshake, cancel := context.WithTimeout(ctx, handshakeLimit)
	ws, err := way.dial(handshake, "")
	cancel()
	if err != nil {
		l.cause = &signal.Error{Cause: signal.Unreachable, Text: err.Error()}
		return
	}
	s := &signald{ws: ws}
	writer.Go(func() { l.write(ctx, s) })
	l.cause = l.read(ctx, s, heard)
	_ = ws.CloseNow()
}

func (l *line) write(ctx context.Context, s *signald) {
	for {
		select {
		case m := <-l.outbox:
			_ = s.send(m) // the reader finds the cause, which may be a last message
		case <-ctx.Done():
			return
		}
	}
}

func (l *line) read(ctx context.Context, s *signald, heard func(signal.Message)) *signal.Error {
	silence := time.AfterFunc(silenceLimit, l.hangUp)
	defer silence.Stop()
	for {
		m, err := s.next(ctx)
		if last, ok := errors.AsType[*signal.Error](err); ok {
			return last
		} else if err != nil {
			return &signal.Error{Cause: signal.Lost}
		}
		silence.Reset(silenceLimit)
		switch m.(type) {
		case nil:
		case signal.Ping:
			l.Send(signal.Pong{})
		default:
			select {
			case l.inbox <- m:
			case <-ctx.Done():
			}
			heard(m)
		}
	}
}
