package coop

import (
	"time"

	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// Stats describe a run's progress and its network, for the local player. Counts are since its start.
type Stats struct {
	// Step is the number of steps simulated.
	Step rules.Step
	// Pace is that at which the next ones come.
	Pace rules.Pace
	// LateSteps counts those simulated more than two steps' time after the one
	// before.
	LateSteps int
	// InputDelay is the recent time from sampling the local input to simulating
	// the confirmed step that holds it.
	InputDelay time.Duration
	// UsedInputs counts the local samples that steps held, and TotalInputDelay
	// adds up their delays.
	UsedInputs      int
	TotalInputDelay time.Duration
	// Host is the slot of the run's host in this Term.
	Host rules.Slot
	Term Term
	// Ahead is that of the last view's [Frame]: the steps that it predicted.
	Ahead int
	// Rollbacks counts the times that a wrong guess has had predicted steps resimulated.
	Rollbacks int
	// Players[i] is slot i.
	Players []PlayerStats
	// Links holds the host's link to each guest, or a guest's to the host. Once
	// the run has ended they stay as they were on its last step.
	Links []LinkStats
}

// PlayerStats describe one slot.
type PlayerStats struct {
	// ID is its player's in the room, for [Client.Kick]. A bot has none.
	ID MemberID
	// ReplacedInputs counts the steps on which the host filled in for the
	// player, whether or not that changed anything.
	ReplacedInputs int
	// Missing says that the player is still in the run, but has been silent
	// for too long to repeat its input.
	Missing bool
	// Slow says that the player's processor does not keep pace.
	Slow bool
}

// LinkStats describe one link. Its counts start afresh if it is made again.
type LinkStats struct {
	// ID and Slot are the other end's. A spectator has [rules.NoSlot].
	ID   MemberID
	Slot rules.Slot
	// ToHost says that this end is the guest.
	ToHost bool
	Path   Path
	// RoundTrip is smoothed, and includes the wait for a tick at each end.
	RoundTrip time.Duration
	// Jitter is the mean difference in transit of one packet from the next.
	Jitter time.Duration
	// Loss is the recent share of the other end's packets that never came.
	Loss float64
	// Lead is how long before a step is due the guest samples for it. Buffer is
	// how long a guest holds a step that came without delay, and is zero on the
	// host. Both are zero without adaptive delay.
	Lead, Buffer time.Duration
	// BytesSent and BytesReceived count the run's messages, without the headers
	// of the transport.
	BytesSent, BytesReceived int64
}

// Stats returns the figures of the seat's run. It waits for any tick to end, so
// the game's rules must not call it.
//
// For a rate, take the difference of two readings.
func (c *Client[G]) Stats() Stats {
	c.lockCore()
	defer c.unlockCore()
	r := c.run()
	if r == nil {
		return Stats{}
	}
	own, roster := r.Session.Stats(), r.Session.Roster()
	stats := Stats{
		Step: r.Session.Status().Step, Pace: r.Session.Status().Pace,
		LateSteps: own.LateSteps, InputDelay: own.InputDelay, UsedInputs: own.UsedInputs, TotalInputDelay: own.TotalInputDelay,
		Host: r.SlotOf(c.seat.server.Room.Host), Term: r.Session.Position().Term, Ahead: r.Ahead(), Rollbacks: r.Rollbacks(),
		Players: make([]PlayerStats, roster.Len()),
	}
	for slot := range roster.Len() {
		o := roster.At(slot)
		if o.Peer == lockstep.NoPeer {
			o.Peer = 0
		}
		stats.Players[slot] = PlayerStats{o.Peer, o.Replaced, roster.Missing(slot), own.Slow.Has(slot)}
	}
	for l := range r.Links() {
		stats.Links = append(stats.Links, LinkStats{
			ID: l.Peer, Slot: l.Slot, ToHost: l.ToHost, Path: l.Path, RoundTrip: l.RoundTrip, Jitter: l.Jitter,
			Loss: l.Loss, Lead: l.Lead, Buffer: l.Buffer, BytesSent: l.BytesSent, BytesReceived: l.BytesReceived,
		})
	}
	return stats
}
