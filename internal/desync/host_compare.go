package desync

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/diff"
	"github.com/coopkit/coopkit/internal/sim"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
)

const (
	// replyLimit is how long after a verdict the guests' states may come.
	replyLimit = 10 * time.Second
	// maxAsked is the most guests that send one. Where all differ, a few will do.
	maxAsked = 4
	// maxFields is the most that a report lists.
	maxFields = 32
)

// comparison is the host's search for the first state that differs.
type comparison struct {
	// asked holds a guest of each hash but the host's, with a sound one first.
	asked []*asked
	// first is the one that differed soonest.
	first        *asked
	request      request
	resimulation *resimulation
	// unsteady says that the host's steps gave another hash the second time.
	unsteady bool
}

type asked struct {
	lockstep.Voter
	reply *reply
}

// choose picks the guests to compare with.
func (h *host) choose() stage {
	c, k := h.check, &h.comparison
	if len(h.voters) == 0 {
		c.Close("the host changed")
		return choosing
	}
	// One guest that does not answer must not keep the host from ever being healed.
	self, guests := h.self(), h.voters[1:]
	turn := self.Strikes % max(1, len(guests))
	for _, odd := range []bool{false, true} {
		for _, v := range slices.Concat(guests[turn:], guests[:turn]) {
			known := v.Hash == self.Hash || slices.ContainsFunc(k.asked, func(a *asked) bool { return a.Hash == v.Hash })
			wanted := v.Odd == odd && !known && len(k.asked) < maxAsked
			if wanted && c.linked(v.Peer) {
				k.asked = append(k.asked, &asked{Voter: v})
			}
		}
	}
	if len(k.asked) == 0 || self.Odd && k.asked[0].Odd {
		k.asked = nil
		return h.giveUp("the peers that differ from the host have gone")
	}
	k.resimulation = c.resimulate(c.report.Step)
	return tracing
}

func (h *host) giveUp(note string) stage {
	h.check.report.Note = note
	return deciding
}

// trace hashes each of the host's states on the way to the verdict's, and sends the requests.
func (h *host) trace() stage {
	c, k := h.check, &h.comparison
	if !k.resimulation.advance(h.addToTrace) {
		return tracing
	}
	k.unsteady = k.resimulation.unsteady
	if !k.resimulation.arrived {
		k.request.Trace = nil
	}
	for _, g := range k.asked {
		if c.linked(g.Peer) {
			k.request.Unproven = g.Unproven
			k.request.WantsSnapshot = h.self().Odd && !g.Odd && c.has(rules.Healing)
			c.send(g.Peer, message{Request: &k.request})
		}
	}
	return awaitingReplies
}

func (h *host) addToTrace(step rules.Step, state *sim.State) {
	r := &h.comparison.request
	if len(r.Trace) == 0 {
		r.From = step
	}
	r.Trace = binary.LittleEndian.AppendUint64(r.Trace, uint64(h.check.run.Game.Funcs.Hash(state)))
}

// owesReply returns the guest at a peer if its reply is yet to come.
func (h *host) owesReply(peer lockstep.Peer) *asked {
	for _, g := range h.comparison.asked {
		if g.Peer == peer && g.reply == nil && h.stage <= awaitingReplies {
			return g
		}
	}
	return nil
}

func (h *host) awaitReplies() stage {
	c, k := h.check, &h.comparison
	late := slices.ContainsFunc(k.asked, func(g *asked) bool { return g.reply == nil && c.linked(g.Peer) })
	if late && c.age() < replyLimit {
		return awaitingReplies
	}
	for _, g := range k.asked {
		if g.reply != nil && (k.first == nil || g.reply.Latest < k.first.reply.Latest) {
			k.first = g
		}
	}
	switch {
	case k.first == nil && late:
		return h.giveUp("the other peer's state did not come in time")
	case k.first == nil:
		return h.giveUp("the other peer has gone")
	case k.first.reply.Latest == c.report.Step && c.own != nil:
		return h.compare(c.own.State)
	}
	k.resimulation = c.resimulate(k.first.reply.Latest)
	return revisiting
}

// revisit makes the host's state of the step that the guest has named.
func (h *host) revisit() stage {
	if !h.comparison.resimulation.advance(nil) {
		return revisiting
	}
	return h.compare(h.comparison.resimulation.saved())
}

// narrow raises the report's earliest step, if every other hash has had its say.
func (h *host) narrow() {
	report, k := &h.check.report, &h.comparison
	earliest := k.first.reply.Earliest
	for _, claim := range report.Claims {
		i := slices.IndexFunc(k.asked, func(g *asked) bool { return g.Hash == claim.Hash && g.reply != nil })
		if i >= 0 {
			earliest = min(earliest, k.asked[i].reply.Earliest)
		} else if claim.Hash != h.self().Hash {
			earliest = min(earliest, report.Earliest)
		}
	}
	report.Earliest, report.Latest = earliest, k.first.reply.Latest
}

func (h *host) compare(own []byte) stage {
	c, first := h.check, h.comparison.first
	h.narrow()
	if own == nil || first.reply.State == nil {
		return h.giveUp(h.whyNoState())
	}
	compared := &replay.Comparison{
		Sound: replay.Side{Slot: h.self().Slot, Platform: c.run.Header.Platform, Unsteady: h.comparison.unsteady},
		Odd:   replay.Side{Slot: first.Slot, Platform: first.reply.Platform, Unsteady: first.reply.Unsteady},
	}
	// An odd host that an odd guest parts from first was still sound then.
	sound, odd := own, first.reply.State
	if !first.Odd {
		compared.Sound, compared.Odd = compared.Odd, compared.Sound
		sound, odd = odd, sound
	}
	fields, more := diff.Saved(sound, odd, maxFields)
	for _, f := range fields {
		compared.Fields = append(compared.Fields, replay.Field{Path: f.Path, Sound: f.A, Odd: f.B})
	}
	compared.More, c.report.Comparison = more, compared
	return deciding
}

func (h *host) whyNoState() string {
	switch {
	case h.comparison.first.reply.TooLarge:
		return "the state is larger than 16 MiB"
	case h.check.unsaved:
		return "the game's Save failed"
	}
	return "a peer no longer kept its state of that step"
}
