package lobby

import (
	"fmt"
	"maps"
	"slices"

	"github.com/coopkit/coopkit/rules"
)

// Host is the host's knowledge of its lobby.
type Host struct {
	game   Game
	roster []Member
	// hellos holds the members that are linked, the host among them.
	hellos map[MemberID]Hello
	bots   int
	teams  int
	// expecting holds up the start.
	expecting bool
	// progress is nil unless a match is being loaded.
	progress map[MemberID]Progress

	closed bool
	// promised are the players that made it possible to start.
	promised []Seat
}

// NewHost returns a lobby in which only the host is linked. The host must come
// first in every roster.
func NewHost(game Game, self MemberID, loadout []byte) *Host {
	return &Host{game: game, hellos: map[MemberID]Hello{self: {Fingerprint: game.Fingerprint, Loadout: loadout}}}
}

// SetRoster replaces the roster, which is in lobby order.
func (h *Host) SetRoster(roster []Member) { h.roster = roster }

// Link counts a member as linked. It may come before the roster that lists it.
func (h *Host) Link(id MemberID, hello Hello) { h.hellos[id] = hello }

// Unlink stops counting a member as linked.
func (h *Host) Unlink(id MemberID) {
	delete(h.hellos, id)
	delete(h.progress, id)
}

// SetBots sets how many bots take the slots that players leave free.
func (h *Host) SetBots(n int) { h.bots = max(0, min(n, h.game.MaxPlayers-1)) }

// Expect says whether a match still waits for players, and how many teams its bots
// are spread over. It reports whether that changes the status.
func (h *Host) Expect(more bool, teams int) (changed bool) {
	changed, h.expecting, h.teams = more != h.expecting, more, teams
	return changed
}

// Status returns what the host tells its guests.
func (h *Host) Status() Status {
	s := Status{MaxPlayers: h.game.MaxPlayers, Bots: h.bots, Loading: h.progress != nil}
	for _, id := range slices.Sorted(maps.Keys(h.hellos)) {
		s.Linked = append(s.Linked, Linked{id, h.hellos[id].Fingerprint == h.game.Fingerprint, h.progress[id]})
	}
	s.CanStart = !h.closed && !h.expecting && len(h.linkedSeats())+h.bots >= h.game.MinPlayers
	return s
}

// Close begins the start, and reports whether it could. The plan follows once
// the final roster is known.
func (h *Host) Close() bool {
	if !h.Status().CanStart {
		return false
	}
	h.closed, h.promised = true, h.linkedSeats()
	return true
}

// Plan seats the linked players in lobby order, then the bots, as far as the
// game has slots.
//
// A game is never set up for fewer than its MinPlayers: if players have gone
// since Close, enough of them keep a slot, to leave it at step 0.
func (h *Host) Plan(run uint32, seed uint64, settings []byte) Plan {
	seats := slices.DeleteFunc(h.linkedSeats(), func(s Seat) bool { return h.Awaits(s.Member) })
	for _, gone := range h.promised {
		seated := slices.ContainsFunc(seats, func(s Seat) bool { return s.Member == gone.Member })
		if !seated && len(seats)+h.bots < h.game.MinPlayers {
			seats = append(seats, gone)
		}
	}
	for i := range h.bots {
		pick := h.game.Picks[len(seats)%len(h.game.Picks)]
		seats = append(seats, Seat{Name: fmt.Sprintf("Bot %d", i+1), Pick: pick, Bot: true, Team: h.smallestTeam(seats)})
	}
	return Plan{
		Run: run, Seed: seed, Settings: settings, Fingerprint: h.game.Fingerprint,
		Seats: seats[:min(len(seats), h.game.MaxPlayers)],
	}
}

func (h *Host) linkedSeats() []Seat {
	var seats []Seat
	for _, m := range h.roster {
		hello, linked := h.hellos[m.ID]
		if linked && !m.Spectator {
			seats = append(seats, Seat{Member: m.ID, Claim: m.Claim, Name: m.Name, Pick: h.game.Settle(m.Pick), Loadout: hello.Loadout, Team: m.Team})
		}
	}
	return seats
}

func (h *Host) smallestTeam(seats []Seat) rules.Team {
	sizes := make([]int, max(1, h.teams))
	for _, s := range seats {
		sizes[int(s.Team)%len(sizes)]++
	}
	return rules.Team(slices.Index(sizes, slices.Min(sizes)))
}
