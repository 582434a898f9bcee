package lobby

import "slices"

// Progress is how far a member has come in loading the host's match.
type Progress struct {
	Permille uint16 `cbor:"1,keyasint,omitempty"`
	Ready    bool   `cbor:"2,keyasint,omitempty"`
}

func (Progress) kind() byte   { return kindProgress }
func (Progress) check() error { return nil }

// BeginLoading follows [Host.Close] in a game that loads its matches. The plan then
// seats only those who are ready.
func (h *Host) BeginLoading() { h.progress = map[MemberID]Progress{} }

// SetProgress takes a linked member's word, and reports whether it is news. Progress
// only rises.
func (h *Host) SetProgress(id MemberID, p Progress) bool {
	_, linked := h.hellos[id]
	old := h.progress[id]
	p = Progress{max(old.Permille, min(p.Permille, 1000)), old.Ready || p.Ready}
	if h.progress == nil || !linked || p == old {
		return false
	}
	h.progress[id] = p
	return true
}

// Awaits reports whether a member is still loading. One with another game is not, since
// the plan is all that it needs to refuse.
func (h *Host) Awaits(id MemberID) bool {
	hello, linked := h.hellos[id]
	return h.progress != nil && linked && hello.Fingerprint == h.game.Fingerprint && !h.progress[id].Ready
}

// Loaded reports whether every player that has a slot coming is ready.
func (h *Host) Loaded() bool {
	seats := h.linkedSeats()
	for _, seat := range seats[:min(len(seats), h.game.MaxPlayers)] {
		if h.Awaits(seat.Member) {
			return false
		}
	}
	// One whose link is being made again has not gone.
	return !slices.ContainsFunc(h.roster, func(m Member) bool {
		_, linked := h.hellos[m.ID]
		return !linked && !m.Away && slices.ContainsFunc(h.promised, func(s Seat) bool { return s.Member == m.ID })
	})
}
