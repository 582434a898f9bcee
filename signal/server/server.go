// Package server is the signalling server, as an [http.Handler] that a program
// can embed. It carries the frames of package signal over WebSockets, and adds
// what needs a clock or a socket: keep-alive, the rooms' timer, pacing and
// bounded queues.
package server

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/coopkit/coopkit/internal/room"
	"github.com/coopkit/coopkit/signal"
)

// Server holds rooms in memory. It has no goroutine but those of its
// connections and its timer, which [Server.Shutdown] ends.
type Server struct {
	options Options
	epoch   time.Time     // the rooms count time from it
	drained chan struct{} // closed once stopping is set and active is zero

	mu       sync.Mutex // taken before any conn.mu, and never held across I/O
	hub      *room.Hub
	alarm    alarm
	conns    map[room.ConnID]*conn
	lastID   room.ConnID
	active   int // connections, with those still upgrading
	stopping bool
}

// New returns a server with no rooms.
func New(options Options) (*Server, error) {
	options, err := options.withDefaults()
	if err != nil {
		return nil, err
	}
	return &Server{
		options: options,
		epoch:   time.Now(),
		drained: make(chan struct{}),
		hub:     room.NewHub(room.Config{RoomSize: options.RoomSize, Rand: rand.Reader}),
		conns:   map[room.ConnID]*conn{},
	}, nil
}

// ServeHTTP answers a path that ends in /healthz or /readyz with the server's
// state, and takes a WebSocket from any origin on any other path.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path[strings.LastIndexByte(r.URL.Path, '/')+1:] {
	case "healthz":
		report(w, http.StatusOK, "ok")
	case "readyz":
		if s.isStopping() {
			report(w, http.StatusServiceUnavailable, "shutting down")
		} else {
			report(w, http.StatusOK, "ready")
		}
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

// Shutdown turns the server not ready, sends every client [signal.ShuttingDown]
// and waits for their sockets to close, which takes 2 s at most. If ctx ends
// first it cuts them off and returns ctx's error. Either way no goroutine or
// socket is left.
//
// Call it as well as [http.Server.Shutdown], which does not see WebSockets.
func (s *Server) Shutdown(ctx context.Context) error {
	s.stop()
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
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopping {
		return
	}
	s.stopping = true
	rooms, members := s.hub.Counts()
	s.options.Logger.Debug("closing every room", "rooms", rooms, "members", members)
	for _, c := range s.conns {
		c.refuse(signal.ShuttingDown)
	}
	s.hub.Reset()
	s.setAlarm()
	if s.active == 0 {
		close(s.drained)
	}
}

func (s *Server) isStopping() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stopping
}

// receive gives a frame to the rooms, and returns how many bytes that queued.
func (s *Server) receive(c *conn, frame []byte) (queued int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !c.hear() {
		return 0
	}
	out := outbox{conns: s.conns, sender: c.id}
	s.hub.Receive(s.now(), c.id, frame, &out)
	s.setAlarm()
	return out.queued
}

// unseat tells the rooms of a connection that is closing, without waiting for
// its socket.
func (s *Server) unseat(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hub.Disconnect(s.now(), c.id, &outbox{conns: s.conns, sender: c.id})
	s.setAlarm()
}

// outbox queues what the rooms say in answer to one sender.
type outbox struct {
	conns  map[room.ConnID]*conn
	sender room.ConnID
	queued int
}

func (o *outbox) Send(to room.ConnID, frame []byte) {
	o.queued += len(frame)
	o.conns[to].send(item{frame: frame, sender: o.sender})
}

func (o *outbox) Close(conn room.ConnID) { o.conns[conn].close() }
