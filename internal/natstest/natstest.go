//go:build integration && !js

// Package natstest runs a NATS server with JetStream inside a test.
package natstest

import (
	"fmt"
	"net"
	"slices"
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

// StartCluster runs a cluster of three servers until the test ends.
func StartCluster(t testing.TB) Cluster {
	routing := server.ClusterOpts{Name: "c", Host: "127.0.0.1", Port: server.RANDOM_PORT}
	// JetStream wants a route, and the first of the three would have none to give.
	seed := Start(t, func(o *server.Options) { o.JetStream, o.Cluster = false, routing })
	routes := server.RoutesFromStr("nats-route://" + seed.running.ClusterAddr().String())
	var c Cluster
	for i := range 3 {
		c = append(c, Start(t, func(o *server.Options) {
			o.ServerName = fmt.Sprint("s", i)
			o.Cluster, o.Routes = routing, routes
		}))
	}
	return c
}

// Cluster is servers that share their streams.
type Cluster []*Server

// AwaitLeader returns the server that leads a stream, once all three have a current replica.
// A server that is stopped as it makes a replica leaves that one's store running.
func (c Cluster) AwaitLeader(stream string) *Server {
	var leader *Server
	require.Eventually(c[0].t, func() bool {
		for _, s := range c {
			if s.running.JetStreamIsStreamLeader(server.DEFAULT_GLOBAL_ACCOUNT, stream) {
				leader = s
			}
			if !s.running.JetStreamIsStreamCurrent(server.DEFAULT_GLOBAL_ACCOUNT, stream) {
				return false
			}
		}
		return leader != nil
	}, time.Minute, 10*time.Millisecond, stream)
	return leader
}

// AwaitDirectReads returns once every server answers reads of a stream from its own replica,
// which a follower does only some seconds after it has caught up.
func (c Cluster) AwaitDirectReads(stream string) {
	query := &server.SubszOptions{Subscriptions: true, Account: server.DEFAULT_GLOBAL_ACCOUNT, Test: "$JS.API.DIRECT.GET." + stream}
	for _, s := range c {
		require.Eventually(s.t, func() bool {
			found, err := s.running.Subsz(query)
			return err == nil && slices.ContainsFunc(found.Subs, func(sub server.SubDetail) bool { return sub.Subject == query.Test })
		}, time.Minute, 10*time.Millisecond, stream)
	}
}
