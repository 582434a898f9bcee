package server

import (
	"net/netip"
	"time"

	"github.com/coopkit/coopkit/signal"
)

// Guard names a limit, in [Stats] and in logs.
type Guard string

// The guards, and what each acts on.
const (
	GuardConnections        Guard = "connections"         // a connection past Limits.Connections
	GuardAddressConnections Guard = "address_connections" // one past Limits.ConnectionsPerAddress
	GuardSockets            Guard = "sockets"             // a socket that Server.ConnState closes
	GuardRooms              Guard = "rooms"               // a room past Limits.Rooms
	GuardAddressRooms       Guard = "address_rooms"       // one past Limits.RoomsPerAddress
	GuardTickets            Guard = "tickets"             // a search past Limits.Tickets
	GuardAddressTickets     Guard = "address_tickets"     // one past Limits.TicketsPerAddress
	GuardGuesses            Guard = "guesses"             // a Join past Limits.GuessesPerMinute
	GuardMessageSize        Guard = "message_size"        // a message past Limits.MessageBytes
	GuardRate               Guard = "rate"                // a client that stays past Limits.BytesPerSecond
	GuardHello              Guard = "hello"               // one that outwaits Options.HelloTimeout
	GuardSilent             Guard = "silent"              // one that sends nothing for Options.SilenceTimeout
	GuardUnread             Guard = "unread"              // one that reads nothing for as long
	GuardOrigin             Guard = "origin"              // a page that is not of Options.Origins
	GuardSignIn             Guard = "sign_in"             // a client that Options.SignIn has not let in
	GuardBan                Guard = "ban"                 // a client that an [Order] has banned
	GuardSubjectConnections Guard = "subject_connections" // a connection past Limits.ConnectionsPerSubject
	GuardSubjectRooms       Guard = "subject_rooms"       // a room past Limits.RoomsPerSubject
	GuardSubjectTickets     Guard = "subject_tickets"     // a search past Limits.TicketsPerSubject
)

var refusals = map[Guard]signal.Error{
	GuardConnections:        {Cause: signal.ServerFull},
	GuardAddressConnections: {Cause: signal.AddressFull, Text: "too many players share your network's address"},
	GuardSockets:            {},
	GuardRooms:              {Cause: signal.ServerFull, Text: "the server has no place for another room; try again later"},
	GuardAddressRooms:       {Cause: signal.AddressFull, Text: "too many rooms were opened from your network's address"},
	GuardTickets:            {Cause: signal.ServerFull},
	GuardAddressTickets:     {Cause: signal.AddressFull},
	GuardGuesses:            {Cause: signal.TooManyGuesses},
	GuardMessageSize:        {Cause: signal.BadMessage, Text: "a message was larger than the server takes"},
	GuardRate:               {Cause: signal.TooFast},
	GuardHello:              {Cause: signal.TooSlow, Text: "the connection did not create or join a room in time"},
	GuardSilent:             {Cause: signal.TooSlow},
	GuardUnread:             {Cause: signal.TooSlow, Text: "the connection stopped reading what the server sends"},
	GuardOrigin:             {Cause: signal.WrongOrigin},
	GuardSignIn:             {Cause: signal.SignInRequired},
	GuardBan:                {Cause: signal.Banned},
	GuardSubjectConnections: {Cause: signal.AddressFull, Text: "your account is playing in too many places"},
	GuardSubjectRooms:       {Cause: signal.AddressFull, Text: "your account has opened too many rooms"},
	GuardSubjectTickets:     {Cause: signal.AddressFull, Text: "your account is in too many searches"},
}

// warnEvery keeps a flood out of the log: a guard warns once in this time.
const warnEvery = 10 * time.Second

// trip counts a guard's act, and returns what to tell the client. The caller
// holds mu.
func (s *Server) trip(guard Guard, address netip.Prefix) *signal.Error {
	s.stats.Guards[guard]++
	// Every lost network ends in silence, so that is no news.
	if now := time.Now(); guard != GuardSilent && now.Sub(s.warned[guard]) >= warnEvery {
		s.warned[guard] = now
		s.warn("a guard refused a client", "guard", guard, "address", address, "total", s.stats.Guards[guard])
	}
	return new(refusals[guard])
}

// warning waits for mu to be released, since a log may block.
type warning struct {
	message string
	attrs   []any
}

// warn logs at the next unlock. The caller holds mu.
func (s *Server) warn(message string, attrs ...any) {
	s.warnings = append(s.warnings, warning{message, attrs})
}

// unlock releases mu where a guard may have tripped.
func (s *Server) unlock() {
	warnings := s.warnings
	s.warnings = nil
	s.mu.Unlock()
	for _, w := range warnings {
		s.options.Logger.Warn(w.message, w.attrs...)
	}
}

// expel closes a connection for a guard. Its seat has the room's grace.
func (s *Server) expel(c *conn, guard Guard) {
	s.options.Logger.Debug("dropping a client", "conn", c.id, "guard", guard)
	s.mu.Lock()
	if !c.isClosing() {
		s.refuse(c, *s.trip(guard, c.address))
	}
	s.unlock()
	s.unseat(c)
}

// refuse closes a connection with an error of the server's own. The caller holds mu.
func (s *Server) refuse(c *conn, why signal.Error) {
	s.stats.Errors[why.Cause]++
	timeout := closeTimeout
	if s.stopping {
		timeout = s.options.DrainTimeout
	}
	c.closeAfter(signal.Encode(why), timeout)
}
