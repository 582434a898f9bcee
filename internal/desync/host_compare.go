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
	// enoughToCompare is how many bytes that differ are fetched for those.
	enoughToCompare = 32 << 10
)

const tooLate = "the other peer's state did not come in time"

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
	// own is the host's state of the step that first has named.
	own []byte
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
	if late && c.age() < replyLimit+2*c.extraWork() {
		return awaitingReplies
	}
	for _, g := range k.asked {
		if g.reply != nil && (k.first == nil || g.reply.Latest < k.first.reply.Latest) {
			k.first = g
		}
	}
	switch {
	case k.first == nil && late:
		return h.giveUp(tooLate)
	case k.first == nil:
		return h.giveUp("the other peer has gone")
	case k.first.reply.Latest == c.report.Step && c.own != nil:
		return h.fetchOdd(c.own.State)
	}
	k.resimulation = c.resimulate(k.first.reply.Latest)
	return revisiting
}

// revisit makes the host's state of the step that the guest has named.
func (h *host) revisit() stage {
	if !h.comparison.resimulation.advance(nil) {
		return revisiting
	}
	return h.fetchOdd(h.comparison.resimulation.saved())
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

// fetchOdd asks for what of the guest's state the host's own lacks. The start of that will do,
// unless the game has a Save of its own, which may be read only as a whole.
func (h *host) fetchOdd(own []byte) stage {
	first, enough := h.comparison.first, maxState
	h.narrow()
	if own == nil || first.reply.State == nil {
		return h.giveUp(h.whyNoState(own))
	}
	if diff.ReadsStart(own) {
		enough = enoughToCompare
	}
	h.comparison.own = own
	h.check.beginFetch(first.Peer, toCompare, first.reply.State, own, enough)
	return fetchingOdd
}

func (h *host) compare() stage {
	c, first := h.check, h.comparison.first
	if c.fetching() {
		return fetchingOdd
	}
	if c.fetch.state == nil {
		return h.giveUp(tooLate)
	}
	compared := &replay.Comparison{
		Sound: replay.Side{Slot: h.self().Slot, Platform: c.run.Header.Platform, Unsteady: h.comparison.unsteady},
		Odd:   replay.Side{Slot: first.Slot, Platform: first.reply.Platform, Unsteady: first.reply.Unsteady},
	}
	// An odd host that an odd guest parts from first was still sound then.
	if !first.Odd {
		compared.Sound, compared.Odd = compared.Odd, compared.Sound
	}
	fields, more := diff.SavedStart(h.comparison.own, c.fetch.state, c.fetch.known, maxFields)
	for _, f := range fields {
		if !first.Odd {
			f.A, f.B = f.B, f.A
		}
		compared.Fields = append(compared.Fields, replay.Field{Path: f.Path, Sound: f.A, Odd: f.B})
	}
	compared.More, c.report.Comparison = more, compared
	return deciding
}

func (h *host) whyNoState(own []byte) string {
	switch {
	case len(own) > maxState:
		return "the state is larger than 64 MiB"
	case h.check.unsaved:
		return "the game's Save failed"
	}
	return "a peer no longer kept its state of that step"
}
