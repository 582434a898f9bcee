// Package server is the signalling server, as an [http.Handler] that a program
// can embed. It carries the frames of package signal over WebSockets, and adds
// what needs a clock or a socket: keep-alive, the rooms' timer, limits and
// bounded queues. Packages turn and metrics below it add a TURN server and Prometheus,
// natsbus a cluster, signin JWTs, and admin the operator's API. docs/operating.md is the manual.
package server

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

// Server holds rooms in memory. It has no goroutine but those of its
// connections, its timer and its cluster, which [Server.Shutdown] ends.
type Server struct {
	options Options
	names   *names
	epoch   time.Time     // the rooms count time from it
	drained chan struct{} // closed once stopping is set and active is zero

	membership *membership // nil for a server that is alone

	paced, packetsOverRate atomic.Uint64
	strayProxy             sync.Once

	mu       sync.Mutex // taken before any conn.mu, and never held across I/O
	rooms    rooms
	sender   room.ConnID // whose message the rooms are acting on, or zero
	alarm    alarm
	conns    map[room.ConnID]*conn
	lastID   room.ConnID
	active   int // connections, with those still upgrading
	cordoned bool
	draining bool
	stopping bool
	gate     gate
	stats    Stats // the counters alone
	warned   map[Guard]time.Time
	warnings []warning

	sharedWarnedAt, signInWarnedAt time.Time
}

// New returns a server with no rooms.
func New(options Options) (*Server, error) {
	options, err := options.withDefaults()
	if err != nil {
		return nil, err
	}
	secret, err := options.secret()
	if err != nil {
		return nil, err
	}
	names, err := newNames(&options)
	if err != nil {
		return nil, err
	}
	epoch := time.Now()
	s := &Server{
		options: options,
		names:   names,
		epoch:   epoch,
		drained: make(chan struct{}),
		conns:   map[room.ConnID]*conn{},
		stats:   newStats(),
		warned:  map[Guard]time.Time{},
	}
	s.gate = gate{
		server:      s,
		guesses:     newGuesses(options.Limits.GuessesPerMinute),
		socketsFrom: map[net.Conn]netip.Prefix{},
	}
	hub := room.Config{RoomSize: options.RoomSize, NoRelay: options.NoRelay, Rand: rand.Reader, Gate: &s.gate, Secret: secret, Epoch: epoch}
	if options.Cluster == nil {
		s.rooms = alone{room.NewHub(hub)}
	} else if err := s.join(options.Cluster.unseal(), hub); err != nil {
		return nil, err
	}
	return s, nil
}

// ServeHTTP answers a path that ends in /healthz or /readyz with the server's
// state, leaves one in /profiles to [Options.Profiles], and takes a WebSocket on any other path.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path[strings.LastIndexByte(r.URL.Path, '/')+1:] {
	case "healthz":
		report(w, http.StatusOK, "ok")
	case "readyz":
		s.mu.Lock()
		why := s.unready()
		s.mu.Unlock()
		if why != "" {
			report(w, http.StatusServiceUnavailable, why)
		} else {
			report(w, http.StatusOK, "ready")
		}
	case "profiles":
		if s.options.Profiles != nil {
			s.options.Profiles.ServeHTTP(w, r)
			return
		}
		fallthrough
	default:
		s.accept(w, r)
	}
}

func report(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	fmt.Fprintln(w, text)
}

// unready says why the server is not ready, if so. Anyone may read that, so the cause of
// any trouble is left to the log. The caller holds mu.
func (s *Server) unready() string {
	switch {
	case s.draining:
		return "shutting down"
	case s.cordoned:
		return "drained by the operator"
	case s.rooms.Trouble() != nil:
		return "cut off from the cluster"
	}
	return ""
}

// Drain turns the server not ready, and changes nothing else. It gives a load
// balancer time to look away before [Server.Shutdown] sends the clients to it.
func (s *Server) Drain() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.draining = true
}

// Shutdown turns the server not ready, sends every client [signal.ShuttingDown]
// and waits for their sockets to close, for [Options.DrainTimeout] at most. If
// ctx ends first it cuts them off and returns ctx's error. Either way no goroutine or
// socket is left.
//
// Call it as well as [http.Server.Shutdown], which does not see WebSockets.
func (s *Server) Shutdown(ctx context.Context) error {
	s.options.Logger.Debug("closing every room")
	s.stop()
	if s.membership != nil {
		defer s.membership.leave(ctx)
	}
	select {
	case <-s.drained:
		return nil
	case <-ctx.Done():
	}
	s.mu.Lock()
	late := s.active > 0
	for _, c := range s.conns {
		c.cut()
	}
	s.mu.Unlock()
	<-s.drained
	if late {
		return ctx.Err()
	}
	return nil
}

// stop ends the rooms without a word from them, or else guests would hear that
// their host left.
func (s *Server) stop() {
	out := s.begin(0)
	defer out.end()
	if s.stopping {
		return
	}
	s.draining, s.stopping = true, true
	for _, c := range s.conns {
		if !c.isClosing() {
			s.refuse(c, signal.Error{Cause: signal.ShuttingDown})
		}
	}
	s.rooms.Stop(s.now(), out)
	s.gate.rooms, s.gate.tickets = tally{}, tally{}
	if s.active == 0 {
		close(s.drained)
	}
}
