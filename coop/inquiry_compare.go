package coop

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/diff"
	"github.com/coopkit/coopkit/internal/lockstep"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
)

const (
	// evidenceLimit is how long after a verdict the guests' states may come.
	evidenceLimit = 10 * time.Second
	// maxExamined is the most guests that send one. Where all differ, a few will do.
	maxExamined = 4
	// maxFields is the most that a report lists.
	maxFields = 32
)

// examination is the host's search for the first state that differs.
type examination struct {
	// examined holds a guest of each hash but the host's, with a sound one first.
	examined []*examined
	// first is the one that differed soonest.
	first    *examined
	question question
	unsteady bool
}

type examined struct {
	lockstep.Witness
	evidence *evidence
}

func (h *hostInquiry) begin() {
	if len(h.witnesses) == 0 {
		h.run.closeInquiry("the host changed")
		return
	}
	h.self = h.witnesses[0]
	// One guest that does not answer must not keep the host from ever being healed.
	guests := h.witnesses[1:]
	turn := h.self.Strikes % max(1, len(guests))
	for _, odd := range []bool{false, true} {
		for _, w := range slices.Concat(guests[turn:], guests[:turn]) {
			known := w.Hash == h.self.Hash || slices.ContainsFunc(h.examined, func(e *examined) bool { return e.Hash == w.Hash })
			if w.Odd == odd && !known && h.peerOf(w) != nil && len(h.examined) < maxExamined {
				h.examined = append(h.examined, &examined{Witness: w})
			}
		}
	}
	if len(h.examined) == 0 || h.self.Odd && h.examined[0].Odd {
		h.examined = nil
		h.giveUp("the peers that differ from the host have gone")
		return
	}
	h.retrace = h.newRetrace(h.report.Step)
	h.next(h.trace)
}

func (h *hostInquiry) giveUp(note string) {
	h.report.Note = note
	h.next(h.healSelf)
}

// trace hashes each of the host's states on the way to the verdict's.
func (h *hostInquiry) trace() {
	t, ask := h.retrace, &h.question
	if !t.advance(func(step rules.Step, g *box) {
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
	for _, w := range h.examined {
		if p := h.peerOf(w.Witness); p != nil {
			ask.Unproven, ask.Ill = w.Unproven, h.self.Odd && !w.Odd && h.heals()
			h.send(p, parcel{Question: ask})
		}
	}
	h.next(h.awaitEvidence)
}

// asked returns the guest at a peer if its evidence is yet to come.
func (h *hostInquiry) asked(p *peer) *examined {
	for _, w := range h.examined {
		if w.Peer == lockstep.Peer(p.id) && w.evidence == nil && h.first == nil && h.desync == nil {
			return w
		}
	}
	return nil
}

func (h *hostInquiry) awaitEvidence() {
	late := slices.ContainsFunc(h.examined, func(w *examined) bool { return w.evidence == nil && h.peerOf(w.Witness) != nil })
	if late && h.host.now-h.openedAt < evidenceLimit {
		return
	}
	for _, w := range h.examined {
		if w.evidence != nil && (h.first == nil || w.evidence.Latest < h.first.evidence.Latest) {
			h.first = w
		}
	}
	switch {
	case h.first == nil && late:
		h.giveUp("the other peer's state did not come in time")
	case h.first == nil:
		h.giveUp("the other peer has gone")
	case h.first.evidence.Latest == h.report.Step && h.own != nil:
		h.compare(h.own.State)
	default:
		h.retrace = h.newRetrace(h.first.evidence.Latest)
		h.next(h.revisit)
	}
}

// revisit makes the host's state of the step that the guest has named.
func (h *hostInquiry) revisit() {
	if h.retrace.advance(nil) {
		h.compare(h.retrace.state())
	}
}

// narrow raises the report's earliest step, if every other hash has had its say.
func (h *hostInquiry) narrow() {
	earliest := h.first.evidence.Earliest
	for _, claim := range h.report.Claims {
		i := slices.IndexFunc(h.examined, func(w *examined) bool { return w.Hash == claim.Hash && w.evidence != nil })
		if i >= 0 {
			earliest = min(earliest, h.examined[i].evidence.Earliest)
		} else if claim.Hash != h.self.Hash {
			earliest = min(earliest, h.report.Earliest)
		}
	}
	h.report.Earliest, h.report.Latest = earliest, h.first.evidence.Latest
}

func (h *hostInquiry) compare(own []byte) {
	e := h.first.evidence
	if h.narrow(); own == nil || e.State == nil {
		h.giveUp(h.whyNoState())
		return
	}
	c := &replay.Comparison{
		Sound: replay.Side{Slot: h.self.Slot, Platform: h.run.header().Platform, Unsteady: h.unsteady},
		Odd:   replay.Side{Slot: h.first.Slot, Platform: e.Platform, Unsteady: e.Unsteady},
	}
	// An odd host that an odd guest parts from first was still sound then.
	sound, odd := own, e.State
	if !h.first.Odd {
		c.Sound, c.Odd, sound, odd = c.Odd, c.Sound, odd, sound
	}
	var fields []diff.Field
	fields, c.More = diff.Saved(sound, odd, maxFields)
	for _, f := range fields {
		c.Fields = append(c.Fields, replay.Field{Path: f.Path, Sound: f.A, Odd: f.B})
	}
	h.report.Comparison = c
	h.next(h.healSelf)
}

func (h *hostInquiry) whyNoState() string {
	switch {
	case h.first.evidence.TooLarge:
		return "the state is larger than 16 MiB"
	case h.unsaved:
		return "the game's Save failed"
	}
	return "a peer no longer kept its state of that step"
}
