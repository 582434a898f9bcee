package desync

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
)

const (
	// A host waits for acks this long if it is leaving, and else for those that it heals.
	farewellLimit = 2 * time.Second
	resyncLimit   = 20 * time.Second
	// maxStrikes is how often in a row a peer is healed before it is removed.
	maxStrikes = 3
)

// host compares states, heals itself, tells the guests and awaits them.
type host struct {
	check   *Check
	session *lockstep.Host
	stage   stage
	// voters has the host first. It is empty if this peer's session has yet to lead.
	voters []lockstep.Voter

	comparison comparison
	resync     *resync

	// awaited holds the guests whose acks are due by awaitedUntil.
	awaited      map[lockstep.Peer]outcome
	awaitedUntil time.Duration
}

// stage is how far the host has come. It only moves forward.
type stage uint8

const (
	choosing stage = iota
	tracing
	awaitingReplies
	revisiting
	fetchingOdd
	deciding
	resyncing
	awaitingAcks
)

func newHost(c *Check) *host {
	h := &host{check: c, session: c.run.Session.Host()}
	if h.session != nil {
		h.voters = h.session.Voters()
	}
	return h
}

func (h *host) self() lockstep.Voter { return h.voters[0] }

// tick goes through as many stages as it can.
func (h *host) tick() {
	for next := h.work(); next != h.stage; next = h.work() {
		h.stage = next
	}
}

func (h *host) work() stage {
	switch h.stage {
	case choosing:
		return h.choose()
	case tracing:
		return h.trace()
	case awaitingReplies:
		return h.awaitReplies()
	case revisiting:
		return h.revisit()
	case fetchingOdd:
		return h.compare()
	case deciding:
		return h.decide()
	case resyncing:
		return h.finishResync()
	}
	h.awaitAcks()
	return awaitingAcks
}

// decide settles the host's own outcome, on which the guests' depend.
func (h *host) decide() stage {
	c, asked := h.check, h.comparison.asked
	c.outcome = h.outcomeOf(h.self())
	if c.outcome == outcomeResync && len(asked) > 0 && asked[0].reply != nil {
		h.resync = c.newResync(asked[0].Peer, asked[0].reply.Sound, &asked[0].Hash)
	}
	return resyncing
}

func (h *host) outcomeOf(v lockstep.Voter) outcome {
	switch {
	case !h.check.has(rules.Healing):
		return outcomeOver
	case !v.Odd:
		return outcomeSound
	case v.Strikes > maxStrikes:
		return outcomeRemoved
	}
	return outcomeResync
}

func (h *host) finishResync() stage {
	c := h.check
	if h.resync != nil && !h.resync.advance() {
		return resyncing
	}
	if h.resync != nil && h.resync.state == resyncImpossible {
		c.outcome = outcomeRemoved
	}
	// The report passes its reader here too, so that all hold the same.
	stored, _ := c.report.MarshalBinary()
	_ = c.report.UnmarshalBinary(stored)
	c.publish()
	if h.resync != nil {
		h.resync.commit()
	}
	h.tellGuests()
	return awaitingAcks
}

func (h *host) leaving() bool { return h.check.outcome >= outcomeRemoved }

func (h *host) tellGuests() {
	c := h.check
	h.awaited, h.awaitedUntil = map[lockstep.Peer]outcome{}, c.run.Clock.Now+resyncLimit+transferTime(c.size)
	if h.leaving() {
		h.awaitedUntil = c.run.Clock.Now + farewellLimit
	}
	var sound *soundSnapshot
	for _, peer := range c.run.Driver.Peers() {
		if !h.session.Admitted(peer) {
			continue
		}
		r := &result{Report: c.report, Outcome: h.guestOutcome(peer)}
		if r.Outcome == outcomeResync {
			if sound == nil {
				sound = h.soundSnapshot()
			}
			r.Sound = sound
		}
		c.send(peer, message{Result: r})
		if h.leaving() || r.Outcome != outcomeSound {
			h.awaited[peer] = r.Outcome
		}
	}
}

func (h *host) guestOutcome(peer lockstep.Peer) outcome {
	i := slices.IndexFunc(h.voters, func(v lockstep.Voter) bool { return v.Peer == peer })
	switch {
	case h.check.outcome == outcomeOver || h.leaving() && !h.check.has(rules.Migration):
		return outcomeOver
	case i >= 0 && !h.leaving():
		return h.outcomeOf(h.voters[i])
	}
	return outcomeSound
}

// soundSnapshot returns nil if the host is not sound itself. A small state goes as it is now. A large
// one is that of the verdict's step, which is most like one that the odd peer has kept.
func (h *host) soundSnapshot() *soundSnapshot {
	c, game, odd := h.check, h.check.run.Game, h.self().Odd
	switch large := c.size > wholeLimit; {
	case odd && (h.resync == nil || h.resync.state != resyncReady):
		return nil
	case large && odd:
		return c.offerSound(h.resync.from, h.resync.offered.Ended, 0)
	case large && c.own != nil:
		return c.offerSound(c.own, c.endedAt(c.report.Step), 0)
	}
	game.Hash()
	snapshot := game.Hashed(c.run.Session)
	snapshot.State = c.save(game.Current)
	return c.offerSound(snapshot, game.Over, 0)
}

// awaitAcks keeps a host that is leaving from being replaced before its guests
// have the report.
func (h *host) awaitAcks() {
	c := h.check
	for peer := range h.awaited {
		if c.linked(peer) && c.run.Clock.Now < h.awaitedUntil {
			return
		}
	}
	for _, v := range h.voters {
		if h.awaited[v.Peer] == outcomeRemoved {
			c.run.Driver.Remove(v.Peer)
		}
	}
	if !h.leaving() {
		h.session.ResumeChecks()
	}
	c.Close("")
}

func (h *host) limit(from lockstep.Peer) int {
	if h.owesReply(from) != nil {
		return maxReply
	}
	return maxAck
}

func (h *host) receive(from lockstep.Peer, m message) {
	if g := h.owesReply(from); g != nil && m.Reply.within(g.Unproven, m.Step) {
		g.reply = m.Reply
	}
	told, awaited := h.awaited[from]
	if !awaited || m.Ack == nil {
		return
	}
	delete(h.awaited, from)
	if told == outcomeRemoved || told == outcomeResync && m.Ack.Removed {
		h.check.run.Driver.Remove(from)
	}
}

func (r *reply) within(first, last rules.Step) bool {
	return r != nil && slices.IsSorted([]rules.Step{first, r.Earliest, r.Latest, last})
}
