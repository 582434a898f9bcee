package coop

import (
	"bytes"
	"slices"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// room is what a seat knows of its room.
type room struct {
	code signal.Code
	// hostID is zero while the room waits for a member who can take over.
	self, hostID MemberID
	term         uint32
	roster       []lobby.Member
	// closed says that the server has closed the room for the start.
	closed, locked bool
	listing        signal.Listing
	listedSearch   signal.SearchState
	listedSetup    []byte
	// listedEnding is the last that the server has recorded.
	listedEnding signal.Ending
	// restored changes each time that the room comes back from a record.
	restored uint64
	// matchmade is nil unless matchmaking opened the room.
	matchmade *signal.Match
	// dismissal is this term's host's own word that it has put this guest out.
	dismissal *signal.Error
}

func (s *seat) setRoster(r signal.Roster) {
	s.closed, s.locked, s.roster = r.Started, r.Locked, nil
	if r.Ending != s.listedEnding {
		s.finale = finale{}
	}
	s.listing, s.record = r.Listing, r.Record
	s.listedEnding = r.Ending
	s.noteRun(r.Ending.Run)
	s.hearSetup(r.Setup.Data)
	for _, m := range r.Members {
		s.roster = append(s.roster, lobby.Member{
			ID: m.ID, Name: m.Name, Pick: m.Pick, Claim: m.Claim, Ready: m.Ready, Spectator: m.Spectator, Away: m.Away,
			Team: rules.Team(m.Team), Expected: m.Expected, Playing: m.Playing,
		})
	}
	self := s.member(s.self)
	if self == nil {
		return
	}
	playing, newcomer := self.Playing, s.side == nil
	self.Playing = playing && s.parked
	if s.matchmade = r.Match; s.matchmade != nil {
		s.setup.Settings = s.matchmade.Playlist.Settings
	}
	if s.side == nil {
		s.phase, s.player.Spectate = PhaseLobby, self.Spectator
		if s.claim > 1 { // a seat that was taken back is as it was left
			s.player.Pick, s.isReady = self.Pick, self.Ready
		}
	}
	if s.side == nil || r.Term != s.term || r.Host != s.hostID {
		s.changeHost(r.Host, r.Term)
	}
	if !s.connected && !s.offline {
		s.connected, s.failures, s.backAt = true, 0, s.now
		s.noteReturn()
		s.repeatChoices()
		s.side.roomBack()
		s.search.asked = false
	}
	s.side.rosterChanged()
	s.hearSearch(r.Search, playing, newcomer)
}

// hearSetup takes each new setup of a host. The host's own is newer than the server's word on it.
func (s *seat) hearSetup(data []byte) {
	_, hosting := s.side.(*hostSide)
	changed := !bytes.Equal(data, s.listedSetup)
	s.listedSetup = data
	if hosting || !changed {
		return
	}
	if setup, err := lobby.DecodeSetup(data); err == nil {
		s.setup = setup
	}
}

// changeHost starts a term: every link of the last one is closed, so none of its
// messages is heard again.
func (s *seat) changeHost(host MemberID, term uint32) {
	former := s.hostID
	s.hostID, s.term, s.dismissal = host, term, nil
	if s.run != nil {
		s.run.session.Drift()
		s.run.send()
		s.run.barrier = nil
		s.run.ending.askAt = 0
	}
	for _, p := range s.peers {
		p.closeLink()
	}
	s.peers = nil
	if host == s.self {
		s.side = newHostSide(s, former)
	} else {
		s.side, s.wantListing = newGuestSide(s), nil
	}
}

// repeatChoices says again what a lost connection may have swallowed.
func (s *seat) repeatChoices() {
	self := s.member(s.self)
	if self.Pick != s.player.Pick {
		s.tellRoom(signal.Choose{Pick: s.player.Pick})
	}
	if self.Ready != s.isReady {
		s.tellRoom(signal.SetReady{Ready: s.isReady})
	}
}

func (s *seat) member(id MemberID) *lobby.Member {
	if i := slices.IndexFunc(s.roster, func(m lobby.Member) bool { return m.ID == id }); i >= 0 {
		return &s.roster[i]
	}
	return nil
}

// undecided reports whether the player's pick and ready flag can still change.
func (s *seat) undecided() bool {
	h, hosting := s.side.(*hostSide)
	return s.run == nil && (!hosting || !h.starting) && (!s.closed || hosting || s.has(rules.LateJoin))
}

func (s *seat) choose(pick string) {
	if s.undecided() && pick != s.player.Pick {
		s.player.Pick = pick
		s.tellChoice(signal.Choose{Pick: pick})
	}
}

func (s *seat) setReady(ready bool) {
	if s.undecided() && ready != s.isReady {
		s.isReady = ready
		s.tellChoice(signal.SetReady{Ready: ready})
	}
}

func (s *seat) tellChoice(m signal.Message) {
	if s.tellRoom(m); s.side != nil {
		s.side.rosterChanged()
	}
}

// backToLobby lets go of a run that the room has moved on from.
func (s *seat) backToLobby() {
	s.isReady = s.isReady && s.run == nil
	s.retireRun()
	s.phase = PhaseLobby
	s.dropMatch()
	for _, p := range s.peers {
		p.heardAt, p.stage, p.sending, p.receiving = s.now, stageLobby, nil, nil
	}
}

func (s *seat) emitLobby(role Role, status lobby.Status) {
	if s.phase == PhaseLobby {
		s.emit(s.lobbyOf(role, status))
	}
}

func (s *seat) lobbyOf(role Role, status lobby.Status) Lobby {
	code := s.code
	if s.party != nil && s.matchmade != nil {
		code, status.MaxPlayers, status.Settings = s.party.code, int(s.matchmade.Playlist.Players), s.setup.Settings
	}
	players := lobbyPlayers(s.roster, status)
	for i := range players {
		players[i].Key = s.keyOf(players[i].ID)
	}
	return Lobby{
		Role: role, Code: code, Matched: s.party != nil, Self: s.self,
		Players: players, Bots: status.Bots, MaxPlayers: status.MaxPlayers,
		Picks: slices.Clone(s.game.Picks), Settings: bytes.Clone(status.Settings), Locked: s.locked, CanStart: status.CanStart,
		Public: s.listing.Public, Info: bytes.Clone(s.listing.Info),
	}
}
