package coop

import (
	"cmp"
	"crypto/sha256"
	"time"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/signal"
)

// search is a party's latest search, as one of its seats knows it.
type search struct {
	serial uint32
	// open says that the app has yet to hear how it ended.
	open bool
	// progress lacks Waited, which counts from since. shown is the last event.
	progress, shown Searching
	since           time.Duration

	// ticket is the host's request until a roster shows it, and asked says that the
	// present connection has been given it, or the cancelling.
	ticket *signal.Search
	asked  bool
	// cancelled says that this seat has asked for the end, and next what it has
	// asked for since.
	cancelled bool
	next      *signal.Search
}

func (s *seat) beginSearch(ticket signal.Search) {
	h, hosting := s.side.(*hostSide)
	switch {
	case s.party != nil || s.side == nil && !s.creating || s.side != nil && (!hosting || h.lobby == nil || h.starting):
	case s.search.open && s.search.cancelled:
		s.search.next = &ticket
	case !s.search.open:
		s.openSearch(s.search.serial+1, ticket.Playlist.Name, ticket.Playlist.Players)
		ticket.Serial, s.search.ticket = s.search.serial, &ticket
	}
}

func (s *seat) openSearch(serial uint32, playlist string, players uint8) {
	s.search = search{serial: serial, open: true, since: s.now, progress: Searching{Playlist: playlist, Players: int(players)}}
}

func (s *seat) cancelSearch() {
	if q := &s.search; q.open && (q.ticket != nil || s.hostID == s.self) {
		q.cancelled, q.next, q.asked = true, nil, false
	}
}

// tickSearch leaves the outcome of a cancelling to the server if there is one, so
// that the whole party hears the same.
func (s *seat) tickSearch() {
	q := &s.search
	if !q.open || s.released || s.side == nil {
		return
	}
	s.showSearch()
	switch {
	case s.offline:
		s.endSearch(SearchDropped, signal.Unreachable)
	case q.cancelled && !s.connected:
		s.endSearch(SearchCancelled, "")
	case q.ticket != nil && s.hostID != s.self:
		s.endSearch(SearchDropped, signal.Lost)
	case !s.connected:
		q.asked = false
	case !q.asked:
		if q.asked = true; q.ticket != nil {
			// An earlier search may have been cancelled with no server to hear it.
			s.tellRoom(signal.Cancel{Serial: s.listedSearch.Serial})
			digest := sha256.Sum256(lobby.Encode(lobby.Hello{Fingerprint: s.game.Fingerprint}))
			q.ticket.Fingerprint = digest[:]
			s.tellRoom(*q.ticket)
		}
		if q.cancelled {
			s.tellRoom(signal.Cancel{Serial: q.serial})
		}
	}
}

func (s *seat) showSearch() {
	q := &s.search
	now := q.progress
	now.Found = cmp.Or(now.Found, min(len(s.roster), now.Players))
	now.Waited = max(q.shown.Waited, (s.now - q.since).Truncate(time.Second))
	if now != q.shown {
		q.shown = now
		s.emit(now)
	}
}

func (s *seat) hearProgress(m signal.Progress) {
	if q := &s.search; m.Serial == q.serial {
		q.since, q.progress.Found = s.now-time.Duration(m.WaitedMs)*time.Millisecond, int(m.Found)
	}
}

// hearSearch follows the roster. A seat that has a match hears of it by [signal.Found].
func (s *seat) hearSearch(state signal.SearchState, playing, newcomer bool) {
	q := &s.search
	if s.listedSearch = state; state.Serial > q.serial {
		if q.next = nil; q.open {
			s.endSearch(SearchDropped, signal.Lost) // its outcome came and went unheard
		}
		s.openSearch(state.Serial, state.Playlist, state.Players)
		q.open = state.Outcome == "" || !newcomer
	}
	if state.Serial < q.serial {
		return
	}
	if q.ticket = nil; q.open {
		s.showSearch()
	}
	switch {
	case state.Outcome == "" && q.cancelled && !q.open && s.hostID == s.self:
		s.tellRoom(signal.Cancel{Serial: q.serial})
	case state.Outcome == "" || !q.open || state.Outcome == signal.OutcomeFound && playing:
	case state.Outcome == signal.OutcomeCancelled || state.Outcome == signal.OutcomeTimeout || state.Outcome == signal.OutcomeUnfillable:
		s.endSearch(SearchReason(state.Outcome), "")
	default:
		s.endSearch(SearchDropped, state.Cause)
	}
}

func (s *seat) endSearch(reason SearchReason, cause signal.Cause) {
	ended := SearchEnded{Reason: reason, Cause: cause}
	switch {
	case cause != "":
		ended.Message = (&signal.Error{Cause: cause}).Error()
	case reason == SearchCancelled:
		ended.Message = "the search was cancelled"
	case reason == SearchTimeout:
		ended.Message = "no match was found in time"
	case reason == SearchUnfillable:
		ended.Message = "the party is larger than a team, or the match than the server's rooms"
	default:
		ended.Message = "the party's search ended without this player"
	}
	s.emit(ended)
	next := s.search.next
	if s.search.open, s.search.ticket, s.search.next = false, nil, nil; next != nil {
		s.beginSearch(*next)
	}
}
