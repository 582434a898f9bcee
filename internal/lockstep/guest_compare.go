package lockstep

import "github.com/coopkit/coopkit/rules"

func (g *guest) hearHash(k kind, c Checkpoint) {
	if k != kindAsk && g.theirs.len() < g.hashes.keep {
		*g.theirs.push() = c
	}
	if k == kindAdjourn {
		g.odd.slots &= Slots(0).with(g.SlotOf(g.config.Self))
	}
	if k != kindHash {
		g.asked, g.isAsked, g.summoned = c.Step, true, k == kindAsk
	}
}

// compare checks the host's hashes, and answers its question, as far as the
// steps simulated allow.
func (g *guest) compare() {
	for g.theirs.len() > 0 && g.reached(g.theirs.at(g.theirs.first).Step) {
		theirs := *g.theirs.at(g.theirs.first)
		g.theirs.first++
		switch own, known := g.hashes.at(theirs.Step); {
		case !known || g.mismatch != nil && !g.timing.healing:
		case own.Hash == theirs.Hash:
			g.mismatch, g.doubted = nil, max(g.doubted, own.Step+1)
		default:
			g.differ(own.Hash, theirs)
		}
	}
	if g.isAsked && g.reached(g.asked) {
		g.isAsked = false
		g.claim(g.asked)
	}
}

func (g *guest) differ(own rules.Hash, theirs Checkpoint) {
	if g.mismatch == nil {
		g.mismatch = &claims{step: theirs.Step, earliest: g.doubted}
		g.mismatch.add(g.SlotOf(g.config.Host), theirs.Hash)
		g.mismatch.add(g.Slot(), own)
	}
	if !g.timing.healing {
		g.status, g.reportDeadline = Comparing, g.clock.now+reportLimit
	}
	g.claim(theirs.Step)
}

// reached reports whether this peer's hash at a step is settled.
func (g *guest) reached(step rules.Step) bool { return step <= g.simulated || g.ended }

func (g *guest) claim(step rules.Step) {
	if own, known := g.hashes.at(step); known {
		g.out.hash(g.config.Host, kindHash, Checkpoint{step, own.Hash})
	}
}

func (g *guest) disputed() bool { return g.summoned || g.mismatch != nil }

func (g *guest) unproven() rules.Step { return g.doubted }
