//go:build !js

// Package natstest runs a NATS server with JetStream inside a test.
package natstest

import (
	"net"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"
)

// Server keeps its address and its store from one start to the next.
type Server struct {
	URL string

	t       testing.TB
	options *server.Options
	running *server.Server
}

// Start runs a server on loopback until the test ends. Each of configure may change its options.
func Start(t testing.TB, configure ...func(*server.Options)) *Server {
	s := &Server{t: t, options: &server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoSigs: true, NoLog: true,
		AuthTimeout: 30, TLSTimeout: 30,
	}}
	for _, change := range configure {
		change(s.options)
	}
	s.Resume()
	t.Cleanup(s.Stop)
	s.options.Port = s.running.Addr().(*net.TCPAddr).Port
	s.URL = "nats://" + s.running.Addr().String()
	return s
}

// Stop does nothing to a server that has stopped.
func (s *Server) Stop() {
	s.running.Shutdown()
	s.running.WaitForShutdown()
}

// Wipe has a stopped server lose its store.
func (s *Server) Wipe() { s.options.StoreDir = s.t.TempDir() }

// Resume starts a stopped server.
func (s *Server) Resume() {
	var err error
	s.running, err = server.NewServer(s.options.Clone())
	require.NoError(s.t, err)
	s.running.Start()
	require.True(s.t, s.running.ReadyForConnections(time.Minute))
}

// RouteURL returns where other servers of its cluster reach it.
func (s *Server) RouteURL() string { return "nats-route://" + s.running.ClusterAddr().String() }
