package lockstep

import (
	"errors"
	"slices"
	"time"

	"github.com/coopkit/coopkit/rules"
)

// The reasons for which [Session.Admit] refuses.
var (
	ErrRunFull   = errors.New("the run has no free slot")
	ErrRunClosed = errors.New("the run takes no newcomers")
	ErrSeatGone  = errors.New("this player has left the run for good")
)

// longestTransfer bounds how far behind a guest without a slot may be, and so
// the log that is kept for it.
const longestTransfer = 5 * time.Minute

// Admit takes a peer that has linked in mid-run, to play or to watch, and
// returns what it needs to catch up from its position. The host feeds it steps
// from the moment that it speaks, and gives it its slot once it keeps pace.
//
// A player that has a slot keeps the seat that it had, but for the claim.
func (s *Session) Admit(seat Seat, watch bool, from Position, save func() ([]byte, error)) (Transfer, error) {
	h, hosting := s.role.(*host)
	if !hosting {
		return Transfer{}, errors.New("lockstep: only the host admits")
	}
	if err := h.mayAdmit(seat.Peer, watch); err != nil {
		return Transfer{}, err
	}
	t, err := s.TransferTo(from, save)
	if err != nil {
		return Transfer{}, err
	}
	g := h.newRemote(seat)
	g.admitted, g.watching = true, watch
	if old := h.remote(seat.Peer); old != nil && old.slot != rules.NoSlot && old.seat.Claim == seat.Claim {
		g.slot, g.stall, g.received, g.feed.latestAt = old.slot, old.stall, min(old.received, s.log.next), old.feed.latestAt
		g.feed.latest.set(&old.feed.latest)
		h.seated[g.slot], old.slot = g, rules.NoSlot
	}
	h.stepAway(seat.Peer, rules.Quit)
	h.remotes = append(h.remotes, g)
	return t, nil
}

func (h *host) mayAdmit(peer Peer, watch bool) error {
	slot := h.SlotOf(peer)
	switch {
	case slot == rules.NoSlot && !h.config.Spec.Netcode.Has(rules.LateJoin):
		return ErrRunClosed
	case slot == rules.NoSlot && !watch && h.vacancies(peer) <= 0:
		return ErrRunFull
	case slot != rules.NoSlot && (h.decoder.occupants[slot].Standing == Gone || h.merger.leaving[slot].Final):
		return ErrSeatGone
	}
	return nil
}

// vacancies counts the slots that no occupant has and no other newcomer awaits.
func (h *host) vacancies(newcomer Peer) int {
	free := h.config.Spec.MaxPlayers
	for i := range h.decoder.occupants {
		if h.decoder.occupants[i].Standing != Gone {
			free--
		}
	}
	for _, g := range h.remotes {
		if g.seat.Peer != newcomer && !g.watching && h.SlotOf(g.seat.Peer) == rules.NoSlot {
			free--
		}
	}
	return free
}

// Admitted reports whether the host has a use for its link to a peer. Under
// rejoin, closing a link that has none makes the guest come again.
func (s *Session) Admitted(peer Peer) bool {
	h, hosting := s.role.(*host)
	if !hosting {
		return false
	}
	g := h.remote(peer)
	return g != nil && g.admitted
}

// StepAway takes a guest out of the run on the next step, and under rejoin keeps
// its slot. Only the host can.
func (s *Session) StepAway(peer Peer) {
	if h, ok := s.role.(*host); ok && s.status != Over {
		h.stepAway(peer, rules.Quit)
	}
}

func (h *host) stepAway(peer Peer, cause rules.Cause) {
	if g := h.remote(peer); g != nil {
		h.unseat(g, cause)
		h.forget(g)
	}
}

// unseat has a player leave on the next step: for good, unless it can rejoin.
func (h *host) unseat(g *remote, cause rules.Cause) {
	if g.slot != rules.NoSlot {
		h.merger.leaving[g.slot] = rules.Departure{Final: !h.timing.rejoin, Cause: cause}
		h.seated[g.slot], g.slot = nil, rules.NoSlot
	}
}

func (h *host) forget(g *remote) {
	g.admitted, g.live = false, false
	if h.merger.joining == g {
		h.merger.joining = nil
	}
}

// sweep drops the remotes that have neither a link nor a slot. It is apart from
// forget so that a loop over them can call that.
func (h *host) sweep() {
	h.remotes = slices.DeleteFunc(h.remotes, func(g *remote) bool { return !g.admitted && g.slot == rules.NoSlot })
}

func (h *host) quit(peer Peer, cause rules.Cause) {
	h.stepAway(peer, cause)
	if slot := h.SlotOf(peer); slot != rules.NoSlot && h.decoder.occupants[slot].Standing != Gone {
		if d := &h.merger.leaving[slot]; !d.Final {
			*d = rules.Departure{Final: true, Cause: cause}
		}
	}
}

func (h *host) remove(peer Peer, cause rules.Cause) {
	if g := h.remote(peer); g != nil && g.admitted {
		h.out.notice(peer, kindRemoved, byte(cause))
	}
	h.quit(peer, cause)
}

func (h *host) disconnect(peer Peer) {
	if g := h.remote(peer); g != nil && h.timing.rejoin {
		h.forget(g) // its slot waits for a new link, or for the drop rule
	} else {
		h.stepAway(peer, rules.Quit)
	}
}

func (h *host) applyDropRule() {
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

func (h *host) dropFollower(g *remote) {
	if h.timing.rejoin {
		h.forget(g)
	} else {
		h.remove(g.seat.Peer, rules.Stalled)
	}
}

// mergeEntry lets at most one player into the next step, or carries a part of a
// newcomer's seat. A guest is ready once its samples come in time.
func (h *host) mergeEntry(dst []byte) (_ []byte, entered *remote) {
	m := &h.merger
	if m.joining == nil {
		g := h.entrant()
		if g == nil {
			return dst, nil
		}
		if slot := h.SlotOf(g.seat.Peer); slot != rules.NoSlot {
			h.seated[slot], g.slot = g, slot
			return appendNumber(appendEntry(dst, entryReturn, slot), g.seat.Claim), g
		}
		m.joining, m.unsent = g, appendSeat(nil, g.seat)
		dst = h.mergeSeatPart(dst, 0)
	} else {
		dst = h.mergeSeatPart(dst, 1)
	}
	if len(m.unsent) > 0 {
		return dst, nil
	}
	g, slot := m.joining, h.freeSlot()
	h.seated[slot], g.slot, m.joining = g, slot, nil
	return appendEntry(dst, entryJoin, slot), g
}

// mergeSeatPart puts in the place of the entry's slot whether it is a later part.
func (h *host) mergeSeatPart(dst []byte, later rules.Slot) []byte {
	part := h.merger.unsent[:min(seatPartSize, len(h.merger.unsent))]
	h.merger.unsent = h.merger.unsent[len(part):]
	return appendDataEntry(dst, entrySeatPart, later, part)
}

func (h *host) entrant() *remote {
	if h.mayEnter(&h.self) {
		return &h.self
	}
	for _, g := range h.remotes {
		if g.live && g.received > h.log.next && h.mayEnter(g) {
			return g
		}
	}
	return nil
}

func (h *host) mayEnter(g *remote) bool {
	if g.slot != rules.NoSlot || g.watching {
		return false
	}
	slot := h.SlotOf(g.seat.Peer)
	if slot == rules.NoSlot {
		return h.freeSlot() != rules.NoSlot
	}
	return h.decoder.occupants[slot].Standing == Away && h.merger.leaving[slot].Cause == 0
}

// freeSlot prefers one that was never used, so that who has gone stays known.
func (h *host) freeSlot() rules.Slot {
	occupants := h.decoder.occupants
	if len(occupants) < h.config.Spec.MaxPlayers {
		return rules.Slot(len(occupants))
	}
	if i := slices.IndexFunc(occupants, func(o occupant) bool { return o.Standing == Gone }); i >= 0 {
		return rules.Slot(i)
	}
	return rules.NoSlot
}
