package server

import (
	"context"

	"github.com/coopkit/coopkit/signal"
)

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
