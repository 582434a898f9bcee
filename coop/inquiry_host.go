package coop

import (
	"slices"
	"sync"
	"time"

	"github.com/coopkit/coopkit/internal/lockstep"
	"github.com/coopkit/coopkit/rules"
)

const (
	// A host waits for receipts this long if it is leaving, and else for those that
	// it heals.
	farewellLimit = 2 * time.Second
	cureLimit     = 20 * time.Second
)

// hostInquiry goes through its stages in order: it compares states, heals the host, tells
// the guests and awaits them.
type hostInquiry struct {
	*inquiry
	host  *hostSide
	stage func()

	self      lockstep.Witness
	witnesses []lockstep.Witness
	examination

	// awaited holds the guests whose receipts are due by awaitedUntil.
	awaited      map[MemberID]fate
	awaitedUntil time.Duration
}

func newHostInquiry(q *inquiry, host *hostSide) *hostInquiry {
	h := &hostInquiry{inquiry: q, host: host, witnesses: q.run.session.Witnesses()}
	h.stage = h.begin
	return h
}

func (h *hostInquiry) tick() { h.stage() }

func (h *hostInquiry) next(stage func()) {
	h.stage = stage
	stage()
}

func (h *hostInquiry) peerOf(w lockstep.Witness) *peer {
	if p := h.host.peer(MemberID(w.Peer)); p != nil && p.linked {
		return p
	}
	return nil
}

// healSelf settles the host's own fate, on which the guests' depend.
func (h *hostInquiry) healSelf() {
	switch h.fate = h.fateOf(h.self); {
	case h.fate != fateHealed:
	case len(h.examined) > 0 && h.examined[0].evidence != nil:
		h.mending = h.newMending(h.examined[0].evidence.Cure, &h.examined[0].Hash)
	}
	h.next(h.mend)
}

func (h *hostInquiry) mend() {
	if m := h.mending; m != nil {
		if !m.advance() {
			return
		}
		if m.outcome == mendImpossible {
			h.fate = fateRemoved
		}
	}
	h.tellAll()
}

func (h *hostInquiry) fateOf(w lockstep.Witness) fate {
	switch {
	case !h.heals():
		return fateOver
	case !w.Odd:
		return fateSound
	case w.Strikes > maxStrikes:
		return fateRemoved
	}
	return fateHealed
}

func (h *hostInquiry) tellAll() {
	// The report passes its reader here too, so that all hold the same.
	stored, _ := h.report.MarshalBinary()
	_ = h.report.UnmarshalBinary(stored)
	if h.publish(); h.mending != nil {
		h.mending.commit()
	}
	cure := sync.OnceValue(h.cureForGuests)
	leaving := h.fate >= fateRemoved
	h.awaited, h.awaitedUntil = map[MemberID]fate{}, h.host.now+cureLimit
	if leaving {
		h.awaitedUntil = h.host.now + farewellLimit
	}
	for _, p := range h.host.peers {
		if !p.linked || p.stage != stageRun {
			continue
		}
		f := &findings{Report: h.report}
		switch i := slices.IndexFunc(h.witnesses, func(w lockstep.Witness) bool { return w.Peer == lockstep.Peer(p.id) }); {
		case h.fate == fateOver || leaving && !h.host.has(rules.Migration):
			f.Fate = fateOver
		case i >= 0 && !leaving:
			f.Fate = h.fateOf(h.witnesses[i])
		}
		if f.Fate == fateHealed {
			f.Cure = cure()
		}
		if h.send(p, parcel{Findings: f}); leaving || f.Fate != fateSound {
			h.awaited[p.id] = f.Fate
		}
	}
	h.next(h.awaitReceipts)
}

// cureForGuests returns nil if the host is not sound itself.
func (h *hostInquiry) cureForGuests() *cure {
	if h.self.Odd && (h.mending == nil || h.mending.outcome != mendReady) {
		return nil
	}
	r := h.run
	r.Hash()
	snapshot := r.snapshot()
	snapshot.State = h.save(r.current)
	return h.newCure(snapshot, 0)
}

// awaitReceipts keeps a host that is leaving from being replaced before its guests
// have the report.
func (h *hostInquiry) awaitReceipts() {
	for _, p := range h.host.peers {
		if _, awaited := h.awaited[p.id]; awaited && p.linked && h.host.now < h.awaitedUntil {
			return
		}
	}
	for _, w := range h.witnesses {
		if id := MemberID(w.Peer); h.awaited[id] == fateRemoved {
			h.remove(id)
		}
	}
	if h.fate < fateRemoved {
		h.run.session.Adjourn()
	}
	h.run.closeInquiry("")
}

func (h *hostInquiry) remove(id MemberID) {
	h.host.expel(id, rules.Desynced, removedFor(rules.Desynced))
}

func (h *hostInquiry) limit(p *peer) int {
	if h.asked(p) != nil {
		return maxParcel
	}
	return maxReceipt
}

func (h *hostInquiry) receive(p *peer, m parcel) {
	if w, e := h.asked(p), m.Evidence; w != nil && e != nil && w.Unproven <= e.Earliest && e.Earliest <= e.Latest && e.Latest <= m.Step {
		w.evidence = e
	}
	if fate, awaited := h.awaited[p.id]; awaited && m.Receipt != nil {
		if delete(h.awaited, p.id); fate == fateRemoved || fate == fateHealed && m.Receipt.Removed {
			h.remove(p.id)
		}
	}
}
