package lockstep

import (
	"time"

	"github.com/coopkit/coopkit/rules"
)

// verdict is the host's comparison of hashes.
type verdict struct {
	// agreed holds the guests whose final hash matched.
	agreed Slots
	// differed holds the guests that have had a mismatch.
	differed Slots
	disputed bool
	// claims are gathered for the earliest step known to differ.
	claims claims
	// deadline ends the wait for final hashes, or for claims.
	deadline time.Duration
}

// judge compares a guest's hash with the host's own.
func (h *host) judge(from rules.Slot, claim Checkpoint) {
	v := &h.verdict
	own, known := h.hashes.at(claim.Step)
	switch {
	case !known:
		// The chain will show the same difference in a later hash.
	case own == claim.Hash:
		if h.ended && claim.Step == h.simulated {
			v.agreed = v.agreed.with(from)
		}
	case !v.differed.Has(from):
		v.differed = v.differed.with(from)
		if !v.disputed || claim.Step < v.claims.step {
			h.dispute(Checkpoint{claim.Step, own})
		}
	}
	if v.disputed && claim.Step == v.claims.step {
		v.claims.add(from, claim.Hash)
	}
}

// dispute stops the run, and asks every guest for its hash at a step.
func (h *host) dispute(own Checkpoint) {
	v := &h.verdict
	if !v.disputed {
		v.disputed, v.deadline, h.status = true, h.clock.now+gatherLimit, Comparing
	}
	v.claims = claims{step: own.Step}
	v.claims.add(h.config.Self, own.Hash)
	for slot := range h.linked.All() {
		h.out.hash(slot, kindAsk, own)
	}
}

// conclude ends the session once all guests have answered, or time is up.
func (h *host) conclude() {
	v := &h.verdict
	answered := v.agreed
	if v.disputed {
		answered = v.claims.from
	}
	switch {
	case h.linked&^answered != 0 && h.clock.now < v.deadline:
	case v.disputed:
		h.sendReport()
	default:
		for slot := range h.linked.All() {
			h.out.notice(slot, kindDone)
		}
		h.stop(nil)
	}
}

func (h *host) sendReport() {
	for slot := range h.linked.All() {
		h.out.send(slot, true, appendClaims(h.out.open(kindReport), &h.verdict.claims))
	}
	h.stop(h.verdict.claims.report(h.config.Host))
}
