package lockstep

import (
	"time"

	"github.com/coopkit/coopkit/rules"
)

// host collects input, and decides when a step is confirmed.
type host struct {
	*Session
	// linked holds the guests that are still in the run.
	linked Slots
	guests [rules.MaxSlots]*remote
	merger merger

	mayBegin, begun bool
	// due is when the next step should be confirmed.
	due         time.Duration
	confirmedAt time.Duration

	verdict verdict
}

// remote is the host's knowledge of one guest.
type remote struct {
	link  link
	input input
	// newest is the last sample taken from the guest.
	newest sample
	// has is the first confirmed step that the guest may lack.
	has   rules.Step
	stall stall
}

// widestSpacing bounds how far apart a long round trip spreads the steps, so
// that the drop rule still sees a guest that is too slow to play with.
const widestSpacing = stallOpens / 2

func newHost(s *Session) *host {
	h := &host{Session: s, linked: s.config.peers(), merger: newMerger(s.config.Spec, s.timing)}
	h.merger.inputs[s.config.Self] = &s.local.input
	for slot := range h.linked.All() {
		h.guests[slot] = &remote{}
		h.guests[slot].input.fillBefore(s.timing.delay)
		h.merger.inputs[slot] = &h.guests[slot].input
	}
	return h
}

func (h *host) link(slot rules.Slot) *link { return &h.guests[slot].link }

func (h *host) receive(from rules.Slot, head header, r *reader) {
	if !h.linked.Has(from) {
		return
	}
	ok := true
	switch head.kind {
	case kindInput:
		ok = h.receiveInput(h.guests[from], r)
	case kindHash:
		claim := r.checkpoint()
		// A guest has only the steps that were simulated here.
		if ok = !r.bad && claim.Step <= h.simulated; ok {
			h.judge(from, claim)
		}
	case kindGoodbye:
		h.disconnect(from)
	}
	if !ok {
		h.remove(from, rules.Unreadable)
	}
}

func (h *host) receiveInput(g *remote, r *reader) bool {
	stamps, has := r.stamps(), r.step()
	if r.bad || has > h.log.next {
		return false
	}
	g.link.receive(&h.clock, stamps)
	g.has = max(g.has, has)
	// A guest samples no further than the delay past the steps that it has.
	// Holding it to that bounds its queue, and the log that is kept for it.
	return readInput(r, &g.input, &g.newest, g.has+h.timing.delay, h.config.Spec) == nil
}

func (h *host) disconnect(slot rules.Slot) {
	if h.linked.Has(slot) {
		h.linked = h.linked.without(slot)
		h.merger.depart(slot, rules.Quit)
	}
}

func (h *host) remove(slot rules.Slot, cause rules.Cause) {
	if h.linked.Has(slot) {
		h.linked = h.linked.without(slot)
		h.merger.depart(slot, cause)
		h.out.notice(slot, kindRemoved, byte(cause))
	}
}

func (h *host) tick() {
	before := h.log.next
	if h.mayBegin && !h.begun {
		h.begun, h.due, h.confirmedAt = true, h.clock.now, h.clock.now
	}
	if h.begun && h.status == Running {
		h.applyDropRule()
		h.confirmSteps()
		h.simulateSteps()
	}
	if h.status == Comparing {
		h.conclude()
	}
	if h.status != Over {
		h.sendSteps(h.log.next != before)
	}
}

// missing returns the guests whose input the next step lacks.
func (h *host) missing() Slots {
	var missing Slots
	for slot := range h.linked.All() {
		if h.guests[slot].input.samples.next <= h.log.next {
			missing = missing.with(slot)
		}
	}
	return missing
}

// waited is how long the next step has been ready but for its input.
func (h *host) waited() time.Duration { return h.clock.now - max(h.due, h.confirmedAt) }

func (h *host) waitingFor() Slots {
	if !h.begun || h.waited() < waitNotice {
		return 0
	}
	return h.missing()
}

func (h *host) applyDropRule() {
	missing := h.missing()
	for slot := range h.linked.All() {
		var overdue time.Duration
		if missing.Has(slot) {
			overdue = h.waited()
		}
		if h.guests[slot].stall.update(h.clock.now, overdue) {
			h.remove(slot, rules.Stalled)
		}
	}
}

func (h *host) confirmSteps() {
	now := h.clock.now
	for n := 0; n < h.timing.stepsPerTick && h.due <= now && h.missing() == 0; n++ {
		step := h.log.next
		h.local.sampleThrough(step + h.timing.delay)
		record := h.log.push()
		*record = h.merger.merge((*record)[:0], step)

		h.confirmedAt = now
		h.due = max(h.due+h.timing.step, now-catchUp)
		if spacing := h.spacing(); spacing > h.timing.step {
			h.due = max(h.due, now+spacing)
		}
	}
}

// spacing is the time between steps that the longest round trip allows. Where
// that is slower than the game, keeping to it makes an even slow motion of
// what would be bursts and freezes.
func (h *host) spacing() time.Duration {
	var longest time.Duration
	for slot := range h.linked.All() {
		longest = max(longest, h.guests[slot].link.leastRoundTrip())
	}
	return min(widestSpacing, longest*9/10/time.Duration(max(1, h.timing.delay)))
}

func (h *host) simulateSteps() {
	for h.status == Running && h.simulated < h.log.next {
		h.simulate()
	}
	if h.ended {
		h.log.next = h.simulated
		h.verdict.deadline = h.clock.now + silenceLimit
		h.handOverSteps()
	}
}

// handOverSteps sends the run's last steps reliably, so that guests can finish
// even if the host leaves the moment that it has.
func (h *host) handOverSteps() {
	for slot := range h.linked.All() {
		for from := h.guests[slot].has; from < h.log.next; {
			from = h.sendPacket(slot, from, true)
		}
	}
}

func (h *host) sendSteps(news bool) {
	needed := h.simulated
	for slot := range h.linked.All() {
		g := h.guests[slot]
		if g.link.due(h.clock.now, h.timing, news, g.has < h.log.next) {
			h.sendPacket(slot, g.has, false)
		}
		needed = min(needed, g.has)
	}
	h.log.dropBefore(needed)
}

func (h *host) sendPacket(to rules.Slot, from rules.Step, reliable bool) (next rules.Step) {
	g := h.guests[to]
	data := appendAcks(appendStamps(h.out.open(kindSteps), g.link.send(&h.clock)), g.input.acks())
	data, next = appendSteps(data, &h.log, from)
	h.out.send(to, reliable, data)
	return next
}

func (h *host) leave() {
	if h.verdict.disputed {
		h.sendReport()
		return
	}
	for slot := range h.linked.All() {
		h.out.notice(slot, kindGoodbye)
	}
}
