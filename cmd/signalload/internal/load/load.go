//go:build !js

// Package load puts a signalling server or a cluster under load, and measures what
// that costs and how rooms fare through faults. docs/reference/performance.md has the method and the figures.
package load

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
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
	// URLs are the WebSockets of its nodes, one at least. A room's members take them in
	// turn, and each room starts one further on.
	URLs []string
	// PeerJS speaks the PeerJS server's protocol in place of signald's.
	PeerJS bool
	// Sources are local addresses to connect from in turn, so that limits for each
	// address can stay on. The zero value leaves that to the system.
	Sources netip.Prefix
	// Meter reads the server's processes.
	Meter func() (Reading, error)

	// connect, unless nil, stands in for TCP.
	connect func(ctx context.Context, network, address string) (net.Conn, error)
	rooms   atomic.Int64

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
	t.source = t.source.Next()
	if !t.Sources.Contains(t.source.Next()) {
		t.source = t.Sources.Masked().Addr()
		if t.Sources.Contains(t.source.Next()) {
			t.source = t.source.Next()
		}
	}
	return net.TCPAddrFromAddrPort(netip.AddrPortFrom(t.source, 0))
}

// firstNode returns the node of a new room's host.
func (t *Target) firstNode() int64 { return t.rooms.Add(1) - 1 }

// route takes a target's nodes in turn.
type route struct {
	target *Target
	next   atomic.Int64
}

func (t *Target) route(first int64) *route {
	r := &route{target: t}
	r.next.Store(first)
	return r
}

// dial connects to the next node that takes a TCP connection, as a load balancer would.
func (r *route) dial(ctx context.Context, path string) (ws *websocket.Conn, err error) {
	t := r.target
	transport := &http.Transport{DisableKeepAlives: true, DialContext: t.connect}
	if t.connect == nil {
		transport.DialContext = (&net.Dialer{LocalAddr: t.nextSource()}).DialContext
	}
	for range t.URLs {
		url := t.URLs[(r.next.Add(1)-1)%int64(len(t.URLs))]
		if path != "" {
			url = strings.TrimSuffix(url, "/") + path
		}
		ws, _, err = websocket.Dial(ctx, url, &websocket.DialOptions{HTTPClient: &http.Client{Transport: transport}}) //nolint:bodyclose // Dial owns the body
		if refusal, ok := errors.AsType[*net.OpError](err); !ok || refusal.Op != "dial" {
			break
		}
	}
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

func checkConnections(n int) error {
	if n < roomSize || n%roomSize != 0 {
		return fmt.Errorf("the connections must be a multiple of %d, the size of a room", roomSize)
	}
	return nil
}

// crowd is open rooms.
type crowd []*room

// open opens rooms for so many connections. The caller owes a close, even after an error.
func (t *Target) open(ctx context.Context, connections int) (crowd, error) {
	if err := checkConnections(connections); err != nil {
		return nil, err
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
			if err := context.Cause(p.life); err != nil {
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
