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
	// heldAt is the last time at which the host could not begin.
	heldAt time.Duration
	// due is when the next step should be confirmed.
	due         time.Duration
	confirmedAt time.Duration

	verdict verdict
}

// widestSpacing bounds how far apart a long round trip spreads the steps, so
// that the drop rule still sees a guest that is too slow to play with.
const widestSpacing = stallOpens / 2

func newHost(s *Session) *host {
	h := &host{Session: s, linked: s.peers, merger: newMerger(s.config.Spec, s.timing)}
	h.merger.inputs[s.config.Self] = &s.local.input
	for slot := range h.linked.All() {
		g := &remote{uplink: newTransit(uplinkRule, s.timing.step, s.timing.head), received: s.timing.delay}
		g.feed.fillBefore(s.timing.delay)
		h.guests[slot], h.merger.inputs[slot], h.merger.feeds[slot] = g, &g.feed.input, &g.feed
	}
	return h
}

func (h *host) link(slot rules.Slot) *link { return &h.guests[slot].link }

func (h *host) delays(slot rules.Slot) (lead, buffer time.Duration) {
	g := h.guests[slot]
	return g.link.leastRoundTrip()/2 + g.uplink.allowance(), 0
}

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
	if g.link.receive(&h.clock, stamps) {
		g.slow = stamps.slow != 0
	}
	if h.timing.adaptive {
		g.uplink.note(h.clock.now, h.clock.stamp()-stamps.sent)
	}
	g.has = max(g.has, has)
	return h.readInput(g, stamps.sent, r) == nil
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
	if !h.begun {
		h.tryToBegin()
	}
	if h.begun && h.status == Running {
		h.applyDropRule()
		h.runSteps()
	}
	if h.status == Comparing {
		h.conclude()
	}
	if h.status != Over {
		h.sendSteps(h.log.next != before)
	}
}

// measureLimit is how long an adaptive run waits to know its round trips.
const measureLimit = time.Second

// tryToBegin sets when step 0 is due. Under adaptive delay that leaves every
// guest the time to hear of it and to send its first sample.
func (h *host) tryToBegin() {
	now := h.clock.now
	if !h.mayBegin {
		h.heldAt = now
		return
	}
	var notice time.Duration
	for slot := range h.linked.All() {
		if l := &h.guests[slot].link; h.timing.adaptive {
			if l.samples == 0 && now-h.heldAt < measureLimit {
				return
			}
			notice = max(notice, min(measureLimit, l.roundTrip+heartbeat+h.timing.head))
		}
	}
	h.begun, h.due, h.confirmedAt = true, now+notice, now
}

// awaited returns the guests that the next step must wait for.
func (h *host) awaited() Slots {
	var awaited Slots
	for slot := range h.linked.All() {
		if !h.timing.carryOn && h.guests[slot].received <= h.log.next {
			awaited = awaited.with(slot)
		}
	}
	return awaited
}

// waited is how long the next step has been ready but for its input.
func (h *host) waited() time.Duration { return h.clock.now - max(h.due, h.confirmedAt) }

func (h *host) waitingFor() Slots {
	if !h.begun || h.waited() < waitNotice {
		return 0
	}
	return h.awaited()
}

func (h *host) slow() Slots {
	slow := h.ownSlowness()
	for slot := range h.linked.All() {
		if h.guests[slot].slow {
			slow = slow.with(slot)
		}
	}
	return slow
}

func (h *host) applyDropRule() {
	for slot := range h.linked.All() {
		if g := h.guests[slot]; g.stall.update(h.clock.now, h.overdue(g)) {
			h.remove(slot, rules.Stalled)
		}
	}
}

// ready counts the steps that are due and need wait for nobody.
func (h *host) ready() int {
	if h.due > h.clock.now {
		return 0
	}
	ready := int((h.clock.now-h.due)/h.timing.step) + 1
	for slot := range h.linked.All() {
		if !h.timing.carryOn {
			ready = min(ready, int(h.guests[slot].received-h.log.next))
		}
	}
	return ready
}

func (h *host) runSteps() {
	now := h.clock.now
	for n := 0; h.ready() > 0 && h.mayStep(n); n++ {
		step := h.log.next
		h.sampleUpTo(step+h.timing.delay+1, h.clock.wallOf(max(h.due, now-h.timing.step/4)))
		record := h.log.push()
		*record = h.merger.merge((*record)[:0], step)

		h.confirmedAt = now
		h.due = max(h.due+h.timing.step, now-h.backlog())
		if spacing := h.spacing(); spacing > h.timing.step {
			h.due = max(h.due, now+spacing)
		}
		h.simulate(min(h.ready(), h.timing.stepsPerTick-n-1))
	}
	h.strain.update(now, h.ready() > 0)
	if h.ended {
		h.verdict.deadline = now + silenceLimit
		h.handOverSteps()
	}
}

// backlog is the most lost time that the host tries to make up. One that cannot
// keep pace never will, and its guests' input would only wait the longer.
func (h *host) backlog() time.Duration {
	if h.strain.slow && h.timing.adaptive {
		return 0
	}
	return catchUp
}

// spacing is the time between steps that the longest round trip allows. Where
// that is slower than the game, keeping to it makes an even slow motion of
// what would be bursts and freezes.
func (h *host) spacing() time.Duration {
	if h.timing.adaptive {
		return 0
	}
	var longest time.Duration
	for slot := range h.linked.All() {
		longest = max(longest, h.guests[slot].link.leastRoundTrip())
	}
	return min(widestSpacing, longest*9/10/time.Duration(max(1, h.timing.delay)))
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
	stamps := g.link.send(&h.clock)
	stamps.slow = h.Slow()
	if g.uplink.update(h.clock.now); h.begun && g.uplink.known {
		origin := h.clock.wallOf(h.due) - time.Duration(h.log.next)*h.timing.step
		stamps.table, stamps.scheduled = timetable{stampOf(origin), stampOf(g.uplink.estimate)}, true
	}
	data := appendAcks(appendStamps(h.out.open(kindSteps), stamps), g.acks())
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
