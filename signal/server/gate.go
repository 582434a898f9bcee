package server

import (
	"cmp"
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
	bans    bans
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
		g.conns.add(Caller{Address: address}, 1)
	case g.turningAway < maxTurningAway:
		g.turningAway++
	default:
		return e, false
	}
	return e, true
}

func (g *gate) leave(c *conn) {
	if c.shut {
		g.turningAway--
	} else {
		g.conns.add(Caller{c.address, c.account.Subject}, -1)
	}
}

// signIn gives a connection the account that it has proven, or returns why not.
func (g *gate) signIn(c *conn, account Account) *signal.Error {
	switch was := c.account.Subject; {
	case c.shut: // it is in no count, and is being turned away
		return new(refusals[c.barrier])
	case was == "":
		if g.conns.bySubject[account.Subject] >= g.server.options.Limits.ConnectionsPerSubject {
			c.barrier = cmp.Or(c.barrier, GuardSubjectConnections)
		}
		g.conns.bySubject.add(account.Subject, 1)
	case was != account.Subject:
		return &signal.Error{Cause: signal.SignInInvalid, Text: "a connection keeps the account that it began with"}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.account = account
	return nil
}

// Admit lets a seat's token through whatever its address has done: it cannot be guessed,
// and its owner must not pay for a neighbour.
func (g *gate) Admit(id room.ConnID, m signal.Message, validToken bool) error {
	c := g.server.conns[id]
	c.wantsNames = wantsNames(m)
	_, joins := m.(signal.Join)
	_, creates := m.(signal.Create)
	_, checksNode := m.(signal.NodeCheck)
	seated := checksNode || validToken && returnsToSeat(m)
	ban := g.bans.on(g.server.callerOf(id))
	switch {
	case ban != nil:
		_ = g.server.trip(GuardBan, c.address)
		return ban
	case !seated && g.server.options.SignIn != nil && !c.account.current():
		return g.refuseUnsigned(c)
	case validToken:
	case creates && g.server.cordoned:
		return errCordoned
	case c.barrier != "":
		return g.server.trip(c.barrier, c.address)
	case joins:
		return g.tryCode(c)
	}
	return nil
}

func (g *gate) refuseUnsigned(c *conn) error {
	required := g.server.trip(GuardSignIn, c.address)
	if c.account.Subject != "" {
		return &signal.Error{Cause: signal.SignInExpired}
	}
	return cmp.Or(c.unsigned, required)
}

func (g *gate) Subject(id room.ConnID) signal.Subject { return g.server.callerOf(id).Subject }

func (g *gate) Open(id room.ConnID, restored bool) (ended func(), err error) {
	caller, limits := g.server.callerOf(id), g.server.options.Limits
	if restored {
		// It falls to whichever member is back first, who may not have opened it.
		limits.RoomsPerAddress += limits.ConnectionsPerAddress
		limits.RoomsPerSubject += limits.ConnectionsPerSubject
	}
	switch {
	case g.rooms.by[caller.Address] >= limits.RoomsPerAddress:
		return nil, g.server.trip(GuardAddressRooms, caller.Address)
	case g.rooms.bySubject[caller.Subject] >= limits.RoomsPerSubject:
		return nil, g.server.trip(GuardSubjectRooms, caller.Address)
	case g.rooms.total >= limits.Rooms:
		return nil, g.server.trip(GuardRooms, caller.Address)
	}
	g.rooms.add(caller, 1)
	return func() { g.rooms.add(caller, -1) }, nil
}

func (g *gate) Search(id room.ConnID) (ended func(), err error) {
	caller, limits := g.server.callerOf(id), g.server.options.Limits
	switch {
	case g.tickets.by[caller.Address] >= limits.TicketsPerAddress:
		return nil, g.server.trip(GuardAddressTickets, caller.Address)
	case g.tickets.bySubject[caller.Subject] >= limits.TicketsPerSubject:
		return nil, g.server.trip(GuardSubjectTickets, caller.Address)
	case g.tickets.total >= limits.Tickets:
		return nil, g.server.trip(GuardTickets, caller.Address)
	}
	g.tickets.add(caller, 1)
	return func() { g.tickets.add(caller, -1) }, nil
}

func (g *gate) Searched(outcome signal.Outcome, waited time.Duration) {
	stats := &g.server.stats
	stats.Searches[outcome]++
	if outcome == signal.OutcomeFound {
		stats.SearchSeconds += max(0, waited).Seconds()
	}
}

// tally counts something in all, by address and by subject.
type tally struct {
	total     int
	by        counts[netip.Prefix]
	bySubject counts[signal.Subject]
}

func (t *tally) add(caller Caller, n int) {
	t.total += n
	t.by.add(caller.Address, n)
	if caller.Subject != "" {
		t.bySubject.add(caller.Subject, n)
	}
}

// counts hold only the keys that have some, so the limit on the total bounds them.
type counts[K comparable] map[K]int

func (c *counts[K]) add(key K, n int) {
	if *c == nil {
		*c = counts[K]{}
	}
	(*c)[key] += n
	if (*c)[key] == 0 {
		delete(*c, key)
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
	g.sockets.add(Caller{Address: address}, 1)
	g.socketsFrom[socket] = address
	return true
}

func (g *gate) removeSocket(socket net.Conn) {
	g.server.mu.Lock()
	defer g.server.mu.Unlock()
	if address, counted := g.socketsFrom[socket]; counted {
		g.sockets.add(Caller{Address: address}, -1)
		delete(g.socketsFrom, socket)
	}
}
