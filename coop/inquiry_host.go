package coop

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/diff"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/lockstep/replay"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

const (
	// evidenceLimit is how long after a verdict the guest's state may come.
	evidenceLimit = 10 * time.Second
	// A host waits for receipts this long if it is leaving, and else for those that
	// it heals.
	farewellLimit = 2 * time.Second
	cureLimit     = 20 * time.Second
	// maxFields is the most that a report lists.
	maxFields = 32
)

// hostInquiry goes through its stages in order.
type hostInquiry[G any] struct {
	*inquiry[G]
	host  *hostSide[G]
	stage func()

	self      lockstep.Witness
	witnesses []lockstep.Witness
	// other is the guest whose state is compared.
	other    lockstep.Witness
	question question
	unsteady bool
	evidence *evidence

	// awaited holds the guests whose receipts are due by awaitedUntil.
	awaited      map[signal.MemberID]fate
	awaitedUntil time.Duration
}

func newHostInquiry[G any](q *inquiry[G], host *hostSide[G]) *hostInquiry[G] {
	h := &hostInquiry[G]{inquiry: q, host: host, witnesses: q.run.session.Witnesses()}
	h.stage = h.begin
	return h
}

func (h *hostInquiry[G]) tick() { h.stage() }

func (h *hostInquiry[G]) next(stage func()) {
	h.stage = stage
	stage()
}

func (h *hostInquiry[G]) peerOf(w lockstep.Witness) *peer {
	if p := h.host.peer(signal.MemberID(w.Peer)); p != nil && p.linked {
		return p
	}
	return nil
}

func (h *hostInquiry[G]) begin() {
	if len(h.witnesses) == 0 {
		h.run.closeInquiry("the host changed")
		return
	}
	h.self = h.witnesses[0]
	others := slices.DeleteFunc(slices.Clone(h.witnesses), func(w lockstep.Witness) bool { return w.Odd == h.self.Odd || h.peerOf(w) == nil })
	if len(others) == 0 {
		h.giveUp("the peers that differ from the host have gone")
		return
	}
	// One guest that does not answer must not keep the host from ever being healed.
	h.other = others[h.self.Strikes%len(others)]
	h.report.Earliest = h.other.Unproven
	h.question = question{Unproven: h.other.Unproven, Ill: h.self.Odd && h.heals()}
	h.retrace = h.newRetrace(h.report.Step)
	h.next(h.trace)
}

func (h *hostInquiry[G]) giveUp(note string) {
	h.report.Note = note
	h.next(h.healSelf)
}

// trace hashes each of the host's states on the way to the verdict's.
func (h *hostInquiry[G]) trace() {
	t, ask := h.retrace, &h.question
	if !t.advance(func(step rules.Step, g *G) {
		if len(ask.Trace) == 0 {
			ask.From = step
		}
		ask.Trace = binary.LittleEndian.AppendUint64(ask.Trace, uint64(h.run.state.Hash(g)))
	}) {
		return
	}
	if h.unsteady = t.unsteady; !t.arrived {
		ask.Trace = nil
	}
	if p := h.peerOf(h.other); p != nil {
		h.send(p, parcel{Question: ask})
	}
	h.next(h.awaitEvidence)
}

func (h *hostInquiry[G]) awaitEvidence() {
	switch e := h.evidence; {
	case e != nil && e.Latest == h.report.Step && h.own != nil:
		h.compare(h.own.State)
	case e != nil:
		h.retrace = h.newRetrace(e.Latest)
		h.next(h.revisit)
	case h.peerOf(h.other) == nil:
		h.giveUp("the other peer has gone")
	case h.host.now-h.openedAt >= evidenceLimit:
		h.giveUp("the other peer's state did not come in time")
	}
}

// revisit makes the host's state of the step that the guest has named.
func (h *hostInquiry[G]) revisit() {
	if h.retrace.advance(nil) {
		h.compare(h.retrace.state())
	}
}

func (h *hostInquiry[G]) compare(own []byte) {
	e := h.evidence
	if own == nil || e.State == nil {
		h.giveUp("a state was too large, or no longer kept")
		return
	}
	c := &replay.Comparison{
		Sound: replay.Side{Slot: h.self.Slot, Platform: h.run.header().Platform, Unsteady: h.unsteady},
		Odd:   replay.Side{Slot: h.other.Slot, Platform: e.Platform, Unsteady: e.Unsteady},
	}
	sound, odd := own, e.State
	if h.self.Odd {
		c.Sound, c.Odd, sound, odd = c.Odd, c.Sound, odd, sound
	}
	var fields []diff.Field
	fields, c.More = diff.Saved(sound, odd, maxFields)
	for _, f := range fields {
		c.Fields = append(c.Fields, replay.Field{Path: f.Path, Sound: f.A, Odd: f.B})
	}
	h.report.Earliest, h.report.Latest, h.report.Comparison = e.Earliest, e.Latest, c
	h.next(h.healSelf)
}

// healSelf settles the host's own fate, on which the guests' depend.
func (h *hostInquiry[G]) healSelf() {
	switch h.fate = h.fateOf(h.self); {
	case h.fate != fateHealed:
	case h.evidence != nil && h.isCommon(h.evidence.Cure):
		h.own = h.evidence.Cure
		h.mending = h.newMending(h.own)
	default:
		h.own = nil // it is not one to heal others with
	}
	h.next(h.mend)
}

func (h *hostInquiry[G]) isCommon(c *cure) bool {
	return c != nil && slices.ContainsFunc(h.report.Claims, func(claim replay.Claim) bool { return !claim.Odd && claim.Hash == c.Hash })
}

func (h *hostInquiry[G]) mend() {
	if m := h.mending; m != nil {
		if !m.advance() {
			return
		}
		switch m.outcome {
		case mendImpossible:
			h.fate = fateRemoved
		case mendRefused:
			h.own = nil
		}
	}
	h.tellAll()
}

func (h *hostInquiry[G]) fateOf(w lockstep.Witness) fate {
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

func (h *hostInquiry[G]) tellAll() {
	// The report passes its reader here too, so that all hold the same.
	stored, _ := h.report.MarshalBinary()
	_ = h.report.UnmarshalBinary(stored)
	h.publish()
	leaving := h.fate >= fateRemoved
	h.awaited, h.awaitedUntil = map[signal.MemberID]fate{}, h.host.now+cureLimit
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
			f.Cure = h.own
		}
		if h.send(p, parcel{Findings: f}); leaving || f.Fate != fateSound {
			h.awaited[p.id] = f.Fate
		}
	}
	if h.fate == fateHealed && h.mending != nil {
		h.mending.commit()
	}
	h.next(h.awaitReceipts)
}

// awaitReceipts keeps a host that is leaving from being replaced before its guests
// have the report.
func (h *hostInquiry[G]) awaitReceipts() {
	for _, p := range h.host.peers {
		if _, awaited := h.awaited[p.id]; awaited && p.linked && h.host.now < h.awaitedUntil {
			return
		}
	}
	for _, w := range h.witnesses {
		if id := signal.MemberID(w.Peer); h.awaited[id] == fateRemoved {
			h.remove(id)
		}
	}
	if h.fate < fateRemoved {
		h.run.session.Adjourn()
	}
	h.run.closeInquiry("")
}

func (h *hostInquiry[G]) remove(id signal.MemberID) {
	h.host.expel(id, rules.Desynced, signal.Removed, "the host removed this player: "+rules.Desynced.String())
}

func (h *hostInquiry[G]) asks(p *peer) bool {
	return lockstep.Peer(p.id) == h.other.Peer && h.evidence == nil && h.desync == nil
}

func (h *hostInquiry[G]) limit(p *peer) int {
	if h.asks(p) {
		return maxParcel
	}
	return maxReceipt
}

func (h *hostInquiry[G]) receive(p *peer, m parcel) {
	if e := m.Evidence; e != nil && h.asks(p) && h.other.Unproven <= e.Earliest && e.Earliest <= e.Latest && e.Latest <= m.Step {
		h.evidence = e
	}
	if fate, awaited := h.awaited[p.id]; awaited && m.Receipt != nil {
		if delete(h.awaited, p.id); fate == fateRemoved || fate == fateHealed && m.Receipt.Removed {
			h.remove(p.id)
		}
	}
}
