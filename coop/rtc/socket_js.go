package rtc

import (
	"context"

	"github.com/coder/websocket"

	"github.com/coopkit/coopkit/signal"
)

// socket is a browser's WebSocket. A page cannot cut one off, only ask that it
// close, so when life ends we stop waiting: one goroutine stays until the
// browser has finished or given up.
type socket struct {
	ws   *websocket.Conn
	life context.Context
}

func dial(life context.Context, url string) (*socket, error) {
	dialled, failed := make(chan *socket), make(chan error, 1)
	go func() {
		// Given a context that ends, the library would close with a status that
		// browsers refuse, and so leave the socket open.
		ws, _, err := websocket.Dial(context.WithoutCancel(life), url, nil)
		if err != nil {
			failed <- err
			return
		}
		ws.SetReadLimit(signal.MaxFrame)
		s := &socket{ws: ws, life: life}
		select {
		case dialled <- s:
		case <-life.Done():
			s.hangUp()
		}
	}()
	select {
	case s := <-dialled:
		return s, nil
	case err := <-failed:
		return nil, err
	case <-life.Done():
		return nil, life.Err()
	}
}

func (s *socket) read() ([]byte, error) {
	_, frame, err := s.ws.Read(s.life)
	return frame, err
}

func (s *socket) write(frame []byte) error {
	return s.ws.Write(s.life, websocket.MessageBinary, frame)
}

// hangUp closes the socket, and waits for that as long as life allows.
func (s *socket) hangUp() {
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		_ = s.ws.Close(websocket.StatusNormalClosure, "") // closed either way
	}()
	select {
	case <-closed:
	case <-s.life.Done():
	}
}
