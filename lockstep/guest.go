package lockstep

import (
	"time"

	"github.com/coopkit/coopkit/rules"
)

// guest sends its input to the host, and simulates each step as it arrives or,
// under adaptive delay, when its schedule says.
type guest struct {
	*core
	uplink   link
	acked    acks
	schedule schedule
	// These are the host's last word. StandsIn says that it needs no samples while the input stands.
	batching        batching
	quiet, standsIn bool
	// paced says that the timetable has a new pace.
	paced bool
	// spokeAt is the last time at which the input did not stand.
	spokeAt time.Duration
	// confirmed is memory for the local sample that the last step held.
	confirmed sample
	// slowOthers is the host's word on who does not keep pace.
	slowOthers Slots
	// following says that there is a host to hear from. What has come without
	// one is still played, since it may hold the run's end.
	following bool
	// finished says that the host has finished the run.
	finished bool
	hashes   comparison
	payloads payloadInbox
	// uploaded is the first command that has not gone as bulk, and still may.
	uploaded actionID
}

// stepWindow is the most confirmed steps that a guest queues.
const stepWindow = 1024

func newGuest(s *core, following bool) *guest {
	t := s.timing
	g := &guest{core: s, following: following, uplink: link{heardAt: s.clock.now}}
	g.schedule = schedule{step: t.step, stepRate: s.config.Spec.StepRate, downlink: newTransit(downlinkRule, t.step, t.head)}
	return g
}

func (g *guest) slow() Slots {
	if g.slowOthers == 0 {
		return g.ownSlowness()
	}
	return g.slowOthers.without(g.slot()) | g.ownSlowness()
}

func (g *guest) delays(Peer) (lead, buffer time.Duration) {
	buffer = g.schedule.downlink.allowance()
	return max(0, g.schedule.delay()-buffer-g.uplink.leastRoundTrip()/2), buffer
}

// packetGap is the time from one of the host's packets to the next.
func (g *guest) packetGap() time.Duration {
	if g.quiet {
		return quietBeat
	}
	return min(heartbeat, time.Duration(g.batching.down())*g.timing.step)
}

func (g *guest) link(peer Peer) *link {
	if peer != g.config.Host {
		return nil
	}
	return &g.uplink
}

func (g *guest) announce(c Checkpoint) {
	if g.following {
		g.out.hash(g.config.Host, kindHash, c)
	}
}

func (g *guest) receive(_ Peer, head header, r *reader) {
	if !g.following {
		return
	}
	switch head.kind {
	case kindSteps:
		g.receiveSteps(r)
	case kindPayload:
		g.receivePayload(r)
	case kindHash, kindAsk, kindResumeChecks:
		if c := r.checkpoint(); !r.bad {
			g.hearHash(head.kind, c)
		}
	case kindReport:
		if c := r.claims(); !r.bad {
			g.hashes.voting = false
			g.checks.pronounce(c.report(g.slotOf(g.config.Host)))
		}
	case kindRemoved:
		if cause := rules.Cause(r.byte()); !r.bad {
			g.stop(&RemovedError{cause})
		}
	case kindDone:
		// Under rejoin one that lacks the last steps can still fetch them.
		g.following, g.finished = false, !g.timing.rejoin
	case kindGoodbye:
		g.following = false
	}
}

func (g *guest) receiveSteps(r *reader) {
	stamps, acked := r.stamps(), r.acks()
	if r.bad {
		return
	}
	scheduled := stamps.scheduled && g.timing.adaptive
	waited := g.quiet || stamps.stands
	if g.uplink.receive(&g.clock, stamps) {
		g.slowOthers, g.quiet = stamps.slow, stamps.quiet && g.timing.mayGoQuiet
		g.standsIn = stamps.stands
		g.followBatch(stamps.batching)
		if scheduled {
			g.paced = g.paced || stamps.table.pace != g.schedule.table.pace
			g.schedule.follow(stamps.table)
		}
	}
	sent := g.local.acks()
	g.acked.sample = max(g.acked.sample, g.ackable(acked.sample))
	g.acked.press = max(g.acked.press, min(acked.press, sent.press))
	g.acked.command = max(g.acked.command, min(acked.command, sent.command))
	had := g.log.next
	g.readSteps(r)
	switch {
	case scheduled && waited: // steps that were held back are not late, and say nothing of the link
		g.schedule.downlink.add(g.clock.now, g.clock.stamp()-stamps.sent)
		g.meter.steppedWall = g.clock.wall
	case scheduled:
		g.schedule.arrived(&g.clock, stamps.table, had, g.log.next)
	}
}

func (g *guest) followBatch(b batching) {
	b.extra = min(b.extra, g.timing.mostExtra)
	downlink := &g.schedule.downlink
	if b.eased(g.batching) {
		downlink.restart(g.clock.now, b.down())
	}
	g.batching, downlink.batch = b, b.down()
}

func (g *guest) disconnect(peer Peer) { g.following = g.following && peer != g.config.Host }

func (g *guest) tick() {
	before := g.local.samples.next
	if g.schedule.known && g.phase == Running && g.following {
		g.schedule.update(&g.clock, g.log.next)
		if g.paced {
			g.paced = false
			g.retake()
			before = g.local.samples.next
		}
		g.sampleOnSchedule()
	}
	g.compare()
	for n := 0; g.ready() > 0 && g.mayStep(n); n++ {
		g.step()
	}
	g.load.update(g.clock.now, g.ready() > 0)
	if g.phase == Over {
		return
	}
	g.uploadCommands()

	now := g.clock.now
	gone := !g.following || now-g.uplink.heardAt >= SilenceLimit
	// Under rejoin it is for the driver to find the host again, or to give up.
	hopeless := gone && (g.ended || g.finished || !g.timing.rejoin)
	reportLost := !g.timing.healing && (gone || now >= g.hashes.reportDeadline)
	switch {
	case g.hashes.mismatch != nil && (hopeless || reportLost):
		g.leave(true)
		g.stop(g.hashes.mismatch.report(g.slotOf(g.config.Host)))
	case hopeless && g.ended && g.timing.rejoin:
		g.stop(nil) // with no goodbye, since it keeps its slot
	case hopeless && (g.ended || g.simulated == g.log.next):
		g.leave(true)
		g.stop(ErrHostLost)
	case g.following:
		g.sendInput(before)
	}
}

// sendInput follows the sampling for the steps from before on.
func (g *guest) sendInput(before rules.Step) {
	now, sampled, batch := g.clock.now, g.local.samples.next, g.batching.up()
	stands := g.stands()
	if !stands {
		g.spokeAt = now
	}
	var due bool
	if g.standsIn && now-g.spokeAt > g.uplink.roundTrip+heartbeat { // an earlier ack may be stale
		due = g.uplink.dueWhileQuiet(now)
	} else {
		due = g.uplink.due(now, &g.timing, batch, fillsBatch(before, sampled, batch), g.acked.sample < sampled)
	}
	if due {
		stamps := g.uplink.send(&g.clock)
		stamps.slow = g.ownSlowness()
		stamps.payloads = g.payloads.next
		stamps.stands = stands
		stamps.retakes = g.retakes()
		data := appendNumber(appendStamps(g.out.open(kindInput), stamps), g.log.next)
		g.out.send(g.config.Host, false, g.appendInput(data))
	}
}

// sampleOnSchedule goes on through a stall, but not for long: what is sampled
// for a host that sleeps is stale when it wakes.
func (g *guest) sampleOnSchedule() {
	s, t := &g.schedule, &g.timing
	if g.slot() == rules.NoSlot && (g.config.Watch || g.ready() > int(t.outageSteps)) {
		// Samples would tell the host that this peer is ready for a slot.
		g.local.samples.first, g.local.samples.next = g.log.next, g.log.next
		return
	}
	usual := max(s.delay(), g.uplink.roundTrip)
	if g.quiet {
		usual += 2 * quietBeat
	}
	most := g.log.next + min(t.reach, rules.Step(usual/s.step)+t.outageSteps)
	switch { // the run may wait for a slow guest, which must not sample far ahead of its own steps
	case g.slowed():
		most = min(most, g.simulated+rules.Step(g.uplink.leastRoundTrip()/t.step)+1)
	case !t.carryOn && g.ready() > 1:
		most = min(most, g.simulated+rules.Step(usual/s.step)+1)
	}
	if end := min(most, s.stepsDue(s.sampleOrigin, g.clock.wall)); end > 0 {
		g.sampleUpTo(end, s.sampleOrigin+time.Duration(end-1)*s.step)
	}
}

// slowed reports whether the run goes at the pace of a slow processor. Its timetable then
// means little, and each step of delay takes longer.
func (g *guest) slowed() bool { return !g.timing.carryOn && g.slow() != 0 }

// ready counts the confirmed steps whose time has come.
func (g *guest) ready() int {
	end, s := g.log.next, &g.schedule
	onSchedule := s.known && s.downlink.known && g.following
	if onSchedule && !g.slowed() {
		end = min(end, max(g.simulated, s.stepsDue(s.playOrigin, g.clock.wall)))
	}
	return int(end - g.simulated)
}

func (g *guest) step() {
	if !g.simulate(g.ready() - 1) {
		return
	}
	g.trimLog(g.simulated)
	if g.timing.delay > 0 || !g.timing.adaptive {
		g.sampleUpTo(g.simulated+g.timing.delay, g.clock.wall)
	}
	g.compare()
}

func (g *guest) waitingFor() Slots {
	starting := g.schedule.known && g.meter.steppedAt == 0 && g.clock.wall < g.schedule.sampleOrigin+g.uplink.roundTrip+waitNotice
	patience := g.timing.step + waitNotice
	if g.quiet {
		patience += 2 * quietBeat
	}
	if starting || g.clock.now-g.meter.steppedAt < patience {
		return 0
	}
	return Slots(0).with(g.slotOf(g.config.Host))
}

func (g *guest) leave(final bool) {
	if final {
		g.out.notice(g.config.Host, kindGoodbye)
	} else {
		g.out.notice(g.config.Host, kindGoodbye, goodbyeForNow)
	}
}
