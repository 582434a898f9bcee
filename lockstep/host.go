package lockstep

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/rules"
)

// Host is the role of the peer that collects input and confirms steps. It is valid until
// the session detaches.
type Host struct {
	*core
	remotes []*remote
	// self stands for the host among the players.
	self remote
	// seated holds who plays each slot on the next step.
	seated   [rules.MaxSlots]*remote
	merger   merger
	payloads payloadRelay
	vote     vote
	// batcher is for a queue that all links share.
	batcher batcher
	// couch is memory for a sample that is being read.
	couch [rules.MaxLocalPlayers - 1]controls

	mayBegin, begun, holding bool
	keepsSlots               bool
	// succeeds says that the run has had another host.
	succeeds bool
	// stranded are the slots that a change of host left behind, and that have yet to play again.
	stranded Slots
	// deserted are the kept slots whose peers have left for good.
	deserted Slots
	// heldAt is the last time at which the host could not begin.
	heldAt time.Duration
	// due is when the next step should be confirmed.
	due         time.Duration
	confirmedAt time.Duration
}

// Begin lets the host confirm steps, from its next tick on.
func (h *Host) Begin() { h.mayBegin = true }

// Hold stops the host from confirming steps, or lets it go on. Under rejoin the wait counts
// against no guest. Otherwise the drop rule applies as ever.
func (h *Host) Hold(held bool) { h.holding = held }

// Idle reports whether a dedicated host has nobody to simulate for.
func (h *Host) Idle() bool {
	if !h.self.watching || len(h.remotes) > 0 || h.merger.disowned != 0 {
		return false
	}
	return !slices.ContainsFunc(h.merger.leaving[:], func(d rules.Departure) bool { return d.Cause != 0 })
}

// widestSpacing bounds how far apart a long round trip spreads the steps, so
// that the drop rule still sees a guest that is too slow to play with.
const widestSpacing = stallOpens / 2

// newHost seats every player of the run, as linked or as yet to link.
func newHost(s *core, linked bool) *Host {
	h := &Host{core: s}
	h.merger, h.payloads = newMerger(h), payloadRelay{host: h, credit: stepPayloads}
	h.vote = vote{host: h, strikes: map[Peer]strikes{}}
	h.self = remote{seat: Seat{Peer: s.config.Self, Claim: s.config.Claim}, slot: rules.NoSlot, watching: s.config.Watch, in: &s.local.input}
	for i := range s.decoder.occupants {
		switch o := &s.decoder.occupants[i]; {
		case !o.hasInput():
		case o.Peer == s.config.Self && o.Claim != s.config.Claim:
			h.merger.leaving[i] = rules.Departure{Cause: rules.Quit}
		case o.LocalIndex > 0:
		case o.Peer == s.config.Self:
			h.seat(&h.self, s.decoder.roster().SlotsOf(o.Peer))
		default:
			g := h.newRemote(o.Seat)
			g.admitted, g.live = linked, linked
			h.remotes = append(h.remotes, g)
			h.seat(g, s.decoder.roster().SlotsOf(o.Peer))
		}
	}
	return h
}

func (h *Host) link(peer Peer) *link {
	if g := h.remote(peer); g != nil {
		return &g.link
	}
	return nil
}

func (h *Host) delays(peer Peer) (lead, buffer time.Duration) {
	g := h.remote(peer)
	return g.link.leastRoundTrip()/2 + g.uplink.allowance(), 0
}

func (h *Host) announce(c Checkpoint) {
	for _, g := range h.remotes {
		if g.live {
			h.out.hash(g.seat.Peer, kindHash, c)
		}
	}
}

func (h *Host) receive(from Peer, head header, r *reader) {
	g := h.remote(from)
	if !g.admitted {
		return
	}
	ok := true
	switch head.kind {
	case kindInput:
		ok = h.receiveInput(g, r)
	case kindCommand:
		ok = readActions(r, &g.feed.commands, h.config.Spec.Command.Validate) == nil
	case kindHash:
		claim := r.checkpoint()
		// A guest has only the steps that were simulated here.
		ok = !r.bad && claim.Step <= h.simulated
		if ok {
			h.vote.compare(g, claim)
		}
	case kindGoodbye:
		if r.byte() == goodbyeForNow {
			h.stepAway(from, rules.Quit)
		} else {
			h.quit(from, rules.Quit)
		}
	}
	if !ok {
		h.remove(from, rules.Unreadable)
	}
}

func (h *Host) receiveInput(g *remote, r *reader) bool {
	stamps, has := r.stamps(), r.step()
	if r.bad || has > h.log.next {
		return false
	}
	if !g.live {
		g.live = true
		h.out.hash(g.seat.Peer, kindHash, h.checks.chain.last())
		if h.vote.open {
			h.out.hash(g.seat.Peer, kindAsk, Checkpoint{h.vote.claims.step, h.self.stated})
		}
	}
	if g.link.receive(&h.clock, stamps) {
		g.slow, g.stands = stamps.slow != 0, stamps.stands && h.timing.mayGoQuiet
		h.adaptBatch(g)
	} else {
		stamps.retakes = false // a later packet has overtaken this one
	}
	if h.load.starved {
		g.stall = stall{} // the delay may be all this host's own, so only silence counts
	}
	if transit := h.clock.stamp() - stamps.sent; g.stands {
		g.uplink.add(h.clock.now, transit) // in place of its samples, which have waited
	} else if h.timing.adaptive {
		g.uplink.note(h.clock.now, transit)
	}
	g.has = max(g.has, has)
	g.payloads.acknowledge(stamps.payloads)
	return h.readInput(g, stamps, r) == nil
}

func (h *Host) tick() {
	before := h.log.next
	if !h.begun {
		h.tryToBegin()
	}
	if h.Idle() {
		h.due = h.clock.now
	} else if h.begun && h.phase == Running {
		h.standIn()
		h.applyDropRule()
		h.runSteps()
	}
	if h.phase == Comparing || h.vote.open {
		h.vote.conclude()
	}
	if h.phase != Over {
		h.sendSteps(before)
		h.payloads.send()
	}
	h.sweep()
}

// measureLimit is how long an adaptive run waits to know its round trips.
const measureLimit = time.Second

// tryToBegin sets when step 0 is due. With no least delay that leaves every guest the time to
// hear of it and to send its first sample. A run under way stands still for no such notice.
func (h *Host) tryToBegin() {
	now := h.clock.now
	if !h.mayBegin {
		h.heldAt = now
		return
	}
	var notice time.Duration
	givesNotice := h.timing.adaptive && h.timing.delay == 0 && !h.succeeds
	for _, g := range h.remotes {
		if l := &g.link; givesNotice && g.admitted && g.slot != rules.NoSlot {
			if l.samples == 0 && now-h.heldAt < measureLimit {
				return
			}
			notice = max(notice, min(measureLimit, l.roundTrip+heartbeat+h.timing.head))
		}
	}
	h.begun = true
	h.batcher.extra = min(h.timing.mostExtra, uint8(len(h.remotes)/linksPerExtra))
	h.due, h.confirmedAt = now+notice, now
}

// awaited returns the guests that the next step must wait for.
func (h *Host) awaited() Slots {
	var awaited Slots
	for _, g := range h.remotes {
		held := h.holding && !h.timing.rejoin
		late := !h.timing.carryOn && g.received <= h.log.next
		if held || late {
			awaited = awaited.with(g.slot)
		}
	}
	return awaited
}

// waited is how long the next step has been ready but for its input.
func (h *Host) waited() time.Duration { return h.clock.now - max(h.due, h.confirmedAt) }

func (h *Host) waitingFor() Slots {
	if !h.begun || h.waited() < waitNotice {
		return 0
	}
	return h.awaited()
}

func (h *Host) slow() Slots {
	slow := h.ownSlowness()
	for _, g := range h.remotes {
		if g.slow {
			slow = slow.with(g.slot)
		}
	}
	return slow
}

// ready counts the steps that are due and need wait for nobody.
func (h *Host) ready() int {
	if h.holding || h.due > h.clock.now {
		return 0
	}
	ready := int((h.clock.now-h.due)/h.timing.step) + 1
	for _, g := range h.remotes {
		if !h.timing.carryOn && g.slot != rules.NoSlot {
			ready = min(ready, int(g.received-h.log.next))
		}
	}
	if h.load.starved {
		return h.limitToInput(ready)
	}
	return ready
}

// starvedPatience is how long a starved host waits for input while it hears no guest.
const starvedPatience = time.Second

// limitToInput keeps a starved host to the steps for which it has read some guest's sample.
// To carry on would be to play without all whose input waits in its own queues.
func (h *Host) limitToInput(ready int) int {
	sampled, heard := h.log.next, false
	for _, g := range h.remotes {
		if g.live && !g.watching && h.clock.now-g.link.heardAt < starvedPatience {
			sampled, heard = max(sampled, g.received), true
		}
	}
	if !heard {
		return ready
	}
	return min(ready, int(sampled-h.log.next))
}

func (h *Host) runSteps() {
	now := h.clock.now
	for n := 0; h.ready() > 0 && h.mayStep(n); n++ {
		step := h.log.next
		h.sampleUpTo(step+h.timing.delay+1, h.clock.wallOf(max(h.due, now-h.timing.step/4)))
		h.merger.merge()
		h.opening = nil

		h.confirmedAt = now
		h.due = max(h.due+h.timing.step, now-h.backlog())
		if spacing := h.spacing(); spacing > h.timing.step {
			h.due = max(h.due, now+spacing)
		}
		h.simulate(min(h.ready(), h.timing.stepsPerTick-n-1))
	}
	h.load.update(now, h.ready() > 0)
	if h.ended {
		h.vote.awaitEnd()
		h.handOverSteps()
	}
}

// backlog is the most lost time that the host tries to make up. One that cannot keep pace, or
// waits for a guest that cannot, never will, and its guests' input would only wait the longer.
func (h *Host) backlog() time.Duration {
	waitsForSlow := !h.timing.carryOn && h.slow() != 0
	if h.timing.adaptive && (h.load.slow || waitsForSlow) {
		return 0
	}
	return catchUp
}

// spacing is the time between steps that the longest round trip allows. Where
// that is slower than the game, keeping to it makes an even slow motion of
// what would be bursts and freezes.
func (h *Host) spacing() time.Duration {
	if h.timing.adaptive {
		return 0
	}
	var longest time.Duration
	for _, g := range h.remotes {
		longest = max(longest, g.link.leastRoundTrip())
	}
	return min(widestSpacing, longest*9/10/time.Duration(max(1, h.timing.delay)))
}

func (h *Host) leave(bool) {
	if h.vote.open {
		h.vote.close()
	}
	if h.phase != Over {
		h.tellAll(kindGoodbye)
	}
}

func (h *Host) tellAll(k kind) {
	for _, g := range h.remotes {
		if g.admitted {
			h.out.notice(g.seat.Peer, k)
		}
	}
}
