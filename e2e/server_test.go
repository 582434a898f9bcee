//go:build !js

package e2e

import (
	"context"
	"net"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal/server"
)

// serve runs a signalling server in this process. To its clients, kill looks
// like the death of a process, but the port is kept so that nothing else can
// take it.
func serve(t *testing.T, roomSize int) (url string, kill func()) {
	rooms, err := server.New(server.Options{RoomSize: roomSize})
	require.NoError(t, err)
	web := httptest.NewUnstartedServer(rooms)
	listener := &mortalListener{Listener: web.Listener}
	web.Listener = listener
	web.Start()
	t.Cleanup(func() {
		assert.NoError(t, rooms.Shutdown(context.Background()))
		web.Close()
	})
	return web.URL, listener.kill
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

func (l *mortalListener) kill() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.dead = true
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
