//go:build !js

package load

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/coder/websocket"

	"github.com/coopkit/coopkit/signal"
)

const game = "signalload"

type signald struct {
	ws   *websocket.Conn
	self signal.MemberID
	// admission is the time from its Create or Join to the Welcome.
	admission time.Duration
}

// signaldRoom returns a way in whose first call opens a room, with the resilient
// preset's options, and whose later calls join it.
func (t *Target) signaldRoom() func(context.Context) (*peer, error) {
	var first signal.Message = signal.Create{Version: signal.Version, Game: game, GraceSeconds: 140, Migrate: true, LateJoin: true}
	way := t.route(t.firstNode())
	return func(ctx context.Context) (*peer, error) {
		ws, err := way.dial(ctx, "")
		if err != nil {
			return nil, err
		}
		s := &signald{ws: ws}
		welcome, err := s.enter(ctx, first)
		if err != nil {
			_ = ws.CloseNow()
			return nil, err
		}
		first = signal.Join{Version: signal.Version, Game: game, Code: welcome.Code}
		return newPeer(strconv.Itoa(int(s.self)), ws, s), nil
	}
}

func (s *signald) enter(ctx context.Context, first signal.Message) (signal.Welcome, error) {
	began := time.Now()
	if err := s.send(first); err != nil {
		return signal.Welcome{}, err
	}
	m, err := s.next(ctx)
	welcome, ok := m.(signal.Welcome)
	if !ok {
		return welcome, errors.Join(errors.New("the server sent no welcome"), err)
	}
	s.self, s.admission = welcome.Self, time.Since(began)
	return welcome, s.send(signal.Report{Hears: true, Able: true})
}

func (s *signald) send(m signal.Message) error {
	return s.ws.Write(context.Background(), websocket.MessageBinary, signal.Encode(m))
}

// next returns nil for a kind that it does not know.
func (s *signald) next(ctx context.Context) (signal.Message, error) {
	_, frame, err := s.ws.Read(ctx)
	if err != nil {
		return nil, err
	}
	m, err := signal.Decode(frame)
	if last, ok := m.(signal.Error); ok {
		return nil, &last
	}
	if errors.Is(err, signal.ErrUnknownKind) {
		return nil, nil
	}
	return m, err
}

func (s *signald) offer(to *peer, text string) error {
	return s.send(signal.Relay{Peer: to.protocol.(*signald).self, Data: []byte(text)})
}

func (s *signald) receive() (from, text string, err error) {
	m, err := s.next(context.Background())
	switch m := m.(type) {
	case signal.Relay:
		return strconv.Itoa(int(m.Peer)), string(m.Data), nil
	case signal.Ping:
		err = s.send(signal.Pong{})
	case signal.Probe:
		err = s.send(signal.Alive{})
	}
	return "", "", err
}

func (s *signald) leave() { _ = s.send(signal.Leave{}) } // the server hangs up, or has already
