package coop

import (
	"fmt"
	"time"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// Search looks for a match for the party, which is the members of this player's
// room. With no seat it first hosts one. It is kept while the room opens, and
// otherwise ignored unless the player hosts a party's lobby that is not searching.
//
// Every member gets [Searching], and then either [Matched] or [SearchEnded], unless
// its seat fails. The phase stays [PhaseLobby] meanwhile. The error is for options
// that no match of this game could meet, and then no search begins.
//
// If a member joins or leaves during the search, the ticket changes size and keeps its age. If one
// loses the server and the game keeps its seat, the search waits 3 s and then goes on without it.
// The search also waits, with its time running, for a member who is still in a match. It goes on
// through a restart of the server.
func (c *Client[G]) Search(options SearchOptions) error {
	ticket, err := options.ticket(c.spec)
	if err != nil {
		return fmt.Errorf("coop: search: %w", err)
	}
	if c.mail.idle() {
		c.Host(HostOptions{})
	}
	c.order(func(s *seat) {
		s.shareTies()
		s.search.Begin(ticket)
	})
	return nil
}

// CancelSearch ends the party's search with [SearchCancelled], unless the server
// has just found it a match. It is ignored unless the player hosts.
func (c *Client[G]) CancelSearch() { c.order(func(s *seat) { s.search.Cancel() }) }

// ReturnToParty leaves the match, at any stage, for the party's lobby. Each
// member does so for itself, and gets [Returned]. It is ignored outside a match
// that a search found. [Client.Leave] leaves both the match and the party.
func (c *Client[G]) ReturnToParty() { c.order((*seat).returnToParty) }

// Searching is the progress of the party's search: as it begins, each whole
// second, and when Found changes.
type Searching struct {
	// Playlist is the playlist's name. Show it as plain text.
	Playlist string
	Waited   time.Duration
	// Found counts the players who could play together so far, the party among
	// them, and Players those of a full match.
	Found, Players int
	// Reconnecting says that the server is lost, and the search waits for it.
	Reconnecting bool
}

// Matched ends a search with a match. The events that follow are those of a new
// seat in the match's room, from [PhaseOpening] on, where any member may be the
// host. The seat in the party is kept, and is silent until [Returned].
//
// The server opens the match's room with a random seed, and nobody else can join it. Its host is
// that of the party that waited longest. A player brings its name, pick, loadout, couch, identity
// and Admit, which is asked with Matched set. The content is not loaded again, and SetBots and
// SetSettings are ignored. The run starts once all have linked to the host or their time is over:
// 10 s to reach the room, and 20 s to link. A rematch starts in the same way, with a new seed.
//
//   - The match starts without a player who does not show up or has other content. A bot takes the
//     slot if the playlist has bots, or else a later searcher under late join.
//   - If the host does not show up or leaves before the start, another player hosts, in a classic
//     game too. If it shows up and freezes, that takes migration. Otherwise the others are back in
//     their parties after 25 s.
//   - If fewer than MinPlayers show up or stay until the run begins, they fail with [ReasonLeftOut]
//     and [signal.TooFewPlayers], and are back in their parties.
//
// The party's seat uses a second WebSocket and no links. The party keeps its code, host, password
// and settings, and its [Lobby] shows who is still Playing.
//
//   - If the party's host leaves, another member takes over the party and any search, in a classic
//     game too. There, a host that crashes in a match is waited for 30 s.
//   - If the party's host starts a run while a member is still in a match, the run starts without
//     it. Without late join that member loses its seat in the party, and fails with ReasonLeftOut
//     on its return.
//   - Matches and parties outlive a restart of the server. A party waits for the server for as long
//     as its match lasts, and 30 s more.
//   - [Seated] gives only the party's token. It leads a restarted program back to the party, and
//     from there to its slot in the match.
type Matched struct {
	// Playlist is the playlist's name. Show it as plain text.
	Playlist string
	Team     rules.Team
	// Running says that the player takes an open slot in a run under way.
	Running bool
}

// SearchEnded ends a search without a match. The party is still in its lobby.
type SearchEnded struct {
	Reason SearchReason
	// Cause says why a search was dropped, if the server or its connection did it.
	Cause signal.Cause
	// Message says what happened, in English.
	Message string
}

// SearchReason is why a search came to nothing.
type SearchReason string

const (
	// SearchCancelled is a host that cancelled, or started a run of the party's own.
	SearchCancelled SearchReason = "cancelled"
	// SearchTimeout is a search that lasted the playlist's Timeout.
	SearchTimeout SearchReason = "timeout"
	// SearchUnfillable is a party larger than a team, or a match larger than the
	// server's rooms.
	SearchUnfillable SearchReason = "unfillable"
	// SearchDropped is a search that the server refused, one with no server, or
	// one that went on without this player.
	SearchDropped SearchReason = "dropped"
)

// Returned says that the player is back in its party, whose [Lobby] follows, or
// [Failed] if the party was lost meanwhile. It comes after [Client.ReturnToParty],
// and by itself after the Failed of a match's seat.
type Returned struct{}

func (Searching) event()   {}
func (Matched) event()     {}
func (SearchEnded) event() {}
func (Returned) event()    {}
