package flow

import (
	"bytes"

	"github.com/coopkit/coopkit/coop"
)

// seat is the player's place in a room. It opens and leaves rooms, and passes on the loadout.
type seat struct {
	*env
	onReplace func()
	loadout   []byte
	// partySeq keeps the party's seq while the seat is in a match among strangers.
	partySeq uint64

	// SeatStatus is the last that was seen, to tell what has changed. It and the fields
	// below start afresh with each seat.
	coop.SeatStatus
	// own says that the flow opened the room, and gone that it has let go of the seat.
	own, gone bool
	// returned says that the seat is the party's, and the last match was played elsewhere or abandoned.
	returned bool
	// cancelling says that a search which the flow has left may have yet to end.
	cancelling bool
	// seq is the highest number of a state that was published or received in this room.
	seq uint64
}

func (s *seat) replace(status coop.SeatStatus) {
	*s = seat{env: s.env, onReplace: s.onReplace, loadout: s.loadout, partySeq: s.partySeq, SeatStatus: status}
	s.onReplace()
}

func (s *seat) held() bool    { return s.Serial != 0 && !s.gone }
func (s *seat) opening() bool { return s.own && !s.Open }
func (s *seat) hosting() bool { return s.held() && s.Open && s.Self == s.Host }
func (s *seat) guest() bool   { return s.held() && !s.hosting() && !s.opening() }

// wantsOnline reports whether the player has an offline room, and could have an online one.
func (s *seat) wantsOnline() bool { return !s.Online && s.mayConnect() }

func (s *seat) mayConnect() bool { return s.Connectable && !s.Setup.Room.Offline }

// queues reports whether a search is among strangers.
func (s *seat) queues() bool {
	return s.Setup.Search != nil && s.mayConnect() && !s.lacks(ServiceMatchmaking)
}

// searching reports whether the room is in the matchmaking queue, or is about to be.
func (s *seat) searching() bool { return s.queues() || s.Services.Matchmaking.SearchStatus().Active }

func (s *seat) cancelSearch() {
	s.cancelling = s.searching()
	s.Services.Matchmaking.CancelSearch()
}

func (s *seat) openRoom(offline bool) {
	room := s.Setup.Room
	room.Offline, room.Loadout = offline, s.takeLoadout(room.Loadout)
	s.Services.Lobby.Host(room)
	s.Services.Lobby.SetBots(s.Setup.Bots)
	s.refresh()
	s.replace(s.Services.Lobby.SeatStatus())
	s.own = true
}

// leave leaves the room and any party. A seat that failed stays, to keep its last events for the game.
func (s *seat) leave() {
	if s.Serial != 0 && (s.Failure == nil || s.Matched) {
		s.Services.Lobby.Leave()
		s.replace(coop.SeatStatus{})
	}
}

// giveUp leaves the room, and keeps the party if the room is a match's.
func (s *seat) giveUp() {
	switch {
	case !s.held() || s.Failure != nil || s.Passive:
	case s.Matched:
		s.Services.Matchmaking.ReturnToParty()
	default:
		s.Services.Lobby.Leave()
	}
	s.gone = true
}

// rejoinParty takes up the party's seat again, which has missed any change of loadout.
func (s *seat) rejoinParty() {
	s.returned, s.seq = true, s.partySeq
	if s.Services.Loadout != nil && !s.Passive {
		s.Services.Lobby.SetLoadout(s.loadout)
	}
}

func (s *seat) takeLoadout(fallback []byte) []byte {
	s.loadout = fallback
	if s.Services.Loadout != nil {
		s.guard.call(func() { s.loadout = bytes.Clone(s.Services.Loadout.Loadout()) })
	}
	return s.loadout
}

// syncLoadout passes on a loadout that has changed since the seat was taken.
func (s *seat) syncLoadout() {
	before := s.loadout
	changed := !bytes.Equal(before, s.takeLoadout(before))
	if changed && s.held() && !s.Passive {
		s.Services.Lobby.SetLoadout(s.loadout)
	}
}

// describe names the room's mode and map.
func (s *seat) describe(room coop.Lobby) (mode, mapName string) {
	if s.Describe != nil && room.Role != "" {
		s.guard.call(func() { mode, mapName = s.Describe(room.Settings) })
	}
	return mode, mapName
}
