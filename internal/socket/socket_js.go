package socket

import (
	"context"
	"errors"
	"sync"
	"syscall/js"

	"github.com/coopkit/coopkit/internal/browser"
)

// Conn is the browser's WebSocket, used directly: coder/websocket's wrapper
// waits for a close that a stalled server never answers, and brings net/http
// into the wasm.
//
// Unlike a native one it cannot be cut off, only left for the browser to close.
// It cannot push back on the server either, nor say why a dial failed.
type Conn struct {
	ws        js.Value
	life      context.Context
	maxFrame  int
	listeners browser.Listeners

	opened, closed chan struct{}
	arrived        chan struct{} // notified when frames grows

	mu     sync.Mutex // never held while waiting, since that would freeze the page
	frames [][]byte
}

var (
	errSocketClosed = errors.New("the socket has closed")
	errLargeFrame   = errors.New("a frame is too large")
)

// Dial connects to a ws or wss URL. A frame above maxFrame ends the connection.
func Dial(life context.Context, url string, maxFrame int) (*Conn, error) {
	// It throws for such things as ws:// on a page that came by HTTPS.
	ws, err := browser.Try(func() js.Value { return js.Global().Get("WebSocket").New(url) })
	if err != nil {
		return nil, err
	}
	ws.Set("binaryType", "arraybuffer")
	s := &Conn{
		ws: ws, life: life, maxFrame: maxFrame,
		opened: make(chan struct{}), closed: make(chan struct{}), arrived: make(chan struct{}, 1),
	}
	s.listeners.Add(ws, "open", func(js.Value) { close(s.opened) })
	s.listeners.Add(ws, "message", func(event js.Value) { s.queue(browser.MessageBytes(event)) })
	s.listeners.Add(ws, "close", func(js.Value) { close(s.closed) }) // it follows every "error"
	select {
	case <-s.opened:
	case <-s.closed:
	case <-life.Done():
	}
	if isClosed(s.opened) {
		return s, nil
	}
	s.HangUp()
	return nil, ErrNoConnection
}

func (s *Conn) queue(frame []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.frames = append(s.frames, frame)
	select {
	case s.arrived <- struct{}{}:
	default:
	}
}

func (s *Conn) next() (frame []byte, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.frames) == 0 {
		return nil, false
	}
	frame, s.frames[0] = s.frames[0], nil
	s.frames = s.frames[1:]
	return frame, true
}

// Read hands over every frame before the news of the close, since the last may
// say why.
func (s *Conn) Read() ([]byte, error) {
	for {
		closed := isClosed(s.closed)
		switch frame, ok := s.next(); {
		case len(frame) > s.maxFrame:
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

// Write sends a binary frame.
func (s *Conn) Write(frame []byte) error {
	// A browser would only complain to its console.
	if !s.ws.Get("readyState").Equal(s.ws.Get("OPEN")) {
		return errSocketClosed
	}
	s.ws.Call("send", browser.NewUint8Array(frame))
	return nil
}

// HangUp closes the socket, and waits for that as long as life allows.
func (s *Conn) HangUp() {
	const normalClosure = 1000
	s.ws.Call("close", normalClosure)
	select {
	case <-s.closed:
	case <-s.life.Done():
	}
	s.listeners.Release()
}

func isClosed(ch <-chan struct{}) bool {
	select {
	case <-ch:
		return true
	default:
		return false
	}
}
