package lobby

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// Couch is the players at a member's machine, beyond the first.
type Couch = []lockstep.LocalPlayer

// CouchChange replaces the couch of a guest's [Hello], for the runs to come.
type CouchChange struct {
	Couch Couch `cbor:"1,keyasint,omitempty"`
}

func checkCouch(couch Couch) error {
	long := func(p lockstep.LocalPlayer) bool { return max(len(p.Name), len(p.Pick)) > maxText }
	if len(couch) >= rules.MaxLocalPlayers || slices.ContainsFunc(couch, long) {
		return errLimits
	}
	return nil
}

// SetCouch replaces the host's own.
func (h *Host) SetCouch(couch Couch) { h.player.Couch, h.changed = couch, true }

// SetCouch replaces the guest's.
func (g *Guest) SetCouch(couch Couch) {
	g.player.Couch = couch
	if g.Connected() {
		g.emit(Send{g.host, CouchChange{couch}})
	}
}

// couchOf returns a member's, each with a name. A match has places only for those whom its search counted.
func (h *Host) couchOf(m signal.Member) (couch Couch) {
	if m.ID == h.player.Self {
		couch = h.player.Couch
	} else if g := h.guest(m.ID); g != nil {
		couch = g.hello.Couch
	}
	switch {
	case m.Spectator:
		return nil
	case h.player.Roster.Match != nil:
		couch = couch[:min(len(couch), int(m.Couch))]
	}
	couch = slices.Clone(couch)
	for i := range couch {
		couch[i].Name = signal.CleanName(cmp.Or(signal.CleanName(couch[i].Name), fmt.Sprintf("%s (%d)", m.Name, i+2)))
	}
	return couch
}

// couches lists no more players than any run has slots, so that a status fits its message.
func (h *Host) couches() (couches map[MemberID]Couch) {
	room := rules.MaxSlots
	for _, m := range h.player.Roster.Members {
		if couch := h.couchOf(m); len(couch) > 0 && len(couch) <= room {
			if couches == nil {
				couches = map[MemberID]Couch{}
			}
			couches[m.ID], room = couch, room-len(couch)
		}
	}
	return couches
}

// withoutStrays frees the seats of those who have one while a player before them on their couch has none.
func withoutStrays(seats []lockstep.Seat) {
	for index := range rules.LocalIndex(rules.MaxLocalPlayers - 1) {
		for i, seat := range seats {
			before := func(s lockstep.Seat) bool { return s.Peer == seat.Peer && s.LocalIndex == index }
			if seat.LocalIndex == index+1 && !slices.ContainsFunc(seats, before) {
				seats[i] = lockstep.Seat{}
			}
		}
	}
}
