package lockstep

import (
	"maps"
	"slices"
	"time"

	"github.com/coopkit/coopkit/rules"
)

// strikeMemory is how many hash intervals, and seconds, clear a peer's strikes.
const strikeMemory = 60

// Voter is a peer that stated its hash at the step of a verdict.
type Voter struct {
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

// vote is the host's comparison of hashes.
type vote struct {
	host *Host
	// open says that claims are being gathered, for the earliest step known to
	// differ, until gatherUntil.
	open        bool
	claims      claims
	gatherUntil time.Duration
	// voters are those of a verdict, until the checks resume.
	voters  []Voter
	strikes map[Peer]strikes
	// endUntil ends the wait for final hashes.
	endUntil time.Duration
}

// strikes are the times in a row that a peer was odd.
type strikes struct {
	count int
	last  rules.Step
}

// ballot is how a guest's hashes have compared.
type ballot struct {
	// agreed says that its final hash is the host's.
	agreed, differed bool
	// doubted is the step after the last at which its hash was the host's.
	doubted rules.Step
	// stated is its hash at the disputed step, if answered.
	stated   rules.Hash
	answered bool
}

// Agreed reports whether the host has had a guest's final hash, and found it the same as its own.
func (h *Host) Agreed(peer Peer) bool {
	g := h.remote(peer)
	return g != nil && g.agreed
}

// Voters returns those of the last verdict, the host first, until [Host.ResumeChecks].
func (h *Host) Voters() []Voter { return h.vote.voters }

// ResumeChecks has the host compare hashes again, which it does not after a verdict.
// A peer that is still odd then gets another.
func (h *Host) ResumeChecks() {
	if h.phase == Over {
		return
	}
	h.vote.voters = nil
	h.checks.odd &= Slots(0).with(h.self.slot)
	h.vote.awaitEnd()
	last := h.checks.chain.last()
	for _, g := range h.remotes {
		g.agreed, g.differed = false, false
		if g.live {
			h.out.hash(g.seat.Peer, kindResumeChecks, last)
		}
	}
}

func (h *Host) disputed() bool { return h.vote.open }

func (h *Host) unproven() rules.Step {
	first := h.simulated
	for _, g := range h.remotes {
		if g.live {
			first = min(first, g.doubted)
		}
	}
	return first
}

func (v *vote) awaitEnd() { v.endUntil = v.host.clock.now + SilenceLimit }

// compare holds a guest's hash to the host's own.
func (v *vote) compare(g *remote, claim Checkpoint) {
	h := v.host
	own, known := h.checks.chain.at(claim.Step)
	switch {
	case !known || v.voters != nil:
		// The chain will show the same difference in a later hash.
	case own.Hash == claim.Hash:
		g.agreed = g.agreed || h.ended && claim.Step == h.simulated
		g.doubted = max(g.doubted, own.Step+1)
		if g.slot != rules.NoSlot {
			h.checks.agree(Slots(0).with(g.slot).with(h.self.slot), own.Step)
		}
	case (g.slot == rules.NoSlot || h.self.watching) && !h.timing.healing:
		// One who has no part in the run cannot stop it, and nobody can stop a dedicated host's.
		alone := claims{step: claim.Step, earliest: g.doubted}
		alone.addHost(h.self.slot, own.Hash, h.self.watching)
		alone.add(g.slot, claim.Hash)
		h.out.send(g.seat.Peer, true, appendClaims(h.out.open(kindReport), &alone))
		h.stepAway(g.seat.Peer, rules.Desynced)
	case !g.differed:
		g.differed = true
		if !v.open || claim.Step < v.claims.step {
			v.call(Checkpoint{claim.Step, own.Hash})
		}
	}
	if v.open && claim.Step == v.claims.step && !g.answered {
		v.count(g, claim.Hash)
	}
}

// call asks every player for its hash at a step. Without healing that is the end of the run.
func (v *vote) call(own Checkpoint) {
	h := v.host
	if !v.open {
		v.open, v.gatherUntil = true, h.clock.now+gatherLimit
	}
	if !h.timing.healing {
		h.phase = Comparing
	}
	v.claims = claims{step: own.Step, earliest: own.Step, barred: h.checks.Odd()}
	v.claims.addHost(h.self.slot, own.Hash, h.self.watching)
	h.self.stated = own.Hash
	for _, g := range h.remotes {
		g.answered = false
		if g.live && g.slot != rules.NoSlot {
			h.out.hash(g.seat.Peer, kindAsk, own)
		}
	}
}

func (v *vote) count(g *remote, hash rules.Hash) {
	g.stated, g.answered = hash, true
	v.claims.add(g.slot, hash)
	if hash != v.host.self.stated {
		v.claims.earliest = min(v.claims.earliest, g.doubted)
	}
}

// conclude gives the verdict, or ends the session, once all players have
// answered or time is up.
func (v *vote) conclude() {
	h := v.host
	awaited := slices.ContainsFunc(h.remotes, v.awaits)
	switch {
	case v.open && v.lacksQuorum():
	case v.open && (!awaited || h.clock.now >= v.gatherUntil):
		v.close()
	case v.open || v.voters != nil:
	case !awaited || h.clock.now >= v.endUntil:
		h.tellAll(kindDone)
		h.stop(nil)
	}
}

func (v *vote) awaits(g *remote) bool {
	answered := g.agreed
	if v.open {
		answered = g.answered
	}
	return g.admitted && g.slot != rules.NoSlot && !answered
}

// lacksQuorum reports whether healing must wait for more votes, lest a few who
// happened to answer spread an odd state to all. The run goes on meanwhile.
func (v *vote) lacksQuorum() bool {
	h := v.host
	if !h.timing.healing || h.clock.now >= v.gatherUntil+SilenceLimit {
		return false
	}
	var missing Slots
	for _, g := range h.remotes {
		if !g.answered {
			missing = missing.with(g.slot)
		}
	}
	return missing != 0 && !v.claims.settled(h.self.slot, missing)
}

// close gives everybody the verdict.
func (v *vote) close() {
	h := v.host
	common := v.claims.common(h.self.slot)
	if v.claims.from == 0 {
		common = h.self.stated
	}
	v.open, v.voters = false, []Voter{v.voter(&h.self, common)}
	for _, g := range h.remotes {
		if g.admitted {
			h.out.send(g.seat.Peer, true, appendClaims(h.out.open(kindReport), &v.claims))
		}
		if g.admitted && g.answered {
			v.voters = append(v.voters, v.voter(g, common))
		}
	}
	h.checks.pronounce(v.claims.report(h.self.slot))
}

func (v *vote) voter(g *remote, common rules.Hash) Voter {
	voter := Voter{Peer: g.seat.Peer, Slot: g.slot, Hash: g.stated, Odd: g.stated != common, Unproven: min(g.doubted, v.claims.step)}
	if voter.Odd {
		voter.Strikes = v.strike(voter.Peer)
	}
	return voter
}

// strike counts a verdict against a peer, and returns how many there now are.
func (v *vote) strike(peer Peer) int {
	spec, step := &v.host.config.Spec, v.host.simulated
	memory := rules.Step(strikeMemory * max(spec.HashInterval, spec.StepRate))
	maps.DeleteFunc(v.strikes, func(_ Peer, s strikes) bool { return step-s.last > memory })
	v.strikes[peer] = strikes{v.strikes[peer].count + 1, step}
	return v.strikes[peer].count
}
