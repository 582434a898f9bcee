package lockstep

import (
	"time"

	"github.com/coopkit/coopkit/rules"
)

// handOverSteps sends the run's last steps reliably, so that guests can finish
// even if the host leaves the moment that it has.
func (h *Host) handOverSteps() {
	for _, g := range h.remotes {
		for from := g.has; g.live && from < h.log.next; {
			from = h.sendPacket(g, from, true)
		}
	}
}

// sendSteps follows the confirming of the steps from before on.
func (h *Host) sendSteps(before rules.Step) {
	needed, quiet := h.simulated, h.watchQuiet()
	for i, g := range h.remotes {
		// The guests' batches end in turn, so that their packets do not wait for each other.
		batch, turn := g.batching.down(), rules.Step(i)
		var due bool
		if quiet && g.stands && g.toldStands {
			due = g.link.dueWhileQuiet(h.clock.now)
		} else {
			due = g.link.due(h.clock.now, &h.timing, batch, fillsBatch(before+turn, h.log.next+turn, batch), g.has < h.log.next)
		}
		if g.live && due {
			h.sendPacket(g, h.spill(g), false)
		}
		if g.admitted {
			needed = min(needed, g.has)
		}
	}
	h.trimLog(needed)
}

const (
	// spillWindow is the most bytes of steps on their way reliably to one guest.
	spillWindow = 16 << 10
	// spillPatience is how long those may go unacknowledged. A guest whose own
	// queue was full has passed them over.
	spillPatience = 2 * time.Second
)

// spill sends reliably the oldest steps that a guest lacks, for as long as the
// rest would not fit a packet, and returns the first of the rest. Repeats alone
// would carry one packet's worth a round trip.
func (h *Host) spill(g *remote) (from rules.Step) {
	now := h.clock.now
	moved := g.has > g.spillAcked
	if g.spilled < g.has || !moved && now-g.spillAckedAt >= spillPatience {
		g.spilled = g.has
	}
	if moved || g.spilled == g.has {
		g.spillAcked, g.spillAckedAt = g.has, now
	}
	if !h.timing.adaptive || now-g.link.heardAt >= backOff {
		return g.spilled
	}
	for h.log.exceeds(g.spilled, h.log.next, maxRecord) {
		if h.log.exceeds(g.has, g.spilled, spillWindow) || g.spilled-g.has >= stepWindow/2 {
			break
		}
		g.spilled = h.sendPacket(g, g.spilled, true)
	}
	return g.spilled
}

func (h *Host) sendPacket(g *remote, from rules.Step, reliable bool) (next rules.Step) {
	stamps := g.link.send(&h.clock)
	stamps.slow, stamps.batching = h.slowSlots(), g.batching
	stamps.quiet, stamps.stands = h.quiescence.quiet, g.stands
	g.toldStands = g.stands
	g.uplink.update(h.clock.now)
	if h.begun && g.uplink.known {
		origin := h.clock.wallOf(h.due) - time.Duration(h.log.next)*h.timing.step
		origin = origin%stampTurn + stampTurn // a slower pace can put it below zero, where a stamp would round up
		stamps.table, stamps.scheduled = timetable{origin: stampOf(origin), lead: stampOf(g.uplink.estimate)}, true
		if h.timing.pace != rules.NormalPace {
			stamps.table.pace = h.timing.pace
		}
	}
	data := appendAcks(appendStamps(h.out.open(kindSteps), stamps), g.acks())
	data, next = appendSteps(data, &h.log, from)
	h.out.send(g.seat.Peer, reliable, data)
	return next
}
