package coop

import (
	"slices"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// outing is a party seat's absence in a match. The seat is then parked: it keeps
// its place in the room, has no links, and tells the app nothing.
type outing struct {
	parked bool
	// matchToken is that of the latest match, which the server repeats until it
	// hears that the player is back.
	matchToken signal.Token
}

func (s *seat) hearFound(found signal.Found) {
	q := &s.search
	switch {
	case s.party != nil || s.side == nil || s.parked && found.Token == s.matchToken:
	case s.parked || found.Token == s.matchToken || s.phase != PhaseLobby || q.serial > s.listedSearch.Serial || q.cancelled && !q.open:
		s.tellRoom(signal.Return{Token: found.Token})
	default:
		s.goToMatch(found)
	}
}

// goToMatch gives the client a seat in the match. That keeps the party's content,
// since the search was for its fingerprint.
func (s *seat) goToMatch(found signal.Found) {
	if h, hosting := s.side.(*hostSide); hosting && h.starting {
		h.openLobby() // the match was there first, and the next roster has the room reopened
	}
	for _, p := range s.peers {
		p.closeLink()
	}
	s.searchStatus = SearchStatus{}
	s.search, s.outing = search{serial: s.search.serial}, outing{parked: true, matchToken: found.Token}

	m := newSeat(s.client, JoinOptions{Name: s.player.Name, Pick: s.player.Pick, Loadout: s.player.Loadout, Admit: s.player.Admit})
	m.party, m.id, m.wall, m.stopTicking = s, s.id, s.wall, s.stopTicking
	m.content, m.game, m.ready = s.content, s.game, true
	m.typed, m.token, m.record = string(found.Code), found.Token, found.Record
	s.client.seat = m
	m.emit(Matched{Playlist: found.Playlist, Team: rules.Team(found.Team), Running: found.Running})
	m.open()
}

// returnToParty gives up a match's seat, and wakes the party's.
func (s *seat) returnToParty() {
	p := s.party
	if p == nil {
		return
	}
	s.release(true)
	s.client.seat, p.parked = p, false
	s.client.mail.emit(p.id, p.phase, Returned{}, p.wall) // also from a party that has failed
	p.obey((*seat).wake)
}

// wake starts the term afresh, so that no deadline counts the time away.
func (s *seat) wake() {
	s.tellRoom(signal.Return{Token: s.matchToken})
	s.downAt, s.serverHeardAt, s.search.shown = s.now, s.now, Searching{}
	s.member(s.self).Playing = false
	s.setReady(false)
	s.changeHost(s.hostID, s.term)
	s.side.rosterChanged()
}

// absent reports whether a member is known to answer no link for now.
func (s *seat) absent(id MemberID) bool {
	m := s.member(id)
	return m != nil && (m.Playing || m.Expected)
}

// hasCompany reports whether the room has anybody else who could link.
func (s *seat) hasCompany() bool {
	return slices.ContainsFunc(s.roster, func(m lobby.Member) bool { return m.ID != s.self && !s.absent(m.ID) })
}
