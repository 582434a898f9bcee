package lockstep

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/rules"
)

// verdict is the host's comparison of hashes.
type verdict struct {
	disputed bool
	// claims are gathered for the earliest step known to differ.
	claims claims
	// deadline ends the wait for final hashes, or for claims.
	deadline time.Duration
}

// judge compares a guest's hash with the host's own.
func (h *host) judge(g *remote, claim Checkpoint) {
	v := &h.verdict
	own, known := h.hashes.at(claim.Step)
	switch {
	case !known:
		// The chain will show the same difference in a later hash.
	case own == claim.Hash:
		g.agreed = g.agreed || h.ended && claim.Step == h.simulated
	case g.slot == rules.NoSlot:
		// One who has no part in the run cannot stop it.
		alone := claims{step: claim.Step}
		alone.add(h.self.slot, own)
		h.out.send(g.seat.Peer, true, appendClaims(h.out.open(kindReport), &alone))
		h.forget(g)
	case !g.differed:
		g.differed = true
		if !v.disputed || claim.Step < v.claims.step {
			h.dispute(Checkpoint{claim.Step, own})
		}
	}
	if v.disputed && claim.Step == v.claims.step {
		v.claims.add(g.slot, claim.Hash)
	}
}

// dispute stops the run, and asks every player for its hash at a step.
func (h *host) dispute(own Checkpoint) {
	v := &h.verdict
	if !v.disputed {
		v.disputed, v.deadline, h.status = true, h.clock.now+gatherLimit, Comparing
	}
	v.claims = claims{step: own.Step}
	v.claims.add(h.self.slot, own.Hash)
	for _, g := range h.remotes {
		if g.live && g.slot != rules.NoSlot {
			h.out.hash(g.seat.Peer, kindAsk, own)
		}
	}
}

// conclude ends the session once all players have answered, or time is up.
func (h *host) conclude() {
	v := &h.verdict
	awaited := slices.ContainsFunc(h.remotes, func(g *remote) bool {
		answered := g.agreed && !v.disputed || v.disputed && v.claims.from.Has(g.slot)
		return g.admitted && g.slot != rules.NoSlot && !answered
	})
	switch {
	case awaited && h.clock.now < v.deadline:
	case v.disputed:
		h.sendReport()
	default:
		h.tellAll(kindDone)
		h.stop(nil)
	}
}

func (h *host) sendReport() {
	for _, g := range h.remotes {
		if g.admitted {
			h.out.send(g.seat.Peer, true, appendClaims(h.out.open(kindReport), &h.verdict.claims))
		}
	}
	h.stop(h.verdict.claims.report(h.self.slot))
}
