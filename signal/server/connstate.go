package server

import (
	"net"
	"net/http"
)

// ConnState is for [http.Server.ConnState]. It gives the sockets that are not yet
// WebSockets limits of their own, as large as those on connections, since a
// handler never sees one that sends no request.
func (s *Server) ConnState(socket net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		if !s.gate.addSocket(socket) {
			_ = socket.Close()
		}
	case http.StateHijacked, http.StateClosed:
		s.gate.removeSocket(socket)
	default:
	}
}

func (g *gate) addSocket(socket net.Conn) bool {
	options, ip := &g.server.options, socketAddress(socket.RemoteAddr().String())
	address := options.Limits.group(ip)
	g.server.mu.Lock()
	defer g.server.unlock()
	if g.sockets.total >= withSpare(options.Limits.Connections) ||
		g.sockets.by[address] >= withSpare(options.Limits.ConnectionsPerAddress) && !options.trusts(ip) {
		_ = g.server.trip(GuardSockets, address) // there is no way to tell it
		return false
	}
	g.sockets.add(address, 1)
	g.socketsFrom[socket] = address
	return true
}

func (g *gate) removeSocket(socket net.Conn) {
	g.server.mu.Lock()
	defer g.server.mu.Unlock()
	if address, counted := g.socketsFrom[socket]; counted {
		g.sockets.add(address, -1)
		delete(g.socketsFrom, socket)
	}
}
