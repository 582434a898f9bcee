package coop

import (
	"crypto/sha256"

	"github.com/coopkit/coopkit/internal/sigclient"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// searcher is a seat as its search sees it.
type searcher struct{ s *seat }

func (q searcher) MaySearch() bool {
	if host := q.s.member.Host(); host != nil && q.s.party == nil {
		return host.State() == lobby.Open || host.State() == lobby.Reopening
	}
	return q.s.aboutToHost()
}

func (q searcher) Fingerprint() []byte {
	digest := sha256.Sum256(lobby.Encode(lobby.Hello{Fingerprint: q.s.member.Player.Game.Fingerprint}))
	return digest[:]
}

func (q searcher) Searching(p sigclient.Progress)      { q.s.emit(Searching(p)) }
func (q searcher) SearchEnded(end sigclient.SearchEnd) { q.s.emit(searchEnded(end)) }

func searchEnded(end sigclient.SearchEnd) SearchEnded {
	switch reason := SearchReason(end.Outcome); {
	case end.Cause != "":
		return SearchEnded{SearchDropped, end.Cause, (&signal.Error{Cause: end.Cause}).Error()}
	case reason == SearchCancelled:
		return SearchEnded{Reason: reason, Message: "the search was cancelled"}
	case reason == SearchTimeout:
		return SearchEnded{Reason: reason, Message: "no match was found in time"}
	case reason == SearchUnfillable:
		return SearchEnded{Reason: reason, Message: "the party is larger than a team, or the match than the server's rooms"}
	}
	return SearchEnded{Reason: SearchDropped, Message: "the party's search ended without this player"}
}

// hearFound parks a party's seat, and gives the client one in the match. That keeps the party's
// content, since the search was for its fingerprint.
func (s *seat) hearFound(found signal.Found) {
	if s.party != nil || s.server.State() == sigclient.Entering {
		return
	}
	if wanted := s.phase() == PhaseLobby && s.search.WantsMatch(); !s.server.Park(found, wanted) {
		return
	}
	s.member.Park()
	s.search.Matched()

	player := s.member.Player
	m := newSeat(s.client, JoinOptions{
		Name: s.server.Player.Name, Pick: s.server.Player.Pick, Loadout: player.Loadout, Admit: player.Admit, Couch: player.Couch,
	})
	m.party, m.id = s, s.id
	m.clock.Wall, m.stopTicking = s.clock.Wall, s.stopTicking
	s.client.seat = m
	m.open(player.Game)
	m.emit(Matched{Playlist: found.Playlist, Team: rules.Team(found.Team), Running: found.Running})
	m.server.JoinMatch(found)
}

// returnToParty gives up a match's seat, and wakes the party's. It does nothing for any other seat.
func (s *seat) returnToParty() {
	party := s.party
	if party == nil {
		return
	}
	s.release(true)
	s.client.seat = party
	s.client.mail.emit(party.id, party.phase(), Returned{}, party.clock.Wall) // also from a party that has failed
	party.obey(func(party *seat) {
		party.shareTies()
		party.search.Repeat()
		party.member.Unpark()
	})
}
