//go:build !js

package rtc

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/coder/websocket"

	"github.com/coopkit/coopkit/signal"
)

// socket is a WebSocket that is cut off when its context ends.
type socket struct {
	ws   *websocket.Conn
	life context.Context
}

// newDialPacer returns nil, since nothing holds a native dial back.
func newDialPacer(string) *dialPacer { return nil }

func dial(life context.Context, server string) (*socket, error) {
	proxy, err := proxyFor(server)
	if err != nil {
		return nil, err
	}
	s, err := dialByProxy(life, server, proxy)
	if err != nil && proxy != nil {
		return nil, fmt.Errorf("through the proxy %s: %w", proxy.Host, err)
	}
	return s, err
}

// dialTCP ties a socket to life: net/http lets a dial outlive its request, and nothing
// else cuts the WebSocket library's 10 s closing handshake short.
func dialTCP(life context.Context, address string) (net.Conn, error) {
	tcp, err := new(net.Dialer).DialContext(life, "tcp", address)
	if err == nil {
		context.AfterFunc(life, func() { _ = tcp.Close() })
	}
	return tcp, err
}

// dialByProxy dials directly if proxy is nil.
func dialByProxy(life context.Context, server string, proxy *url.URL) (*socket, error) {
	// A transport of its own leaves no idle connection behind.
	transport := &http.Transport{
		DisableKeepAlives: true,
		DialContext:       func(_ context.Context, _, address string) (net.Conn, error) { return dialTCP(life, address) },
	}
	switch {
	case proxy == nil:
	case strings.HasPrefix(proxy.Scheme, "socks5"):
		transport.Proxy = http.ProxyURL(proxy)
	default:
		transport.DialContext = func(_ context.Context, _, address string) (net.Conn, error) { return dialTunnel(life, proxy, address) }
	}
	options := &websocket.DialOptions{HTTPClient: &http.Client{Transport: transport}}
	ws, _, err := websocket.Dial(life, server, options) //nolint:bodyclose // Dial owns the body
	if requestErr, ok := errors.AsType[*url.Error](err); ok {
		err = requestErr.Err // without the libraries' layers of "failed to"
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
