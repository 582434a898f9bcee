package server

import (
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

// gate is the limits on who comes in, and implements [room.Gate]. The server's mu
// guards it.
type gate struct {
	server  *Server
	conns   tally
	rooms   tally
	tickets tally
	guesses guesses
	// sockets are those that have yet to be upgraded.
	sockets     tally
	socketsFrom map[net.Conn]netip.Prefix
	// turningAway counts the connections that are open only to be told why not.
	turningAway int
}

// maxTurningAway is reached only in a flood. Past it a refusal is an HTTP status,
// which costs less but which a browser hides from its page.
const maxTurningAway = 1024

// entry is the gate's answer to a new connection.
type entry struct {
	address netip.Prefix
	// barrier is the guard in its way, if any.
	barrier Guard
	// shut says that not even a seat's token gets it past the barrier.
	shut bool
}

// enter counts a connection until leave. It returns false, and counts nothing,
// for one that must not even be upgraded.
func (g *gate) enter(address netip.Prefix, originAllowed bool) (e entry, ok bool) {
	limits, held := g.server.options.Limits, g.conns.by[address]
	e = entry{address: address, shut: held >= withSpare(limits.ConnectionsPerAddress) || g.conns.total >= withSpare(limits.Connections)}
	switch {
	case !originAllowed:
		e.barrier, e.shut = GuardOrigin, true
	case held >= limits.ConnectionsPerAddress:
		e.barrier = GuardAddressConnections
	case g.conns.total >= limits.Connections:
		e.barrier = GuardConnections
	}
	switch {
	case !e.shut:
		g.conns.add(address, 1)
	case g.turningAway < maxTurningAway:
		g.turningAway++
	default:
		return e, false
	}
	return e, true
}

func (g *gate) leave(e entry) {
	if e.shut {
		g.turningAway--
	} else {
		g.conns.add(e.address, -1)
	}
}

// Admit lets a seat's token through whatever its address has done: it cannot be guessed,
// and its owner must not pay for a neighbour.
func (g *gate) Admit(id room.ConnID, m signal.Message, validToken bool) error {
	c := g.server.conns[id]
	c.wantsNames = wantsNames(m)
	_, joins := m.(signal.Join)
	switch {
	case validToken:
	case c.barrier != "":
		return g.server.trip(c.barrier, c.address)
	case joins:
		return g.tryCode(c)
	}
	return nil
}

func (g *gate) Open(id room.ConnID, restored bool) (ended func(), err error) {
	address, limits := g.server.addressOf(id), g.server.options.Limits
	if restored {
		// It falls to whichever member is back first, who may not have opened it.
		limits.RoomsPerAddress += limits.ConnectionsPerAddress
	}
	switch {
	case g.rooms.by[address] >= limits.RoomsPerAddress:
		return nil, g.server.trip(GuardAddressRooms, address)
	case g.rooms.total >= limits.Rooms:
		return nil, g.server.trip(GuardRooms, address)
	}
	g.rooms.add(address, 1)
	return func() { g.rooms.add(address, -1) }, nil
}

func (g *gate) Search(id room.ConnID) (ended func(), err error) {
	address, limits := g.server.addressOf(id), g.server.options.Limits
	switch {
	case g.tickets.by[address] >= limits.TicketsPerAddress:
		return nil, g.server.trip(GuardAddressTickets, address)
	case g.tickets.total >= limits.Tickets:
		return nil, g.server.trip(GuardTickets, address)
	}
	g.tickets.add(address, 1)
	return func() { g.tickets.add(address, -1) }, nil
}

func (g *gate) Searched(outcome signal.Outcome, waited time.Duration) {
	stats := &g.server.stats
	stats.Searches[outcome]++
	if outcome == signal.OutcomeFound {
		stats.SearchSeconds += max(0, waited).Seconds()
	}
}

// tally counts something in all and by address. It holds only the addresses that
// have some, so the limit on the total bounds it.
type tally struct {
	total int
	by    map[netip.Prefix]int
}

func (t *tally) add(address netip.Prefix, n int) {
	if t.by == nil {
		t.by = map[netip.Prefix]int{}
	}
	t.total += n
	t.by[address] += n
	if t.by[address] == 0 {
		delete(t.by, address)
	}
}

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
