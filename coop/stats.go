package coop

import (
	"slices"

	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// Stats describe a run's progress and its network.
type Stats struct {
	// These are the local player's.
	lockstep.Stats
	// Host is the slot of the run's host, and Term rises with each migration: by one,
	// or by a leap if the server has restarted since the last.
	Host rules.Slot
	Term lockstep.Term
	// Predicted is the number of steps that the last view ran ahead.
	Predicted int
	// Players[i] is slot i.
	Players []PlayerStats
	// Links holds the host's link to each guest, or a guest's to the host. Once
	// the run has ended they stay as they were on its last step.
	Links []LinkStats
}

// PlayerStats describe one slot.
type PlayerStats struct {
	// ID is its player's in the room, for [Client.Kick]. A bot has none.
	ID lobby.MemberID
	lockstep.PlayerStats
}

// LinkStats describe one link. Its counts start afresh if it is made again.
type LinkStats struct {
	// ID and Slot are the other end's. A spectator has [rules.NoSlot].
	ID   lobby.MemberID
	Slot rules.Slot
	// ToHost says that this end is the guest.
	ToHost bool
	Path   Path
	lockstep.LinkStats
}

// Stats returns the figures of the seat's run. It waits for any tick to end, so
// the game's rules must not call it.
func (c *Client[G]) Stats() Stats {
	c.lockCore()
	defer c.unlockCore()
	if c.seat == nil || c.seat.run == nil || c.seat.run.session == nil {
		return Stats{}
	}
	r := c.seat.run
	session := r.session
	stats := Stats{Stats: session.Stats(), Host: session.SlotOf(lockstep.Peer(c.seat.hostID))}
	stats.Term, _ = session.Lineage()
	if r.predictor != nil {
		stats.Predicted = r.predictor.ahead
	}
	for slot := range rules.Slot(session.Occupants()) {
		stats.Players = append(stats.Players, PlayerStats{lobby.MemberID(session.Occupant(slot).Peer), session.PlayerStats(slot)})
	}
	if stats.Links = slices.Clone(r.finalLinks); !r.over {
		stats.Links = r.links()
	}
	return stats
}

func (r *run[G]) links() (links []LinkStats) {
	for _, p := range r.owner.peers {
		if peer := lockstep.Peer(p.id); p.path != "" {
			links = append(links, LinkStats{lobby.MemberID(p.id), r.session.SlotOf(peer), p.id == r.owner.hostID, p.path, r.session.LinkStats(peer)})
		}
	}
	return links
}
