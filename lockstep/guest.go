package lockstep

import (
	"time"

	"github.com/coopkit/coopkit/rules"
)

// guest sends its input to the host, and simulates each step as it arrives or,
// under adaptive delay, when its schedule says.
type guest struct {
	*Session
	uplink   link
	acked    acks
	schedule schedule
	// slowOthers is the host's word on who does not keep pace.
	slowOthers Slots
	// hostGone is set when nothing more will come. What has come is still
	// played, since it may hold the run's end.
	hostGone bool

	// theirs holds the host's hashes for steps that are not yet simulated.
	theirs ring[uint32, Checkpoint]
	// asked is the step that the host wants this peer's hash at.
	asked   rules.Step
	isAsked bool
	// mismatch is this peer's own finding, in case the report never comes.
	mismatch       *claims
	reportDeadline time.Duration
}

// stepWindow is the most confirmed steps that a guest queues.
const stepWindow = 1024

func newGuest(s *Session) *guest {
	t := s.timing
	return &guest{Session: s, schedule: schedule{step: t.step, downlink: newTransit(downlinkRule, t.step, t.head)}}
}

func (g *guest) slow() Slots { return g.slowOthers.without(g.config.Self) | g.ownSlowness() }

func (g *guest) delays(rules.Slot) (lead, buffer time.Duration) {
	buffer = g.schedule.downlink.allowance()
	return max(0, g.schedule.delay()-buffer-g.uplink.leastRoundTrip()/2), buffer
}

func (g *guest) link(rules.Slot) *link { return &g.uplink }

func (g *guest) receive(_ rules.Slot, head header, r *reader) {
	switch head.kind {
	case kindSteps:
		g.receiveSteps(r)
	case kindHash:
		if c := r.checkpoint(); !r.bad && g.theirs.len() < g.hashes.keep {
			*g.theirs.push() = c
		}
	case kindAsk:
		if c := r.checkpoint(); !r.bad {
			g.asked, g.isAsked = c.Step, true
		}
	case kindReport:
		if c := r.claims(); !r.bad {
			g.stop(c.report(g.config.Host))
		}
	case kindRemoved:
		if cause := rules.Cause(r.byte()); !r.bad {
			g.stop(&RemovedError{cause})
		}
	case kindDone, kindGoodbye:
		g.hostGone = true
	}
}

func (g *guest) receiveSteps(r *reader) {
	stamps, acked := r.stamps(), r.acks()
	if r.bad {
		return
	}
	scheduled := stamps.scheduled && g.timing.adaptive
	if g.uplink.receive(&g.clock, stamps) {
		if g.slowOthers = stamps.slow; scheduled {
			g.schedule.table, g.schedule.known = stamps.table, true
		}
	}
	sent := g.local.acks()
	g.acked.sample = max(g.acked.sample, min(acked.sample, sent.sample))
	g.acked.press = max(g.acked.press, min(acked.press, sent.press))
	g.acked.command = max(g.acked.command, min(acked.command, sent.command))
	had := g.log.next
	if readSteps(r, &g.log, g.simulated+stepWindow); scheduled {
		g.schedule.arrived(&g.clock, stamps.table, had, g.log.next)
	}
}

func (g *guest) disconnect(slot rules.Slot) {
	g.hostGone = g.hostGone || slot == g.config.Host
}

func (g *guest) tick() {
	before := g.local.samples.next
	if g.schedule.known && g.status == Running {
		g.schedule.update(&g.clock, g.log.next)
		g.sampleOnSchedule()
	}
	g.compare()
	for n := 0; g.ready() > 0 && g.mayStep(n); n++ {
		g.step()
	}
	g.strain.update(g.clock.now, g.ready() > 0)
	if g.status == Over {
		return
	}

	now := g.clock.now
	gone := g.hostGone || now-g.uplink.heardAt >= silenceLimit
	switch {
	case g.mismatch != nil && (gone || now >= g.reportDeadline):
		g.leave()
		g.stop(g.mismatch.report(g.config.Host))
	case gone && (g.ended || g.simulated == g.log.next):
		g.leave()
		g.stop(ErrHostLost)
	case g.uplink.due(now, g.timing, g.local.samples.next != before, g.acked.sample < g.local.samples.next):
		stamps := g.uplink.send(&g.clock)
		stamps.slow = g.ownSlowness()
		data := appendNumber(appendStamps(g.out.open(kindInput), stamps), g.log.next)
		g.out.send(g.config.Host, false, g.appendInput(data))
	}
}

// sampleOnSchedule goes on through a stall, but not for long: what is sampled
// for a host that sleeps is stale when it wakes.
func (g *guest) sampleOnSchedule() {
	s, t := &g.schedule, g.timing
	usual := max(s.delay(), g.uplink.roundTrip)
	most := g.log.next + min(t.reach, rules.Step(usual/t.step)+t.outageSteps)
	if end := min(most, s.stepsDue(s.sampleOrigin, g.clock.wall)); end > 0 {
		g.sampleUpTo(end, s.sampleOrigin+time.Duration(end-1)*t.step)
	}
}

// ready counts the confirmed steps whose time has come.
func (g *guest) ready() int {
	end := g.log.next
	if s := &g.schedule; s.known && s.downlink.known && !g.hostGone {
		end = min(end, max(g.simulated, s.stepsDue(s.playOrigin, g.clock.wall)))
	}
	return int(end - g.simulated)
}

func (g *guest) step() {
	if !g.simulate(g.ready() - 1) {
		return
	}
	g.log.dropBefore(g.simulated)

	// Input is kept until the log shows that it has landed.
	local := &g.local
	presses, commands := g.decoder.landed(g.config.Self)
	local.commands.dropBefore(local.commands.first + commands)
	local.presses.dropBefore(local.presses.first + presses)
	if !g.timing.adaptive {
		g.sampleUpTo(g.simulated+g.timing.delay, g.clock.wall)
	}
	g.compare()
}

// compare checks the host's hashes, and answers its question, as far as the
// steps simulated allow.
func (g *guest) compare() {
	for g.theirs.len() > 0 && g.reached(g.theirs.at(g.theirs.first).Step) {
		theirs := *g.theirs.at(g.theirs.first)
		g.theirs.first++
		if own, known := g.hashes.at(theirs.Step); known && own != theirs.Hash && g.mismatch == nil {
			g.mismatch = &claims{step: theirs.Step}
			g.mismatch.add(g.config.Host, theirs.Hash)
			g.mismatch.add(g.config.Self, own)
			g.status, g.reportDeadline = Comparing, g.clock.now+reportLimit
			g.claim(theirs.Step)
		}
	}
	if g.isAsked && g.reached(g.asked) {
		g.isAsked = false
		g.claim(g.asked)
	}
}

// reached reports whether this peer's hash at a step is settled.
func (g *guest) reached(step rules.Step) bool { return step <= g.simulated || g.ended }

func (g *guest) claim(step rules.Step) {
	if own, known := g.hashes.at(step); known {
		g.out.hash(g.config.Host, kindHash, Checkpoint{step, own})
	}
}

func (g *guest) waitingFor() Slots {
	starting := g.schedule.known && g.simulated == 0 && g.clock.wall < g.schedule.sampleOrigin+g.uplink.roundTrip+waitNotice
	if starting || g.clock.now-g.steppedAt < g.timing.step+waitNotice {
		return 0
	}
	return g.peers
}

func (g *guest) leave() { g.out.notice(g.config.Host, kindGoodbye) }
