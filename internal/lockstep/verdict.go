package lockstep

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/rules"
)

// trial is the host's comparison of hashes.
type trial struct {
	// disputed says that claims are being gathered, for the earliest step known to
	// differ, until gatherUntil.
	disputed    bool
	claims      claims
	gatherUntil time.Duration
	// witnesses are those of a verdict, until it is adjourned.
	witnesses []Witness
	// endUntil ends the wait for final hashes.
	endUntil time.Duration
}

func (t *trial) awaitEnd(now time.Duration) { t.endUntil = now + SilenceLimit }

// testimony is how a guest's hashes have compared.
type testimony struct {
	// agreed says that its final hash is the host's.
	agreed, differed bool
	// doubted is the step after the last at which its hash was the host's.
	doubted rules.Step
	// stated is its hash at the disputed step, if answered.
	stated   rules.Hash
	answered bool
}

// judge compares a guest's hash with the host's own.
func (h *host) judge(g *remote, claim Checkpoint) {
	t := &h.trial
	own, known := h.hashes.at(claim.Step)
	switch {
	case !known || t.witnesses != nil:
		// The chain will show the same difference in a later hash.
	case own.Hash == claim.Hash:
		g.agreed = g.agreed || h.ended && claim.Step == h.simulated
		g.doubted = max(g.doubted, own.Step+1)
		h.acquit(g, own.Step)
	case g.slot == rules.NoSlot && !h.timing.healing:
		// One who has no part in the run cannot stop it.
		alone := claims{step: claim.Step, earliest: g.doubted}
		alone.add(h.self.slot, own.Hash)
		h.out.send(g.seat.Peer, true, appendClaims(h.out.open(kindReport), &alone))
		h.forget(g)
	case !g.differed:
		g.differed = true
		if !t.disputed || claim.Step < t.claims.step {
			h.dispute(Checkpoint{claim.Step, own.Hash})
		}
	}
	if t.disputed && claim.Step == t.claims.step && !g.answered {
		g.stated, g.answered = claim.Hash, true
		if t.claims.add(g.slot, claim.Hash); claim.Hash != h.self.stated {
			t.claims.earliest = min(t.claims.earliest, g.doubted)
		}
	}
}

// dispute asks every player for its hash at a step. Without healing that is the
// end of the run.
func (h *host) dispute(own Checkpoint) {
	t := &h.trial
	if !t.disputed {
		t.disputed, t.gatherUntil = true, h.clock.now+gatherLimit
	}
	if !h.timing.healing {
		h.status = Comparing
	}
	t.claims = claims{step: own.Step, earliest: own.Step, barred: h.Odd()}
	t.claims.add(h.self.slot, own.Hash)
	h.self.stated = own.Hash
	for _, g := range h.remotes {
		if g.answered = false; g.live && g.slot != rules.NoSlot {
			h.out.hash(g.seat.Peer, kindAsk, own)
		}
	}
}

// conclude gives the verdict, or ends the session, once all players have
// answered or time is up.
func (h *host) conclude() {
	t := &h.trial
	awaited := slices.ContainsFunc(h.remotes, func(g *remote) bool {
		answered := g.agreed && !t.disputed || t.disputed && g.answered
		return g.admitted && g.slot != rules.NoSlot && !answered
	})
	switch {
	case t.disputed && h.lacksQuorum():
	case t.disputed && (!awaited || h.clock.now >= t.gatherUntil):
		h.giveVerdict()
	case t.disputed || t.witnesses != nil:
	case !awaited || h.clock.now >= t.endUntil:
		h.tellAll(kindDone)
		h.stop(nil)
	}
}

// lacksQuorum reports whether healing must wait for more votes, lest a few who
// happened to answer spread an odd state to all. The run goes on meanwhile.
func (h *host) lacksQuorum() bool {
	var missing Slots
	for _, g := range h.remotes {
		if !g.answered {
			missing = missing.with(g.slot)
		}
	}
	t := &h.trial
	return h.timing.healing && missing != 0 && h.clock.now < t.gatherUntil+SilenceLimit && !t.claims.settled(h.self.slot, missing)
}

func (h *host) giveVerdict() {
	t := &h.trial
	common := t.claims.common(h.self.slot)
	if t.claims.from == 0 {
		common = h.self.stated
	}
	t.disputed, t.witnesses = false, []Witness{h.witness(&h.self, common)}
	for _, g := range h.remotes {
		if g.admitted {
			h.out.send(g.seat.Peer, true, appendClaims(h.out.open(kindReport), &t.claims))
		}
		if g.admitted && g.answered {
			t.witnesses = append(t.witnesses, h.witness(g, common))
		}
	}
	h.pronounce(t.claims.report(h.self.slot))
}

// pronounce ends the session with a verdict, or under healing keeps that for the
// driver.
func (s *Session) pronounce(verdict *DesyncError) {
	s.verdict = verdict
	if !s.timing.healing {
		s.stop(verdict)
		return
	}
	for _, h := range verdict.Hashes {
		if h.Odd {
			s.NoteOdd(Slots(0).with(h.Slot))
		} else {
			s.clearOdd(h.Slot)
		}
	}
}

func (h *host) unproven() rules.Step {
	first := h.simulated
	for _, g := range h.remotes {
		if g.live {
			first = min(first, g.doubted)
		}
	}
	return first
}

// Agreed reports whether the host has had a guest's final hash, and found it the same as its own.
func (s *Session) Agreed(peer Peer) bool {
	h, hosting := s.role.(*host)
	if !hosting {
		return false
	}
	g := h.remote(peer)
	return g != nil && g.agreed
}

// Unproven returns the first step whose state may yet be found to differ from
// another peer's. The states from before it are of no use to a report.
func (s *Session) Unproven() rules.Step { return s.role.unproven() }

func (h *host) disputed() bool { return h.trial.disputed }

// Disputed reports whether this peer knows of a difference, and awaits the verdict.
func (s *Session) Disputed() bool { return s.role.disputed() }

// Verdict returns, once, the host's finding that states differ. Without
// [rules.Healing] the session is then over. With it the session goes on: each odd
// peer's driver owes it a [Session.Mend], and the host's a [Session.Adjourn].
func (s *Session) Verdict() *DesyncError {
	verdict := s.verdict
	s.verdict = nil
	return verdict
}
