package lockstep

import (
	"math"
	"time"

	"github.com/coopkit/coopkit/rules"
)

// remote is the host's knowledge of one guest.
type remote struct {
	seat Seat
	// slot is the first of slots, which are those of its local players. It is NoSlot for a
	// spectator, and for a player who is on its way in.
	slot     rules.Slot
	slots    []rules.Slot
	watching bool
	// admitted says that it has a link, and live that it is ready for steps.
	admitted, live bool
	ballot

	// in is the feed's input, or the host's own.
	in       *input
	link     link
	uplink   transit
	feed     feed
	payloads delivery
	// batcher is for a queue of this link alone, and batching what the guest is told.
	batcher  batcher
	batching batching
	// sampled is the step after the guest's newest sample, and received that after the last
	// which has input. They differ only if the guest has said that its input stands.
	sampled, received  rules.Step
	stands, toldStands bool
	// checked is the last sample that passed the codecs, which saves checking
	// one that has not changed.
	checked sample
	// has is the first confirmed step that the guest may lack.
	has rules.Step
	// The steps before spilled have gone reliably, and spillAcked is what has was
	// when it last moved.
	spilled, spillAcked rules.Step
	spillAckedAt        time.Duration
	stall               stall
	slow                bool
}

// newRemote expects the samples of the next step, and the presses and commands
// that follow those that have landed.
func (h *Host) newRemote(seat Seat) *remote {
	next := h.log.next
	g := &remote{seat: seat, slot: rules.NoSlot, uplink: newTransit(uplinkRule, h.timing.step, h.timing.head)}
	g.in, g.payloads = &g.feed.input, h.payloads.newDelivery()
	g.has, g.received = next, next+h.timing.delay
	g.sampled, g.batching.extra = g.received, h.timing.leastExtra
	g.feed.latestAt = next
	g.in.samples.first, g.in.samples.next = next, next
	g.in.fillBefore(g.received)
	if o := h.claimed(seat.Peer, seat.Claim); o != nil {
		g.in.presses = actions{first: o.Presses, next: o.Presses}
		g.in.commands = actions{first: o.Commands, next: o.Commands}
		h.decoder.roster().lastSample(&g.feed.latest, seat.Peer)
	}
	return g
}

func (h *Host) remote(peer Peer) *remote {
	for _, g := range h.remotes {
		if g.seat.Peer == peer && (g.admitted || g.slot != rules.NoSlot) {
			return g
		}
	}
	return nil
}

func (g *remote) acks() acks {
	return acks{g.sampled, g.feed.presses.next, g.feed.commands.next}
}

func (g *remote) take(step rules.Step, s *sample, next rules.Step) {
	g.received = step + 1
	g.feed.take(step, s, next)
}

// readInput takes from a packet what is new, and passes over the rest.
func (h *Host) readInput(g *remote, stamps stamps, r *reader) error {
	spec := &h.config.Spec
	s := sample{couch: h.couch[:0]}
	first, count := r.list()
	for i := range count {
		age := r.sample(&s, h.timing.adaptive)
		step := rules.Step(first) + rules.Step(i)
		if stamps.retakes && step < g.sampled && !r.bad {
			if err := g.replace(step, &s, spec); err != nil {
				return err
			}
		}
		// A guest samples only so far past the steps that it has. Holding it
		// to that bounds its queue, and the log that is kept for it.
		inReach := step >= g.sampled && step < g.has+h.timing.reach
		skips := step > g.sampled && !h.timing.carryOn
		if r.bad || !inReach || skips {
			continue
		}
		changed := !s.same(&g.checked)
		if err := g.checked.check(&s, spec); err != nil {
			return err
		}
		g.sampled = step + 1
		if step < g.received {
			// The sample before has stood in for it. A change is not lost, but lands a little later.
			if changed {
				g.take(g.received, &s, h.log.next)
			}
			continue
		}
		if h.timing.adaptive && !stamps.stands {
			if age == math.MaxUint8 {
				g.uplink.disturb(h.clock.now)
			}
			g.uplink.add(h.clock.now, h.clock.stamp()-stamps.sent+uint16(age))
		}
		g.take(step, &s, h.log.next)
	}
	if stamps.retakes { // what it sent with the first takes must not wait for their steps
		g.in.bringForward(h.log.next+h.timing.outageSteps+h.timing.delay, h.log.next)
	}
	if err := readActions(r, &g.feed.presses, validatePress); err != nil {
		return err
	}
	return readActions(r, &g.feed.commands, spec.Command.Validate)
}

// overdue is how long the oldest sample that a guest owes has been due.
func (h *Host) overdue(g *remote) time.Duration {
	switch {
	case g.received > h.log.next:
		return 0
	case h.timing.carryOn:
		return time.Duration(h.log.next-g.received) * h.timing.step
	}
	return h.waited()
}
