package rtc

import (
	"context"
	"errors"
	"fmt"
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
	ws       js.Value
	life     context.Context
	handlers map[string]js.Func

	opened, closed chan struct{}
	arrived        chan struct{} // notified when frames grows

	mu     sync.Mutex // never held while waiting, since that would freeze the page
	frames []js.Value
}

var (
	errNoConnection = errors.New("the browser could not connect")
	errSocketClosed = errors.New("the socket has closed")
	errBadFrame     = errors.New("a frame is too large, or not binary")
)

func dial(life context.Context, url string) (*socket, error) {
	ws, err := newWebSocket(url)
	if err != nil {
		return nil, err
	}
	s := &socket{
		ws: ws, life: life, handlers: map[string]js.Func{},
		opened: make(chan struct{}), closed: make(chan struct{}), arrived: make(chan struct{}, 1),
	}
	s.on("open", func(js.Value) { close(s.opened) })
	s.on("message", s.queue)
	s.on("close", func(js.Value) { close(s.closed) }) // it follows every "error"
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

// newWebSocket fails at once for such things as ws:// on a page served by HTTPS.
func newWebSocket(url string) (ws js.Value, err error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			err = fmt.Errorf("%w: %v", errNoConnection, thrown)
		}
	}()
	ws = js.Global().Get("WebSocket").New(url)
	ws.Set("binaryType", "arraybuffer")
	return ws, nil
}

func (s *socket) on(event string, handle func(event js.Value)) {
	s.handlers[event] = js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(args[0])
		return nil
	})
	s.ws.Call("addEventListener", event, s.handlers[event])
}

func (s *socket) queue(message js.Value) {
	data := message.Get("data")
	s.mu.Lock()
	defer s.mu.Unlock()
	s.frames = append(s.frames, data)
	notify(s.arrived)
}

func (s *socket) next() (data js.Value, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.frames) == 0 {
		return data, false
	}
	data, s.frames[0] = s.frames[0], js.Undefined()
	s.frames = s.frames[1:]
	return data, true
}

// read hands over every frame before the news of the close, since the last may
// say why.
func (s *socket) read() ([]byte, error) {
	for {
		closed := isClosed(s.closed)
		if data, ok := s.next(); ok {
			return frameBytes(data)
		}
		if closed {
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

func frameBytes(data js.Value) ([]byte, error) {
	if data.Type() != js.TypeObject || data.Get("byteLength").Int() > signal.MaxFrame {
		return nil, errBadFrame
	}
	array := js.Global().Get("Uint8Array").New(data)
	frame := make([]byte, array.Length())
	js.CopyBytesToGo(frame, array)
	return frame, nil
}

func (s *socket) write(frame []byte) error {
	// A browser would only complain to its console.
	if !s.ws.Get("readyState").Equal(s.ws.Get("OPEN")) {
		return errSocketClosed
	}
	array := js.Global().Get("Uint8Array").New(len(frame))
	js.CopyBytesToJS(array, frame)
	s.ws.Call("send", array)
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
	for event, handler := range s.handlers {
		s.ws.Call("removeEventListener", event, handler)
		handler.Release()
	}
}
