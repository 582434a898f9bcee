package coop

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/signal"
)

const (
	// pollLimit is the most messages that one tick takes from one source.
	pollLimit = 256
	// openLimit is how long the server has to let a player in.
	openLimit = 20 * time.Second
)

// room is a seat's part in a room on the signalling server.
type room struct {
	// conn is nil offline.
	conn     Conn
	dialedAt time.Duration
	lost     bool

	code         signal.Code
	self, hostID signal.MemberID
	roster       []lobby.Member
	// closed says that the server has closed the room for the start.
	closed bool
}

func (s *seat[G]) dial(first signal.Message) {
	s.conn, s.dialedAt = s.client.options.Rooms.Dial(), s.now
	s.conn.Send(first)
}

// tellRoom sends a message, if there is a server to hear it.
func (s *seat[G]) tellRoom(m signal.Message) {
	if s.conn != nil && !s.lost && !s.released {
		s.conn.Send(m)
	}
}

func (s *seat[G]) pollRoom() {
	for n := 0; n < pollLimit && s.conn != nil && !s.lost && !s.released; n++ {
		m, err := s.conn.Poll()
		if err == nil && m == nil && s.phase == PhaseOpening && s.now-s.dialedAt >= openLimit {
			err = &signal.Error{Cause: signal.Unreachable}
		}
		switch m := m.(type) {
		case signal.Welcome:
			s.code, s.self = m.Code, m.Self
		case signal.Roster:
			s.setRoster(m)
		case signal.Relay:
			if len(m.Data) > 0 && s.phase == PhaseLobby {
				s.side.signalled(m.Peer, m.Data[0], m.Data[1:])
			}
		}
		if err != nil {
			s.lost, s.client.lastErr = true, err
			s.side.roomLost(err)
		}
		if m == nil {
			return
		}
	}
}

// setRoster takes the room's state. A run has no more use for it: a player who
// has lost the server may well play on.
func (s *seat[G]) setRoster(r signal.Roster) {
	if s.run != nil || s.self == 0 {
		return
	}
	s.phase, s.hostID, s.closed, s.roster = PhaseLobby, r.Host, r.Started, nil
	for _, m := range r.Members {
		s.roster = append(s.roster, lobby.Member{ID: lobby.MemberID(m.ID), Name: m.Name, Pick: m.Pick})
	}
	s.side.rosterChanged()
}

func (s *seat[G]) member(id signal.MemberID) *lobby.Member {
	if i := slices.IndexFunc(s.roster, func(m lobby.Member) bool { return m.ID == lobby.MemberID(id) }); i >= 0 {
		return &s.roster[i]
	}
	return nil
}

func (s *seat[G]) choose(pick string) {
	if h, hosting := s.side.(*hostSide[G]); hosting && h.starting || s.closed || s.run != nil || pick == s.player.Pick {
		return
	}
	s.player.Pick = pick
	s.tellRoom(signal.Choose{Pick: pick})
	if s.phase == PhaseLobby {
		s.side.rosterChanged()
	}
}

func (s *seat[G]) emitLobby(role Role, status lobby.Status) {
	s.emit(Lobby{
		Role: role, Code: s.code, Self: lobby.MemberID(s.self),
		Players: lobby.Players(s.roster, status), Bots: status.Bots, MaxPlayers: status.MaxPlayers,
		Picks: slices.Clone(s.game.Picks), CanStart: status.CanStart,
	})
}
