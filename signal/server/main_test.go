package server

import (
	"context"
	"net"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/coopkit/coopkit/signal"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// rig is a server behind pipes, which buffer nothing and work on the fake clock
// of testing/synctest. It is its own listener.
type rig struct {
	t      *testing.T
	server *Server
	web    *http.Client
	dials  chan net.Conn
	stop   func()
}

func newRig(t *testing.T, options Options) *rig {
	server, err := New(options)
	require.NoError(t, err)
	r := &rig{t: t, server: server, dials: make(chan net.Conn)}
	r.stop = sync.OnceFunc(func() { close(r.dials) })
	r.web = &http.Client{Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext: func(context.Context, string, string) (net.Conn, error) {
			near, far := net.Pipe()
			r.dials <- far
			return near, nil
		},
	}}
	web := &http.Server{Handler: server}
	go func() { _ = web.Serve(r) }()
	t.Cleanup(func() {
		require.NoError(t, server.Shutdown(context.Background()))
		require.NoError(t, web.Close())
		rooms, members := server.rooms.Counts()
		require.Zero(t, rooms+members+len(server.conns))
		require.Zero(t, len(server.gate.conns.by)+len(server.gate.conns.bySubject)+server.gate.turningAway)
		require.Nil(t, server.alarm.timer)
	})
	return r
}

func (r *rig) Accept() (net.Conn, error) {
	if conn, ok := <-r.dials; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (r *rig) Close() error   { r.stop(); return nil }
func (r *rig) Addr() net.Addr { return &net.UnixAddr{Name: "pipe"} }

func (r *rig) status(path string) int {
	response, err := r.web.Get("http://pipe" + path)
	require.NoError(r.t, err)
	require.NoError(r.t, response.Body.Close())
	return response.StatusCode
}

// client reads only when a test tells it to.
type client struct {
	t  *testing.T
	ws *websocket.Conn
	signal.Welcome
}

func (r *rig) dial(path string) *client {
	return r.dialWith(path, http.Header{"Origin": {"https://game.example"}})
}

func (r *rig) dialWith(path string, header http.Header) *client {
	options := &websocket.DialOptions{HTTPClient: r.web, HTTPHeader: header}
	ws, _, err := websocket.Dial(r.t.Context(), "ws://pipe"+path, options) //nolint:bodyclose // Dial owns the body
	require.NoError(r.t, err)
	r.t.Cleanup(func() { _ = ws.CloseNow() })
	return &client{t: r.t, ws: ws}
}

func (r *rig) host() *client {
	return r.dial("").enter(signal.Create{Version: signal.Version})
}

func (r *rig) join(host *client) *client {
	return r.dial("").enter(signal.Join{Version: signal.Version, Code: host.Code})
}

// enter returns once the server's writers are idle or blocked. One that had yet to run would
// take part of what a test then queues, as much as the scheduler happened to allow.
func (c *client) enter(first signal.Message) *client {
	c.say(first)
	c.Welcome = expect[signal.Welcome](c)
	synctest.Wait()
	return c
}

func (c *client) say(m signal.Message) { c.write(signal.Encode(m)) }

func (c *client) write(frame []byte) {
	require.NoError(c.t, c.ws.Write(c.t.Context(), websocket.MessageBinary, frame))
}

func (c *client) next() signal.Message {
	_, frame, err := c.ws.Read(c.t.Context())
	require.NoError(c.t, err)
	m, err := signal.Decode(frame)
	require.NoError(c.t, err)
	return m
}

// expect skips to the next message of type M, and fails at an Error before it.
func expect[M signal.Message](c *client) M {
	for {
		m := c.next()
		if found, ok := m.(M); ok {
			return found
		}
		require.IsNotType(c.t, signal.Error{}, m, "%+v", m)
	}
}

// expectEnd reads on to the server's last message and its closing handshake.
func (c *client) expectEnd(cause signal.Cause) {
	require.Equal(c.t, cause, expect[signal.Error](c).Cause)
	_, _, err := c.ws.Read(c.t.Context())
	require.Equal(c.t, websocket.StatusNormalClosure, websocket.CloseStatus(err), "%v", err)
}

// expectMembers reads on to a roster of n members.
func (c *client) expectMembers(n int) signal.Roster {
	for {
		if roster := expect[signal.Roster](c); len(roster.Members) == n {
			return roster
		}
	}
}
