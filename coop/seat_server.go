package coop

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

const roomsAdvice = "set Options.Rooms, with rtc.New"

const (
	// pollLimit is the most messages that one tick takes from one source.
	pollLimit = 256
	// openLimit is how long the server has to let a player in.
	openLimit = 20 * time.Second
	// redialLimit is how long the first attempt to reconnect has. TCP's own
	// retries would notice a network that is back only after many seconds.
	redialLimit = 3 * time.Second
)

// server is a seat's connection to the signalling server, through all attempts.
type server struct {
	// conn is nil offline, and between attempts.
	conn Conn
	// retired connections are kept for as long as links of theirs are.
	retired  []Conn
	dialedAt time.Duration
	// connected says that conn has brought a roster, and lost that none will.
	connected, lost bool
	// lostBy is nil if the seat gave the room up itself.
	lostBy error

	// relaying says that the server carries links, and needsRelay that the last link
	// to a host was one of those.
	relaying, needsRelay bool

	// serverNames are those that the server gives itself.
	serverNames signal.Names

	// attempts numbers the links that this seat has offered.
	attempts uint8

	token signal.Token
	claim uint32
	// record brings the room back to a server that has restarted.
	record []byte

	entry   entry
	forfeit forfeit

	serverHeardAt, downAt, redialAt, backAt time.Duration
	failures                                int
	// returnedAt is when the server last answered again after an outage, or zero.
	returnedAt time.Duration
	// droppedBy is what ended the last connection that had brought a roster.
	droppedBy error
	droppedAt time.Duration
	jitter    *rand.Rand
}

// open asks for the room, once the content is loaded.
func (s *seat) open() {
	spec := s.client.spec
	s.downAt = s.now
	if identity := s.client.options.Identity; identity != nil {
		s.key = identity.Key()
	}
	switch {
	case s.offline:
		s.self, s.game.MinPlayers = 1, 1
		s.setRoster(signal.Roster{Host: s.self, Members: []signal.Member{{ID: s.self, Name: cmp.Or(s.player.Name, "Host")}}})
	case s.creating:
		create := signal.Create{
			Version: signal.Version, Game: spec.Name, Name: s.player.Name, Pick: s.player.Pick,
			Migrate: s.has(rules.Migration), LateJoin: s.has(rules.LateJoin), Vouches: true, WantsNames: true,
			Password: s.player.Password, Listing: *s.wantListing, GameVersion: spec.Version, MaxPlayers: uint8(spec.MaxPlayers),
		}
		if s.has(rules.Rejoin) {
			// The run's grace starts only once the drop rule has applied.
			create.GraceSeconds = uint32((spec.Grace + 2*silenceLimit) / time.Second)
		}
		s.dial(create)
	default:
		if err := s.readCode(); err != nil {
			s.fail(roomFailure(err))
			return
		}
		s.join()
	}
}

func (s *seat) dial(first signal.Message) {
	s.conn, s.dialedAt = s.client.options.Rooms.Dial(), s.now
	s.conn.Send(first)
}

// tellRoom sends a message, if there is a server to hear it.
func (s *seat) tellRoom(m signal.Message) {
	if s.conn != nil && !s.released {
		s.conn.Send(m)
	}
}

// suspectServer makes a new connection in place of one that may be dead. When
// the links fall silent this machine's address may have changed, which the
// keep-alive would take half a minute to show.
func (s *seat) suspectServer() {
	if s.connected {
		s.retireConn()
		s.downAt, s.redialAt = s.now, s.now
	}
}

func (s *seat) retireConn() {
	if s.conn != nil {
		s.retired = append(s.retired, s.conn)
	}
	s.conn, s.connected = nil, false
}

func (s *seat) closeRetired() {
	s.retired = slices.DeleteFunc(s.retired, func(conn Conn) bool {
		// A polite close would mark the seat away before its new connection is in.
		needed := !s.released && (conn == s.suspected() || slices.ContainsFunc(s.peers, func(p *peer) bool { return p.link != nil && p.link.conn == conn }))
		if !needed {
			s.client.mail.beginClosing()
			conn.Close(s.client.mail.endClosing)
		}
		return !needed
	})
}

// suspected returns the connection that a first attempt is about to replace.
func (s *seat) suspected() Conn {
	if s.connected || s.lost || s.failures > 0 {
		return nil
	}
	return s.retired[len(s.retired)-1]
}

func (s *seat) pollRoom() {
	if s.released || s.offline {
		return
	}
	s.tendForfeit()
	if len(s.retired) > 0 {
		s.closeRetired()
	}
	if s.conn == nil && !s.lost && s.now >= s.redialAt {
		s.join()
	}
	for n := 0; n < pollLimit && s.conn != nil; n++ {
		m, err := s.conn.Poll()
		if err == nil && m == nil && !s.connected && s.now-s.dialedAt >= s.dialLimit() {
			err = &signal.Error{Cause: signal.Unreachable}
		}
		if err != nil {
			s.onRoomError(err)
		}
		if m == nil {
			return
		}
		s.serverHeardAt = s.now
		s.onRoomMessage(m)
	}
}

func (s *seat) dialLimit() time.Duration {
	if s.side == nil {
		return s.entryLimit()
	}
	return redialLimit + min(2*redialLimit, time.Duration(s.failures)*time.Second)
}

func (s *seat) onRoomMessage(m signal.Message) {
	switch m := m.(type) {
	case signal.Welcome:
		s.noteRestore(m.Restored)
		s.hearWelcome(m)
	case signal.Roster:
		if s.isStale(m) {
			s.onRoomError(errStaleRoom)
		} else if s.self != 0 {
			s.renewToken(m)
			s.setRoster(m)
		}
	case signal.Relay:
		if len(m.Data) > 0 && s.connected && (s.run == nil || s.resumable() || s.onAttempt(m.Peer, m.Data) != nil) {
			s.side.signalled(m.Peer, m.Data[0], m.Data[1:])
		}
	case signal.Names:
		s.serverNames = m
	case signal.Packet:
		s.onPacket(m)
	case signal.Progress:
		s.hearProgress(m)
	case signal.Found:
		s.hearFound(m)
	case signal.Finale:
		s.hearFinale(m)
	case signal.Probe:
		s.tellRoom(signal.Alive{})
		if g, ok := s.side.(*guestSide); ok {
			g.told = false // the server may have stopped believing the last report
			g.vouching.nonce = m.Nonce
		}
	}
}
