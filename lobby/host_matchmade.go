package lobby

import (
	"time"

	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/signal"
)

// GatherLimit is how long the host of a match waits for those who have come to link.
const GatherLimit = 20 * time.Second

var errTooFew = &signal.Error{Cause: signal.LeftOut, Detail: signal.TooFewPlayers}

// matchmade is what a host keeps in a room that matchmaking opened.
type matchmade struct {
	// former is the host before this one.
	former MemberID
	// gathering says that players may still come. Expecting is that, or not yet knowing.
	gathering, expecting bool
}

// tickMatchmade does in such a room what a person does in another.
func (h *Host) tickMatchmade() {
	p := h.player
	playlist := &p.Roster.Match.Playlist
	if h.state == Starting && !playable(playlist, p.Roster.Members) { // a load and a countdown give time to leave
		h.callOff()
	}
	if h.state != Open {
		return
	}
	p.Setup.Seed = 0
	if p.lastRun == 0 {
		p.Setup.Seed = p.Roster.Match.Seed
	}
	present, awaited := h.gather()
	bots := 0
	if playlist.Bots {
		bots = int(playlist.Players) - playersOf(present) - awaited
	}
	gathering := awaited > 0
	h.changed = h.changed || gathering != h.matchmade.expecting || bots != p.Setup.Bots
	h.matchmade.gathering, h.matchmade.expecting = gathering, gathering
	p.Setup.Bots = bots
	switch {
	case gathering:
	case !playable(playlist, present):
		h.callOff()
	case !playlist.ManualStart:
		h.Start(h.now)
	}
}

// callOff sends everybody back to their parties.
func (h *Host) callOff() {
	for _, m := range h.player.Roster.Members {
		// One who is owed the last run's ending needs its seat to fetch that.
		if m.ID != h.player.Self && !h.player.isOwed(m.ID) {
			h.Remove(m.ID, *errTooFew)
		}
	}
	h.become(Closed)
	h.emit(Failed{errTooFew})
}

// gather returns the members who can play, and counts those who still may come.
func (h *Host) gather() (present []signal.Member, awaited int) {
	waited := h.now - h.since
	for _, m := range h.player.Roster.Members {
		switch g := h.admitted(m.ID); {
		case h.IsRemoved(m.ID):
		case g != nil && !h.compatible(g):
			h.Remove(m.ID, signal.Error{Cause: signal.Removed, Text: h.player.Game.objection(g.hello)})
		case g != nil || m.ID == h.player.Self:
			present = append(present, m)
		case m.ID == h.matchmade.former && waited >= lockstep.SurvivorLimit:
		case (m.Expected || !m.Away) && waited < GatherLimit:
			awaited += m.Players()
		}
	}
	return present, awaited
}

func playersOf(members []signal.Member) (players int) {
	for _, m := range members {
		players += m.Players()
	}
	return players
}

func playable(playlist *signal.Playlist, present []signal.Member) bool {
	manned := 0
	for _, m := range present {
		manned |= 1 << m.Team
	}
	return playersOf(present) >= int(playlist.MinPlayers) && (playlist.Bots || manned == 1<<playlist.Teams-1)
}

// removeReplaced puts out those whose slots go to bots, before the server counts
// the slots that are left to people. One that is owed an ending keeps its seat for that.
func (h *Host) removeReplaced() {
	p := h.player
	if p.Roster.Match == nil || !p.Roster.Match.Playlist.Bots {
		return
	}
	for _, m := range p.Roster.Members {
		if m.ID != p.Self && h.admitted(m.ID) == nil && !p.isOwed(m.ID) {
			h.Remove(m.ID, signal.Error{Cause: signal.LeftOut})
		}
	}
}
