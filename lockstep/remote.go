package lockstep

import (
	"math"
	"time"

	"github.com/coopkit/coopkit/rules"
)

// remote is the host's knowledge of one guest.
type remote struct {
	link   link
	uplink transit
	feed   feed
	// received is the step after the guest's newest sample.
	received rules.Step
	// checked is the last sample that passed the codecs, which saves checking
	// one that has not changed.
	checked sample
	// has is the first confirmed step that the guest may lack.
	has   rules.Step
	stall stall
	slow  bool
}

func (g *remote) acks() acks {
	return acks{g.received, g.feed.presses.next, g.feed.commands.next}
}

// readInput takes from a packet what is new, and passes over the rest.
func (h *host) readInput(g *remote, sent uint16, r *reader) error {
	spec := &h.config.Spec
	var s sample
	first, count := r.list()
	for i := range count {
		age := r.sample(&s, h.timing.adaptive)
		step := rules.Step(first) + rules.Step(i)
		// A guest samples only so far past the steps that it has. Holding it
		// to that bounds its queue, and the log that is kept for it.
		if r.bad || step < g.received || step >= g.has+h.timing.reach || step > g.received && !h.timing.carryOn {
			continue
		}
		if err := replace(&g.checked.held, s.held, spec.Held); err != nil {
			return err
		}
		if err := replace(&g.checked.answer, s.answer, spec.Answer); err != nil {
			return err
		}
		if h.timing.adaptive {
			if age == math.MaxUint8 {
				g.uplink.disturb(h.clock.now)
			}
			g.uplink.add(h.clock.now, h.clock.stamp()-sent+uint16(age))
		}
		g.received = step + 1
		g.feed.take(step, &s, h.log.next)
	}
	if err := readActions(r, &g.feed.presses, validatePress); err != nil {
		return err
	}
	return readActions(r, &g.feed.commands, spec.Command.Validate)
}

// overdue is how long the oldest sample that a guest owes has been due.
func (h *host) overdue(g *remote) time.Duration {
	switch {
	case g.received > h.log.next:
		return 0
	case h.timing.carryOn:
		return time.Duration(h.log.next-g.received) * h.timing.step
	}
	return h.waited()
}
