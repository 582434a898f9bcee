package lockstep

import (
	"time"

	"github.com/coopkit/coopkit/rules"
)

// guest sends its input to the host, and simulates each step as it arrives.
type guest struct {
	*Session
	uplink link
	acked  acks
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

func (g *guest) link(rules.Slot) *link { return &g.uplink }

func (g *guest) receive(from rules.Slot, head header, r *reader) {
	if from != g.config.Host {
		return
	}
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
	g.uplink.heardAt = g.clock.now
	g.uplink.receive(&g.clock, stamps)
	sent := g.local.acks()
	g.acked.sample = max(g.acked.sample, min(acked.sample, sent.sample))
	g.acked.press = max(g.acked.press, min(acked.press, sent.press))
	g.acked.command = max(g.acked.command, min(acked.command, sent.command))
	readSteps(r, &g.log, g.simulated+stepWindow)
}

func (g *guest) disconnect(slot rules.Slot) {
	g.hostGone = g.hostGone || slot == g.config.Host
}

func (g *guest) tick() {
	before := g.simulated
	g.compare()
	for n := 0; n < g.timing.stepsPerTick && g.status == Running && g.simulated < g.log.next; n++ {
		g.step()
	}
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
	case g.uplink.due(now, g.timing, g.simulated != before, g.acked.sample < g.local.samples.next):
		data := appendNumber(appendStamps(g.out.open(kindInput), g.uplink.send(&g.clock)), g.log.next)
		g.out.send(g.config.Host, false, appendInput(data, &g.local.input, g.acked, g.config.Spec))
	}
}

func (g *guest) step() {
	if !g.simulate() {
		return
	}
	g.log.dropBefore(g.simulated)

	// Input is kept until the log shows that it has landed.
	local := &g.local
	presses, commands := g.decoder.landed(g.config.Self)
	local.samples.dropBefore(g.simulated)
	local.commands.dropBefore(local.commands.first + commands)
	local.presses.dropBefore(local.presses.first + presses)
	local.sampleThrough(g.simulated - 1 + g.timing.delay)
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
	if g.clock.now-g.steppedAt < g.timing.step+waitNotice {
		return 0
	}
	return g.config.peers()
}

func (g *guest) leave() { g.out.notice(g.config.Host, kindGoodbye) }
