//go:build !js

package socket

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/coder/websocket"
)

// Conn is a WebSocket that is cut off when its context ends.
type Conn struct {
	ws   *websocket.Conn
	life context.Context
}

// Dial connects to a ws or wss URL, through the environment's proxy. A frame above maxFrame ends the connection.
func Dial(life context.Context, server string, maxFrame int) (*Conn, error) {
	proxy, err := ProxyFor(server)
	if err != nil {
		return nil, err
	}
	s, err := dialByProxy(life, server, proxy)
	if err != nil && proxy != nil {
		return nil, fmt.Errorf("through the proxy %s: %w", proxy.Host, err)
	}
	if err != nil {
		return nil, err
	}
	s.ws.SetReadLimit(int64(maxFrame))
	return s, nil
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
func dialByProxy(life context.Context, server string, proxy *url.URL) (*Conn, error) {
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
	return &Conn{ws: ws, life: life}, nil
}

// Read waits for a frame.
func (s *Conn) Read() ([]byte, error) {
	_, frame, err := s.ws.Read(s.life)
	return frame, err
}

// Write sends a binary frame.
func (s *Conn) Write(frame []byte) error {
	return s.ws.Write(s.life, websocket.MessageBinary, frame)
}

// HangUp closes the socket, with a handshake for as long as life allows.
func (s *Conn) HangUp() {
	_ = s.ws.Close(websocket.StatusNormalClosure, "") // closed either way
}
