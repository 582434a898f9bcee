package sigclient

import (
	"cmp"
	"time"

	"github.com/coopkit/coopkit/signal"
)

// Searcher is the seat that a search is for.
type Searcher interface {
	// MaySearch reports whether the seat hosts a party's open lobby, or is about to.
	MaySearch() bool
	// Fingerprint is a digest of what must be equal for two parties to meet.
	Fingerprint() []byte
	Searching(p Progress)
	SearchEnded(e SearchEnd)
}

// Progress is how far a search has come, as coop.Searching describes it.
type Progress struct {
	Playlist       string
	Waited         time.Duration
	Found, Players int
	Reconnecting   bool
}

// SearchEnd is why a search came to nothing. With no outcome it was dropped, for the cause if one is known.
type SearchEnd struct {
	Outcome signal.Outcome
	Cause   signal.Cause
}

// Search is a party's latest search for a match, as one of its seats knows it.
type Search struct {
	client *Client
	seat   Searcher
	serial uint32
	state  searchState
	// ended is how the last one ended, until another is asked for or a match is found.
	ended *SearchEnd

	// progress lacks Waited, which counts from since. shown is the last that the seat was told.
	progress, shown Progress
	since           time.Duration

	// ticket is the host's request until a roster shows it, and asked says that the
	// present connection has been given it, or the cancelling.
	ticket *signal.Search
	asked  bool
	// next is what the seat has asked for while cancelling.
	next *signal.Search
}

type searchState uint8

const (
	searchOver searchState = iota
	searchOpen
	// searchCancelling leaves the outcome to the server, so that the whole party hears the same.
	searchCancelling
	// searchCancelled is over for this seat, though the server may not have heard.
	searchCancelled
)

// NewSearch returns a machine that has not searched yet.
func NewSearch(c *Client, seat Searcher) *Search { return &Search{client: c, seat: seat} }

func (s *Search) isOpen() bool { return s.state == searchOpen || s.state == searchCancelling }

// Status returns the progress of a search that the seat has been told of, or else how the last ended, if it did.
func (s *Search) Status() (progress Progress, active bool, ended *SearchEnd) {
	if s.isOpen() && s.shown != (Progress{}) {
		return s.shown, true, nil
	}
	return Progress{}, false, s.ended
}

// Ever reports whether the room has searched, and so is a party.
func (s *Search) Ever() bool { return s.serial != 0 || s.client.Room.Search.Serial != 0 }

// WantsMatch reports whether a match that is found now is that of a search which still counts.
func (s *Search) WantsMatch() bool {
	return s.serial <= s.client.Room.Search.Serial && s.state != searchCancelled
}

// Matched ends the search without a word, since the seat goes to its match.
func (s *Search) Matched() { *s = Search{client: s.client, seat: s.seat, serial: s.serial} }

// Repeat has the next tick tell the seat the progress again.
func (s *Search) Repeat() { s.shown = Progress{} }

// Begin asks for a search. It is ignored while one is open.
func (s *Search) Begin(ticket signal.Search) {
	s.ended = nil
	switch {
	case !s.seat.MaySearch():
	case s.state == searchCancelling:
		s.next = &ticket
	case !s.isOpen():
		s.open(s.serial+1, ticket.Playlist.Name, ticket.Playlist.Players)
		ticket.Serial, s.ticket = s.serial, &ticket
	}
}

func (s *Search) open(serial uint32, playlist string, players uint8) {
	*s = Search{
		client: s.client, seat: s.seat, serial: serial, state: searchOpen, ended: s.ended,
		since: s.client.clock.Now, progress: Progress{Playlist: playlist, Players: int(players)},
	}
}

// Cancel asks for the end of a search that this seat has begun, or now hosts.
func (s *Search) Cancel() {
	if s.isOpen() && (s.ticket != nil || s.client.Hosting()) {
		s.state = searchCancelling
		s.next, s.asked = nil, false
	}
}

// Skip leaves a guest out of its party's search, and reports whether there is one.
func (s *Search) Skip() bool {
	if !s.isOpen() || s.client.Hosting() {
		return false
	}
	s.state = searchCancelling
	s.client.Send(signal.Skip{Serial: s.serial})
	s.end(SearchEnd{Outcome: signal.OutcomeCancelled})
	return true
}

// Tick tells the seat of any progress, and the server of what it has yet to hear.
func (s *Search) Tick() {
	c := s.client
	if !s.isOpen() || c.state == Entering {
		return
	}
	s.show()
	switch {
	case c.state == Offline:
		s.end(SearchEnd{Cause: signal.Unreachable})
	case s.state == searchCancelling && !c.Connected():
		s.end(SearchEnd{Outcome: signal.OutcomeCancelled})
	case s.ticket != nil && !c.Hosting():
		s.end(SearchEnd{Cause: signal.Lost})
	case !c.Connected():
		s.asked = false
	case !s.asked:
		s.ask()
	}
}

func (s *Search) ask() {
	c := s.client
	s.asked = true
	if s.ticket != nil {
		// An earlier search may have been cancelled with no server to hear it.
		c.Send(signal.Cancel{Serial: c.Room.Search.Serial})
		s.ticket.Fingerprint = s.seat.Fingerprint()
		c.Send(*s.ticket)
	}
	if s.state == searchCancelling {
		c.Send(signal.Cancel{Serial: s.serial})
	}
}

func (s *Search) show() {
	now := s.progress
	party := 0
	for _, m := range s.client.Room.Members {
		party += m.Players()
	}
	now.Found = cmp.Or(now.Found, min(party, now.Players))
	now.Waited = max(s.shown.Waited, s.client.clock.Since(s.since).Truncate(time.Second))
	now.Reconnecting = s.client.state == Reconnecting
	if now != s.shown {
		s.shown, s.ended = now, nil
		s.seat.Searching(now)
	}
}

// HearProgress takes the server's count.
func (s *Search) HearProgress(m signal.Progress) {
	if m.Serial == s.serial {
		s.since = s.client.clock.Now - time.Duration(m.WaitedMs)*time.Millisecond
		s.progress.Found = int(m.Found)
	}
}

// HearRoster follows the roster. A seat that has a match hears of it by [signal.Found].
func (s *Search) HearRoster(change Change) {
	listed := s.client.Room.Search
	if change.Back {
		s.asked = false
	}
	if listed.Serial > s.serial {
		s.follow(listed, change.First)
	}
	if listed.Serial < s.serial {
		return
	}
	s.ticket = nil
	switch unheard := s.state == searchCancelled && listed.Outcome == ""; {
	case s.isOpen():
		s.show()
		s.hearOutcome(listed, change.Playing)
	case unheard && s.client.Hosting():
		s.client.Send(signal.Cancel{Serial: s.serial})
	case unheard && change.Back:
		s.client.Send(signal.Skip{Serial: s.serial})
	}
}

// follow takes up a search that another member has begun. One that ended before a newcomer came is no news to it.
func (s *Search) follow(listed signal.SearchState, newcomer bool) {
	s.next = nil
	if s.isOpen() {
		s.end(SearchEnd{Cause: signal.Lost}) // its outcome came and went unheard
	}
	s.open(listed.Serial, listed.Playlist, listed.Players)
	if listed.Outcome != "" && newcomer {
		s.state = searchOver
	}
}

func (s *Search) hearOutcome(listed signal.SearchState, playing bool) {
	switch listed.Outcome {
	case "":
	case signal.OutcomeCancelled, signal.OutcomeTimeout, signal.OutcomeUnfillable:
		s.end(SearchEnd{Outcome: listed.Outcome})
	default:
		if listed.Outcome != signal.OutcomeFound || !playing {
			s.end(SearchEnd{Cause: listed.Cause})
		}
	}
}

func (s *Search) end(how SearchEnd) {
	next := s.next
	if s.state == searchCancelling {
		s.state = searchCancelled
	} else {
		s.state = searchOver
	}
	s.ticket, s.next = nil, nil
	s.ended = &how
	s.seat.SearchEnded(how)
	if next != nil {
		s.Begin(*next)
	}
}
