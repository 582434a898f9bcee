//go:build !js

package service_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/netip"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/internal/protocol"
	"github.com/coopkit/coopkit/coop/profile/service"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/signal/server"
	"github.com/coopkit/coopkit/testing/profiletest"
)

// piped is a service on simulated time. It is also its own listener.
type piped struct {
	t      *testing.T
	conns  chan net.Conn
	banned atomic.Bool
}

func (p *piped) Accept() (net.Conn, error) {
	if conn, open := <-p.conns; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (p *piped) Close() error   { close(p.conns); return nil }
func (p *piped) Addr() net.Addr { return &net.TCPAddr{} }

func simulate(t *testing.T, limits service.Limits, test func(*testing.T, *piped)) {
	synctest.Test(t, func(t *testing.T) {
		p := &piped{t: t, conns: make(chan net.Conn)}
		caller := server.Caller{Address: netip.MustParsePrefix("127.0.0.1/32")}
		address := func(*http.Request) netip.Prefix { return caller.Address }
		s, err := service.New(&profiletest.DB{}, service.Options{Limits: limits, Address: address, Screen: func(*http.Request, string) (server.Caller, error) {
			if p.banned.Load() {
				return caller, &signal.Error{Cause: signal.NotAdmitted}
			}
			return caller, nil
		}})
		require.NoError(t, err)
		web := &http.Server{Handler: s}
		go func() { assert.ErrorIs(t, web.Serve(p), http.ErrServerClosed) }()
		defer func() {
			assert.NoError(t, s.Close())
			assert.NoError(t, web.Close())
		}()
		test(t, p)
	})
}

func carry(to, from net.Conn) {
	_, _ = io.Copy(to, from)
	_ = to.Close()
}

func (p *piped) bare() bare {
	transport := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		// The copying between two pipes buffers a frame each way, as a socket would.
		near, nearEnd := net.Pipe()
		far, farEnd := net.Pipe()
		go carry(nearEnd, farEnd)
		go carry(farEnd, nearEnd)
		p.conns <- far
		return near, nil
	}}
	options := &websocket.DialOptions{HTTPClient: &http.Client{Transport: transport}}
	ws, _, err := websocket.Dial(p.t.Context(), "ws://localhost/profiles", options) //nolint:bodyclose // Dial owns the body
	require.NoError(p.t, err)
	p.t.Cleanup(func() { _ = ws.CloseNow() })
	return bare{p.t, ws}
}

func (p *piped) acquire(secret profile.Secret, writer byte) (bare, error) {
	b := p.bare()
	require.NoError(p.t, b.logIn(secret, "localhost", ""))
	_, err := b.ask((&protocol.Call{Op: protocol.Acquire, Writer: profile.WriterID{writer}}).Encode())
	return b, err
}

func TestASilentWriterLosesItsLeaseAndAnIdleOneKeepsIt(t *testing.T) {
	simulate(t, service.Limits{}, func(t *testing.T, p *piped) {
		_, err := p.acquire(ann, 1)
		require.NoError(t, err)
		idle, err := p.acquire(bob, 1)
		require.NoError(t, err)
		idle.ws.CloseRead(t.Context()) // it answers pings

		time.Sleep(41 * time.Second)
		_, err = p.acquire(ann, 2)
		assert.NoError(t, err)
		time.Sleep(time.Hour)
		_, err = p.acquire(bob, 2)
		assert.ErrorIs(t, err, profile.ErrInUse)
	})
}

func TestCallsArePacedAndABanEndsThemWithinAMinute(t *testing.T) {
	simulate(t, service.Limits{CallsPerSecond: 1}, func(t *testing.T, p *piped) {
		b, err := p.acquire(ann, 1)
		require.NoError(t, err)
		p.banned.Store(true)
		began, calls := time.Now(), 0
		for ; err == nil && calls < 1000; calls++ {
			_, err = b.ask((&protocol.Call{Op: protocol.Room}).Encode())
		}
		assert.Equal(t, time.Minute, time.Since(began).Round(5*time.Second))
		assert.InDelta(t, 70, calls, 3)
		assert.Equal(t, signal.NotAdmitted, causeOf(p.bare().logIn(ann, "localhost", "")))
	})
}

func TestTheDailyShareComesBack(t *testing.T) {
	simulate(t, service.Limits{ProfileBytes: 1 << 10, DailyBytes: 10 << 10}, func(t *testing.T, p *piped) {
		_, err := p.acquire(ann, 1)
		require.NoError(t, err)
		_, err = p.acquire(bob, 1)
		require.ErrorContains(t, err, "today")
		time.Sleep(24 * time.Hour)
		_, err = p.acquire(bob, 1)
		assert.NoError(t, err)
	})
}
