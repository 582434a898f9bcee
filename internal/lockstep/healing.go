package lockstep

import (
	"maps"

	"github.com/coopkit/coopkit/rules"
)

// strikeMemory is how many hash intervals, and seconds, clear a peer's strikes.
const strikeMemory = 60

// Witness is a peer that stated its hash at the step of a verdict.
type Witness struct {
	Peer Peer
	// Slot is [rules.NoSlot] for one that does not play.
	Slot rules.Slot
	Hash rules.Hash
	Odd  bool
	// Strikes counts the verdicts that have found it odd, this one too, with less
	// than a minute between them.
	Strikes int
	// Unproven is the first step at which its state may have differed from the host's.
	Unproven rules.Step
}

// strikes are the times in a row that a peer was odd.
type strikes struct {
	count int
	last  rules.Step
}

func (h *host) witness(g *remote, common rules.Hash) Witness {
	w := Witness{Peer: g.seat.Peer, Slot: g.slot, Hash: g.stated, Odd: g.stated != common, Unproven: min(g.doubted, h.trial.claims.step)}
	if w.Odd {
		spec := &h.config.Spec
		memory := rules.Step(strikeMemory * max(spec.HashInterval, spec.StepRate))
		maps.DeleteFunc(h.strikes, func(_ Peer, s strikes) bool { return h.simulated-s.last > memory })
		h.strikes[w.Peer] = strikes{h.strikes[w.Peer].count + 1, h.simulated}
		w.Strikes = h.strikes[w.Peer].count
	}
	return w
}

// Witnesses returns those of the last verdict, the host first. Only the host
// knows them, and only until [Session.Adjourn].
func (s *Session) Witnesses() []Witness {
	if h, ok := s.role.(*host); ok {
		return h.trial.witnesses
	}
	return nil
}

// Mend says that the game's state has been replaced by a sound one of the same
// step. The checkpoints are that state's latest.
func (s *Session) Mend(checkpoints []Checkpoint) {
	recent := &s.hashes.recent
	for recent.len() > 0 && s.hashes.last().Step >= checkpoints[0].Step {
		recent.next--
	}
	for _, c := range checkpoints {
		s.hashes.add(c)
	}
	s.clearOdd(s.SlotOf(s.config.Self))
	if g, ok := s.role.(*guest); ok {
		g.mismatch = nil
	}
}

// Adjourn has the host compare hashes again, which it does not after a verdict.
// A peer that is still odd then gets another.
func (s *Session) Adjourn() {
	h, ok := s.role.(*host)
	if !ok || s.status == Over {
		return
	}
	h.trial.witnesses = nil
	s.odd.slots &= Slots(0).with(h.self.slot) // a guest that is still odd gets another verdict
	h.trial.awaitEnd(s.clock.now)
	last := s.hashes.last()
	for _, g := range h.remotes {
		if g.agreed, g.differed = false, false; g.live {
			h.out.hash(g.seat.Peer, kindAdjourn, last)
		}
	}
}
