package lockstep

import (
	"errors"
	"slices"
	"time"

	"github.com/coopkit/coopkit/rules"
)

// The reasons for which [Host.Admit] refuses.
var (
	ErrRunFull   = errors.New("the run has no free slot")
	ErrRunClosed = errors.New("the run takes no newcomers")
	ErrSeatGone  = errors.New("this player has left the run for good")
	// ErrWithdrawing passes, once a step has taken the peer out after [Host.Withdraw].
	ErrWithdrawing = errors.New("this player has yet to leave its slot")
)

// longestTransfer bounds how far behind a guest without a slot may be, and so
// the log that is kept for it.
const longestTransfer = 5 * time.Minute

// Admit takes a peer that has linked in mid-run, to play or to watch, and
// returns what it needs to catch up from its position. The host feeds it steps
// from the moment that it speaks, and gives it its slot once it keeps pace.
//
// A player that has a slot keeps the seat that it had, but for the claim. A newcomer gets the slot
// of its key if that is away, and else a kept one that has no key, or a free one. So does each player
// on its couch, and they come in only together.
func (h *Host) Admit(seat Seat, watch bool, from Position) (Transfer, error) {
	if err := h.mayAdmit(seat, watch); err != nil {
		return Transfer{}, err
	}
	t, err := h.transfer(from)
	if err != nil {
		return Transfer{}, err
	}
	g := h.newRemote(seat)
	g.admitted, g.watching = true, watch
	if old := h.remote(seat.Peer); old != nil && old.slot != rules.NoSlot && old.seat.Claim == seat.Claim {
		g.stall = old.stall
		g.received = min(old.received, g.received)
		g.sampled = g.received
		g.feed.latestAt = old.feed.latestAt
		g.feed.latest.set(&old.feed.latest)
		h.seat(g, old.slots)
		old.slot, old.slots = rules.NoSlot, nil
	}
	h.stepAway(seat.Peer, rules.Quit)
	h.remotes = append(h.remotes, g)
	return t, nil
}

func (h *Host) mayAdmit(seat Seat, watch bool) error {
	slot := h.slotOf(seat.Peer)
	switch {
	case slot == rules.NoSlot && !h.config.Spec.Netcode.Has(rules.LateJoin):
		return ErrRunClosed
	case slot == rules.NoSlot && !watch && h.needs(seat) > max(0, h.vacancies(seat.Peer)):
		return ErrRunFull
	case slot != rules.NoSlot && h.merger.disowned.Has(slot):
		return ErrWithdrawing
	case slot != rules.NoSlot && (h.decoder.occupants[slot].Standing == Gone || h.merger.leaving[slot].Final):
		return ErrSeatGone
	}
	return nil
}

// graceOf returns how long a slot may be away. A lost guest is away only after the
// drop rule's time, in which it can find its way back. Whoever is missing when the host changes
// is away at once, and gets that time after.
func (h *Host) graceOf(slot rules.Slot) time.Duration {
	grace := h.config.Spec.Grace
	if h.stranded.Has(h.slotOf(h.decoder.occupants[slot].Peer)) {
		grace += stallRemoves
	}
	return grace.Truncate(h.timing.step)
}

// Admitted reports whether the host has a use for its link to a peer. Under
// rejoin, closing a link that has none makes the guest come again.
func (h *Host) Admitted(peer Peer) bool {
	g := h.remote(peer)
	return g != nil && g.admitted
}

// Feeds reports whether a guest has applied its transfer, and takes steps.
func (h *Host) Feeds(peer Peer) bool {
	g := h.remote(peer)
	return g != nil && g.live
}

// StepAway takes a guest out of the run on the next step, and under rejoin keeps its slot.
func (h *Host) StepAway(peer Peer) {
	if h.phase != Over {
		h.stepAway(peer, rules.Quit)
	}
}

// Remove takes a guest out of the run on the next step: for good, unless the host keeps its slot.
func (h *Host) Remove(peer Peer, cause rules.Cause) {
	if h.phase != Over && peer != h.config.Self {
		h.remove(peer, cause)
	}
}

// Withdraw is Remove for a guest that stays in the room. Its slots forget the peer, so it has no
// share in the result, and can come in again as a newcomer.
func (h *Host) Withdraw(peer Peer) {
	if h.phase == Over || peer == h.config.Self {
		return
	}
	h.quit(peer, rules.Quit)
	for _, slot := range h.decoder.roster().SlotsOf(peer) {
		h.merger.disowned = h.merger.disowned.with(slot)
	}
}

func (h *Host) stepAway(peer Peer, cause rules.Cause) {
	if g := h.remote(peer); g != nil {
		h.unseat(g, cause)
		h.forget(g)
	}
}

// seat has a peer play some slots from the next step on.
func (h *Host) seat(g *remote, slots []rules.Slot) {
	g.slot, g.slots = slots[0], slots
	for _, slot := range slots {
		h.seated[slot] = g
	}
}

// unseat has a peer's players leave on the next step: for good, unless it can rejoin or their slots are kept.
func (h *Host) unseat(g *remote, cause rules.Cause) {
	for _, slot := range g.slots {
		h.merger.leaving[slot] = rules.Departure{Final: !h.timing.rejoin && !h.keeps(slot, cause), Cause: cause}
		h.seated[slot] = nil
	}
	g.slot, g.slots = rules.NoSlot, nil
}

func (h *Host) forget(g *remote) {
	g.admitted, g.live = false, false
	if h.merger.joining == g {
		h.merger.joining = nil
	}
}

// sweep drops the remotes that have neither a link nor a slot. It is apart from
// forget so that a loop over them can call that.
func (h *Host) sweep() {
	h.remotes = slices.DeleteFunc(h.remotes, func(g *remote) bool { return !g.admitted && g.slot == rules.NoSlot })
}

func (h *Host) quit(peer Peer, cause rules.Cause) {
	h.stepAway(peer, cause)
	for _, slot := range h.decoder.roster().SlotsOf(peer) {
		if h.keeps(slot, cause) {
			h.deserted = h.deserted.with(slot)
		} else {
			h.free(slot, cause)
		}
	}
}

func (h *Host) remove(peer Peer, cause rules.Cause) {
	if g := h.remote(peer); g != nil && g.admitted {
		h.out.notice(peer, kindRemoved, byte(cause))
	}
	h.quit(peer, cause)
}

func (h *Host) disconnect(peer Peer) {
	if g := h.remote(peer); g != nil && h.timing.rejoin {
		h.forget(g) // its slot waits for a new link, or for the drop rule
	} else {
		h.stepAway(peer, rules.Quit)
	}
}

func (h *Host) applyDropRule() {
	now := h.clock.now
	for _, g := range h.remotes {
		switch {
		case g.slot == rules.NoSlot:
			behind := time.Duration(h.log.next-g.has) * h.timing.step
			if g.live && now-g.link.heardAt >= SilenceLimit || behind >= longestTransfer {
				h.dropFollower(g)
			}
		case h.holding && h.timing.rejoin:
			g.stall = stall{}
		case !g.stall.update(now, h.overdue(g)):
		case h.timing.rejoin:
			h.unseat(g, rules.Stalled)
			g.stall = stall{}
		default:
			h.remove(g.seat.Peer, rules.Stalled)
		}
	}
}

func (h *Host) dropFollower(g *remote) {
	if h.timing.rejoin {
		h.forget(g)
	} else {
		h.remove(g.seat.Peer, rules.Stalled)
	}
}
