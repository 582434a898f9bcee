package rtc

import (
	"context"
	"errors"
	"sync"
	"syscall/js"

	"github.com/coopkit/coopkit/signal"
)

// socket is the browser's WebSocket, used directly: coder/websocket's wrapper
// waits for a close that a stalled server never answers, and brings net/http
// into the wasm.
//
// Unlike a native one it cannot be cut off, only left for the browser to close.
// It cannot push back on the server either, nor say why a dial failed.
type socket struct {
	ws        js.Value
	life      context.Context
	listeners listeners

	opened, closed chan struct{}
	arrived        chan struct{} // notified when frames grows

	mu     sync.Mutex // never held while waiting, since that would freeze the page
	frames [][]byte
}

var (
	errSocketClosed = errors.New("the socket has closed")
	errLargeFrame   = errors.New("a frame is too large")
)

func dial(life context.Context, url string) (*socket, error) {
	// It throws for such things as ws:// on a page that came by HTTPS.
	ws, err := try(func() js.Value { return js.Global().Get("WebSocket").New(url) })
	if err != nil {
		return nil, err
	}
	ws.Set("binaryType", "arraybuffer")
	s := &socket{
		ws: ws, life: life,
		opened: make(chan struct{}), closed: make(chan struct{}), arrived: make(chan struct{}, 1),
	}
	s.listeners.add(ws, "open", func(js.Value) { close(s.opened) })
	s.listeners.add(ws, "message", func(event js.Value) { s.queue(messageBytes(event)) })
	s.listeners.add(ws, "close", func(js.Value) { close(s.closed) }) // it follows every "error"
	select {
	case <-s.opened:
	case <-s.closed:
	case <-life.Done():
	}
	if isClosed(s.opened) {
		return s, nil
	}
	s.hangUp()
	return nil, errNoConnection
}

func (s *socket) queue(frame []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.frames = append(s.frames, frame)
	notify(s.arrived)
}

func (s *socket) next() (frame []byte, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.frames) == 0 {
		return nil, false
	}
	frame, s.frames[0] = s.frames[0], nil
	s.frames = s.frames[1:]
	return frame, true
}

// read hands over every frame before the news of the close, since the last may
// say why.
func (s *socket) read() ([]byte, error) {
	for {
		closed := isClosed(s.closed)
		switch frame, ok := s.next(); {
		case len(frame) > signal.MaxFrame:
			return nil, errLargeFrame
		case ok:
			return frame, nil
		case closed:
			return nil, errSocketClosed
		}
		select {
		case <-s.arrived:
		case <-s.closed:
		case <-s.life.Done():
			return nil, s.life.Err()
		}
	}
}

func (s *socket) write(frame []byte) error {
	// A browser would only complain to its console.
	if !s.ws.Get("readyState").Equal(s.ws.Get("OPEN")) {
		return errSocketClosed
	}
	s.ws.Call("send", newUint8Array(frame))
	return nil
}

// hangUp closes the socket, and waits for that as long as life allows.
func (s *socket) hangUp() {
	const normalClosure = 1000
	s.ws.Call("close", normalClosure)
	select {
	case <-s.closed:
	case <-s.life.Done():
	}
	s.listeners.release()
}
