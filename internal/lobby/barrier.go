package lobby

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/rules"
)

// barrierLimit is how long step 0 waits for the guests' verdicts.
const barrierLimit = 10 * time.Second

// Barrier holds step 0 until every guest has accepted or refused the plan.
type Barrier struct {
	run      uint32
	deadline time.Duration
	pending  []rules.Slot
}

// NewBarrier starts to wait, at a time on any clock that never goes back.
func NewBarrier(plan Plan, now time.Duration) *Barrier {
	b := &Barrier{run: plan.Run, deadline: now + barrierLimit}
	for i, s := range plan.Seats {
		if i > 0 && !s.Bot {
			b.pending = append(b.pending, rules.Slot(i))
		}
	}
	return b
}

// Answer takes a guest's verdict, and reports whether the guest thereby leaves
// at step 0. Only its first verdict on this plan counts.
func (b *Barrier) Answer(slot rules.Slot, v Verdict) (refused bool) {
	return v.Run == b.run && b.Forget(slot) && !v.Accepted
}

// Forget stops waiting for a guest, and reports whether it was awaited.
func (b *Barrier) Forget(slot rules.Slot) bool {
	i := slices.Index(b.pending, slot)
	if i >= 0 {
		b.pending = slices.Delete(b.pending, i, i+1)
	}
	return i >= 0
}

// Pending returns the guests that are awaited, in a slice that is the barrier's.
func (b *Barrier) Pending() []rules.Slot { return b.pending }

// Open reports whether step 0 may go ahead. Whoever is still pending then
// leaves on it.
func (b *Barrier) Open(now time.Duration) bool { return len(b.pending) == 0 || now >= b.deadline }
