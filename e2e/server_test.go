//go:build integration && !js

package e2e

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal/server"
)

// serve runs a signalling server in this process. To its clients, kill looks
// like the death of a process, but the port is kept so that nothing else can
// take it. Restart puts another server with the same secret in its place.
func serve(t *testing.T, roomSize int) (url string, kill, restart func()) {
	var rooms atomic.Pointer[server.Server]
	renew := func() {
		next, err := server.New(server.Options{RoomSize: roomSize, Secret: []byte("sixteen or more bytes")})
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, next.Shutdown(context.Background())) })
		rooms.Store(next)
	}
	renew()
	web := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { rooms.Load().ServeHTTP(w, r) }))
	listener := &mortalListener{Listener: web.Listener}
	web.Listener = listener
	web.Start()
	t.Cleanup(web.Close)
	return web.URL, func() { listener.cutAll(true) }, func() {
		renew()
		listener.cutAll(false)
	}
}

type mortalListener struct {
	net.Listener

	mu      sync.RWMutex
	dead    bool
	sockets []net.Conn
}

func (l *mortalListener) Accept() (net.Conn, error) {
	socket, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.dead {
		_ = socket.Close()
	}
	l.sockets = append(l.sockets, socket)
	return mortalSocket{socket, l}, nil
}

func (l *mortalListener) cutAll(dead bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.dead = dead
	for _, socket := range l.sockets {
		_ = socket.Close()
	}
}

type mortalSocket struct {
	net.Conn

	listener *mortalListener
}

// Write waits for a kill to finish, or the server could tell a guest that its
// host's socket had closed.
func (s mortalSocket) Write(data []byte) (int, error) {
	s.listener.mu.RLock()
	defer s.listener.mu.RUnlock()
	return s.Conn.Write(data)
}
