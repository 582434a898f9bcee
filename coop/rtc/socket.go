//go:build !js

package rtc

import (
	"context"
	"errors"
	"net"
	"net/http"

	"github.com/coder/websocket"

	"github.com/coopkit/coopkit/signal"
)

// socket is a WebSocket that is cut off when its context ends.
type socket struct {
	ws   *websocket.Conn
	life context.Context
}

func dial(life context.Context, url string) (*socket, error) {
	// A transport of its own leaves no idle connection behind, and can tie the
	// TCP socket to life: net/http lets a dial outlive its request, and nothing
	// else cuts the library's 10 s closing handshake short.
	transport := &http.Transport{
		DisableKeepAlives: true,
		DialContext: func(_ context.Context, network, address string) (net.Conn, error) {
			tcp, err := new(net.Dialer).DialContext(life, network, address)
			if err == nil {
				context.AfterFunc(life, func() { _ = tcp.Close() })
			}
			return tcp, err
		},
	}
	options := &websocket.DialOptions{HTTPClient: &http.Client{Transport: transport}}
	ws, _, err := websocket.Dial(life, url, options) //nolint:bodyclose // Dial owns the body
	if socketErr, ok := errors.AsType[*net.OpError](err); ok {
		err = socketErr // without the libraries' layers of "failed to"
	}
	if err != nil {
		return nil, err
	}
	ws.SetReadLimit(signal.MaxFrame)
	return &socket{ws: ws, life: life}, nil
}

func (s *socket) read() ([]byte, error) {
	_, frame, err := s.ws.Read(s.life)
	return frame, err
}

func (s *socket) write(frame []byte) error {
	return s.ws.Write(s.life, websocket.MessageBinary, frame)
}

// hangUp closes the socket, with a handshake for as long as life allows.
func (s *socket) hangUp() {
	_ = s.ws.Close(websocket.StatusNormalClosure, "") // closed either way
}
