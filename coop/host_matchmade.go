package coop

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/signal"
)

const (
	// gatherLimit is how long the host of a match waits for those who have come to link.
	gatherLimit = 20 * time.Second
	// matchedLinkLimit is how long they try, since a party waits for them.
	matchedLinkLimit = gatherLimit + 5*time.Second
)

var errTooFew = &signal.Error{Cause: signal.LeftOut, Detail: signal.TooFewPlayers}

// tickMatchmade does in a room that matchmaking opened what a person does in another.
func (h *hostSide) tickMatchmade() {
	if over := h.ended(); over != h.lockedAsOver { // so that nobody is sent to a run that has ended
		h.lockedAsOver, h.wantLocked = over, &over
		h.tellRoom(signal.Lock{Locked: over})
	}
	playlist := &h.matchmade.Playlist
	if h.starting && !playable(playlist, h.roster) { // a load and a countdown give time to leave
		h.callOff()
	}
	if h.lobby == nil || h.starting || h.reopening {
		return
	}
	if h.setup.Seed = 0; h.lastRun == 0 {
		h.setup.Seed = h.matchmade.Seed
	}
	present, awaited := h.gather()
	bots := 0
	if playlist.Bots {
		bots = int(playlist.Players) - len(present) - awaited
	}
	h.gathering = awaited > 0
	h.changed = h.lobby.Expect(h.gathering, int(playlist.Teams)) || h.changed || bots != h.setup.Bots
	switch h.setup.Bots = bots; {
	case h.gathering:
	case !playable(playlist, present):
		h.callOff()
	case !playlist.ManualStart:
		h.start()
	}
}

// callOff sends everybody back to their parties.
func (h *hostSide) callOff() {
	for _, m := range slices.Clone(h.roster[1:]) {
		if !h.past.awaits(m.ID) { // it needs its seat to fetch the last run's ending
			h.dismiss(m.ID, *errTooFew)
		}
	}
	h.fail(roomFailure(errTooFew))
}

// gather returns the members who can play, and counts those who still may come.
func (h *hostSide) gather() (present []lobby.Member, awaited int) {
	for _, m := range h.roster {
		_, out := h.dismissed[m.ID]
		switch {
		case out:
		case h.linkedTo(m.ID) && h.peer(m.ID).hello.Fingerprint != h.game.Fingerprint:
			h.dismiss(m.ID, removed("", h.game.Objection(h.peer(m.ID).hello)))
		case m.ID == h.self || h.linkedTo(m.ID):
			present = append(present, m)
		case m.ID == h.unseated && h.now-h.openedAt >= survivorLimit:
		case (m.Expected || !m.Away) && h.now-h.openedAt < gatherLimit:
			awaited++
		}
	}
	return present, awaited
}

func playable(playlist *signal.Playlist, present []lobby.Member) bool {
	manned := 0
	for _, m := range present {
		manned |= 1 << m.Team
	}
	return len(present) >= int(playlist.MinPlayers) && (playlist.Bots || manned == 1<<playlist.Teams-1)
}

// dismissReplaced puts out those whose slots go to bots, before the server counts
// the slots that are left to people. One that is owed an ending keeps its seat for that.
func (h *hostSide) dismissReplaced() {
	if h.matchmade == nil || !h.matchmade.Playlist.Bots {
		return
	}
	for _, m := range h.roster {
		if m.ID != h.self && !h.linkedTo(m.ID) && !h.past.awaits(m.ID) {
			h.dismiss(m.ID, leftOut(""))
		}
	}
}
