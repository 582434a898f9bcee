package admin

import (
	"context"
	"net"
	"net/http"
	"sync"
	"testing"
)

// pipes is a listener whose connections work on the fake clock.
type pipes struct {
	dials chan net.Conn
	close func()
}

func (p *pipes) Accept() (net.Conn, error) {
	if conn, ok := <-p.dials; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (p *pipes) Close() error { p.close(); return nil }
func (*pipes) Addr() net.Addr { return &net.UnixAddr{Name: "pipe"} }

func servePipes(t *testing.T, handler http.Handler) *http.Client {
	p := &pipes{dials: make(chan net.Conn)}
	p.close = sync.OnceFunc(func() { close(p.dials) })
	web := &http.Server{Handler: handler}
	go func() { _ = web.Serve(p) }()
	t.Cleanup(func() { _ = web.Close() })
	return &http.Client{Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext: func(context.Context, string, string) (net.Conn, error) {
			near, far := net.Pipe()
			p.dials <- far
			return near, nil
		},
	}}
}
