package server

import (
	"net/http"

	"github.com/coder/websocket"

	"github.com/coopkit/coopkit/signal"
)

// accept upgrades a request and returns at once, which frees what net/http
// holds for it: most of what an idle connection would otherwise cost. It upgrades
// even one that a guard refuses, since that is the one way to tell a page why.
func (s *Server) accept(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Upgrade") == "" {
		w.Header().Set("Upgrade", "websocket")
		report(w, http.StatusUpgradeRequired, "This is a coopkit signalling server. Games connect to it by WebSocket.")
		return
	}
	s.noteStrayProxy(r)
	e, refusal := s.reserve(r)
	if refusal != nil {
		report(w, http.StatusServiceUnavailable, refusal.Error())
		return
	}
	c := newConn(s, e)
	c.names = s.names.frameFor(r, s.options.forwarded(r))
	var err error
	c.ws, err = websocket.Accept(&hijacker{w, &c.socket}, r, c.acceptOptions())
	if err != nil {
		s.options.Logger.Debug("upgrade refused", "address", c.address, "error", err)
		s.release(c)
		return
	}
	c.ws.SetReadLimit(-1) // conn.readFrame has its own, so that the client hears why
	s.register(c)
	s.options.Logger.Debug("connected", "conn", c.id, "address", c.address)
	go c.serve()
}

// reserve counts an upgrade as active, so that Shutdown waits for it.
func (s *Server) reserve(r *http.Request) (entry, *signal.Error) {
	address, originAllowed := s.options.clientAddress(r), s.options.allowsOrigin(r)
	s.mu.Lock()
	defer s.unlock()
	if s.stopping {
		return entry{}, &signal.Error{Cause: signal.ShuttingDown}
	}
	e, ok := s.gate.enter(address, originAllowed)
	if !ok {
		return e, s.trip(e.barrier, address)
	}
	s.active++
	s.noteSharedAddress(r, address)
	return e, nil
}

func (s *Server) register(c *conn) {
	s.mu.Lock()
	defer s.unlock()
	s.lastID++
	c.id = s.lastID
	s.conns[c.id] = c
	c.awaitHello()
	switch {
	case s.stopping:
		s.refuse(c, signal.Error{Cause: signal.ShuttingDown})
	case c.shut:
		s.refuse(c, *s.trip(c.barrier, c.address))
	}
}

// release undoes reserve and register.
func (s *Server) release(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.conns, c.id)
	s.gate.leave(c)
	s.active--
	if s.active == 0 && s.stopping {
		close(s.drained)
	}
}
