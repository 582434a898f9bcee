package coop

import (
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// Stats describe a run's progress and its network.
type Stats struct {
	// These are the local player's.
	lockstep.Stats
	// Predicted is the number of steps that the last view ran ahead.
	Predicted int
	// Players[i] is slot i.
	Players []lockstep.PlayerStats
	// Links holds the host's link to each guest, or a guest's to the host.
	Links []LinkStats
}

// LinkStats describe one link, as it last was if it has closed.
type LinkStats struct {
	// Slot is the other end's.
	Slot rules.Slot
	Path Path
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
	stats := Stats{Stats: r.session.Stats(), Players: make([]lockstep.PlayerStats, len(r.local.Names))}
	if r.predictor != nil {
		stats.Predicted = r.predictor.ahead
	}
	for i := range stats.Players {
		stats.Players[i] = r.session.PlayerStats(rules.Slot(i))
	}
	for _, p := range r.peers {
		if p != nil {
			stats.Links = append(stats.Links, LinkStats{p.slot, p.path, r.session.LinkStats(p.slot)})
		}
	}
	return stats
}
