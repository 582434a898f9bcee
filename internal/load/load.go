//go:build !js

// Package load puts a signalling server under load, and measures what that costs
// the server's process. docs/performance.md has the method and the figures.
package load

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
)

const (
	// patience turns a message that never comes into a loss.
	patience = 20 * time.Second
	// openers is how many rooms open at once, well within a listen queue.
	openers = 32
)

// Target is a server, and the way to it.
type Target struct {
	// URL is the server's WebSocket.
	URL string
	// PeerJS speaks the PeerJS server's protocol in place of signald's.
	PeerJS bool
	// Sources are local addresses to connect from in turn, so that limits for each
	// address can stay on. The zero value leaves that to the system.
	Sources netip.Prefix
	// Meter reads the server's process.
	Meter func() (Usage, error)

	mu     sync.Mutex
	source netip.Addr
}

// nextSource skips the prefix's first address, and its last, which may be broadcast.
func (t *Target) nextSource() net.Addr {
	if !t.Sources.IsValid() {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.source = t.source.Next(); !t.Sources.Contains(t.source.Next()) {
		t.source = t.Sources.Masked().Addr()
		if t.Sources.Contains(t.source.Next()) {
			t.source = t.source.Next()
		}
	}
	return net.TCPAddrFromAddrPort(netip.AddrPortFrom(t.source, 0))
}

func (t *Target) dial(ctx context.Context, url string) (*websocket.Conn, error) {
	transport := &http.Transport{DisableKeepAlives: true, DialContext: (&net.Dialer{LocalAddr: t.nextSource()}).DialContext}
	ws, _, err := websocket.Dial(ctx, url, &websocket.DialOptions{HTTPClient: &http.Client{Transport: transport}}) //nolint:bodyclose // Dial owns the body
	return ws, err
}

// each runs work for 0 to n-1, on so many goroutines, until the first error.
func each(ctx context.Context, n, goroutines int, work func(ctx context.Context, i int) error) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range goroutines {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				if err := work(ctx, i); err != nil {
					fail(err)
				}
			}
		})
	}
	workers.Wait()
	return context.Cause(ctx)
}

// crowd is open rooms.
type crowd []*room

// open opens rooms for so many connections. The caller owes a close, even after an error.
func (t *Target) open(ctx context.Context, connections int) (crowd, error) {
	if connections < roomSize || connections%roomSize != 0 {
		return nil, fmt.Errorf("the connections must be a multiple of %d, the size of a room", roomSize)
	}
	rooms := make(crowd, connections/roomSize)
	return rooms, each(ctx, len(rooms), openers, func(ctx context.Context, i int) (err error) {
		rooms[i], err = t.openRoom(ctx)
		return err
	})
}

func (c crowd) close() {
	_ = each(context.Background(), len(c), openers, func(_ context.Context, i int) error {
		c[i].close()
		return nil
	})
}

// intact returns an error if the server has closed any connection.
func (c crowd) intact() error {
	for _, r := range c {
		for _, p := range r.peers {
			if err := p.err(); err != nil {
				return errors.Join(errors.New("a connection was lost"), err)
			}
		}
	}
	return nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
