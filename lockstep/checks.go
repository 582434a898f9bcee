package lockstep

import "github.com/coopkit/coopkit/rules"

// Checks is a peer's part in the desync checks. Peers compare a hash once in each interval.
// On a difference the host takes a vote, and gives all its verdict on who is odd.
//
// Without [rules.Healing] a verdict ends the session. With it the session goes on: each odd
// peer's driver owes it a [Checks.Resynced], and the host's a [Host.ResumeChecks].
type Checks struct {
	core  *core
	chain chain
	// verdict is one that the driver has yet to take.
	verdict *DesyncError

	// odd are the slots that a verdict found odd, the last at step oddSince, until they are
	// healed. Every peer keeps them, since the host may be lost first, and the next vote may
	// have too few to say it again.
	odd      Slots
	oddSince rules.Step
}

// Verdict returns, once, the host's finding that states differ, or else nil.
func (c *Checks) Verdict() *DesyncError {
	verdict := c.verdict
	c.verdict = nil
	return verdict
}

// Unproven returns the first step whose state may yet be found to differ from
// another peer's. The states from before it are of no use to a report.
func (c *Checks) Unproven() rules.Step { return c.core.role.unproven() }

// Disputed reports whether this peer knows of a difference, and awaits the verdict.
func (c *Checks) Disputed() bool { return c.core.role.disputed() }

// Odd returns the slots whose state is known to be odd. None of them may give it to another.
func (c *Checks) Odd() Slots {
	// A sound peer that is any further behind needs a snapshot itself.
	if c.core.simulated > c.oddSince+rules.Step(history/c.core.timing.step) {
		return 0
	}
	return c.odd
}

// IsOdd reports whether a peer is among [Checks.Odd].
func (c *Checks) IsOdd(peer Peer) bool { return c.Odd().Has(c.core.slotOf(peer)) }

// NoteOdd adds to [Checks.Odd], on the word of a survivor that heard a verdict.
func (c *Checks) NoteOdd(slots Slots) {
	if slots != 0 {
		c.odd, c.oddSince = c.Odd()|slots, c.core.simulated
	}
}

// Resynced says that the game's state has been replaced by a sound one of the same
// step. The checkpoints are that state's latest.
func (c *Checks) Resynced(checkpoints []Checkpoint) {
	recent := &c.chain.recent
	for recent.len() > 0 && c.chain.last().Step >= checkpoints[0].Step {
		recent.next--
	}
	for _, point := range checkpoints {
		c.chain.add(point)
	}
	c.odd = c.odd.without(c.core.slotOf(c.core.config.Self))
	if g, ok := c.core.role.(*guest); ok {
		g.hashes.mismatch = nil
	}
}

// pronounce keeps a verdict for the driver, and without healing ends the session.
func (c *Checks) pronounce(verdict *DesyncError) {
	c.verdict = verdict
	if !c.core.timing.healing {
		c.core.stop(verdict)
		return
	}
	for _, h := range verdict.Hashes {
		if h.Odd {
			c.NoteOdd(Slots(0).with(h.Slot))
		} else {
			c.odd = c.odd.without(h.Slot)
		}
	}
}

// agree follows a hash that two slots share. If either is sound, so is the other:
// it was healed, and the news was lost with the last host.
func (c *Checks) agree(pair Slots, step rules.Step) {
	if step >= c.oddSince && c.Odd()&pair != pair {
		c.odd &^= pair
	}
}
