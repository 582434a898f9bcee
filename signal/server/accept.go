package server

import (
	"bufio"
	"net"
	"net/http"
	"time"

	"github.com/coder/websocket"

	"github.com/coopkit/coopkit/signal"
)

// accept upgrades a request and returns at once, which frees what net/http
// holds for it: most of what an idle connection would otherwise cost.
func (s *Server) accept(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Upgrade") == "" {
		w.Header().Set("Upgrade", "websocket")
		report(w, http.StatusUpgradeRequired, "This is a coopkit signalling server. Games connect to it by WebSocket.")
		return
	}
	if !s.reserve() {
		report(w, http.StatusServiceUnavailable, "shutting down")
		return
	}
	upgrade := &hijacker{ResponseWriter: w}
	// A seat rests on no cookie, so another origin's page gains nothing that a
	// native program lacks.
	ws, err := websocket.Accept(upgrade, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		s.options.Logger.Debug("upgrade refused", "remote", r.RemoteAddr, "error", err)
		s.release(nil)
		return
	}
	ws.SetReadLimit(-1) // conn.read has its own, so that the client hears why
	c := s.register(ws, upgrade.socket)
	s.options.Logger.Debug("connected", "conn", c.id, "remote", r.RemoteAddr)
	go c.serve()
}

// reserve counts an upgrade as active, so that Shutdown waits for it.
func (s *Server) reserve() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.stopping {
		s.active++
	}
	return !s.stopping
}

func (s *Server) register(ws *websocket.Conn, socket net.Conn) *conn {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	c := newConn(s, s.lastID, ws, socket)
	s.conns[c.id] = c
	if s.stopping {
		c.refuse(signal.ShuttingDown)
	}
	return c
}

// release undoes reserve, and register if c is not nil.
func (s *Server) release(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c != nil {
		delete(s.conns, c.id)
	}
	if s.active--; s.active == 0 && s.stopping {
		close(s.drained)
	}
}

const (
	readBuffer  = 512     // larger reads bypass it
	writeBuffer = 2 << 10 // an offer or a roster goes out in one write
)

// hijacker gives the WebSocket smaller buffers than net/http's, and keeps the
// socket, whose deadline is the one way to cut a closing handshake short.
type hijacker struct {
	http.ResponseWriter

	socket net.Conn
}

func (h *hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	// Gin holds the status line back until it is asked for it.
	if gin, ok := h.ResponseWriter.(interface{ WriteHeaderNow() }); ok {
		gin.WriteHeaderNow()
	}
	socket, buffers, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	h.socket = socket
	_ = socket.SetDeadline(time.Time{}) // a broken socket shows at the first read
	reader := buffers.Reader
	if reader.Buffered() == 0 {
		reader = bufio.NewReaderSize(socket, readBuffer)
	}
	return socket, bufio.NewReadWriter(reader, bufio.NewWriterSize(socket, writeBuffer)), nil
}
