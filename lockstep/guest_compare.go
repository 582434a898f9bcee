package lockstep

import (
	"time"

	"github.com/coopkit/coopkit/rules"
)

// comparison is a guest's own check of the host's hashes.
type comparison struct {
	// theirs holds the host's hashes for steps that are not yet simulated.
	theirs ring[uint32, Checkpoint]
	// asked is the step that the host wants this peer's hash at, if isAsked.
	asked   rules.Step
	isAsked bool
	// voting says that the host has a vote open.
	voting bool
	// mismatch is this peer's own finding, in case the report does not come by reportDeadline.
	mismatch       *claims
	reportDeadline time.Duration
	// doubted is the step after the last at which the host had this peer's hash.
	doubted rules.Step
}

func (g *guest) hearHash(k kind, c Checkpoint) {
	h := &g.hashes
	if k != kindAsk && h.theirs.len() < g.checks.chain.keep {
		*h.theirs.push() = c
	}
	if k == kindResumeChecks {
		g.checks.odd &= Slots(0).with(g.slotOf(g.config.Self))
	}
	if k != kindHash {
		h.asked, h.isAsked = c.Step, true
		h.voting = k == kindAsk
	}
}

// forgetAfter drops the host's hashes of steps that never came from it. Another host may have confirmed others.
func (h *comparison) forgetAfter(step rules.Step) {
	for h.theirs.len() > 0 && h.theirs.at(h.theirs.next-1).Step > step {
		h.theirs.next--
	}
}

// compare checks the host's hashes, and answers its request, as far as the
// steps simulated allow.
func (g *guest) compare() {
	h := &g.hashes
	for h.theirs.len() > 0 && g.reached(h.theirs.at(h.theirs.first).Step) {
		theirs := *h.theirs.at(h.theirs.first)
		h.theirs.first++
		switch own, known := g.checks.chain.at(theirs.Step); {
		case !known || h.mismatch != nil && !g.timing.healing:
		case own.Hash == theirs.Hash:
			h.mismatch, h.doubted = nil, max(h.doubted, own.Step+1)
		default:
			g.differ(own.Hash, theirs)
		}
	}
	if h.isAsked && g.reached(h.asked) {
		h.isAsked = false
		g.claim(h.asked)
	}
}

func (g *guest) differ(own rules.Hash, theirs Checkpoint) {
	h := &g.hashes
	if h.mismatch == nil {
		h.mismatch = &claims{step: theirs.Step, earliest: h.doubted}
		host := g.slotOf(g.config.Host)
		h.mismatch.addHost(host, theirs.Hash, host == rules.NoSlot)
		h.mismatch.add(g.slot(), own)
	}
	if !g.timing.healing {
		g.phase, h.reportDeadline = Comparing, g.clock.now+reportLimit
	}
	g.claim(theirs.Step)
}

// reached reports whether this peer's hash at a step is settled.
func (g *guest) reached(step rules.Step) bool { return step <= g.simulated || g.ended }

func (g *guest) claim(step rules.Step) {
	if own, known := g.checks.chain.at(step); known {
		g.out.hash(g.config.Host, kindHash, Checkpoint{step, own.Hash})
	}
}

func (g *guest) disputed() bool { return g.hashes.voting || g.hashes.mismatch != nil }

func (g *guest) unproven() rules.Step { return g.hashes.doubted }
