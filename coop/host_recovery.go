package coop

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/internal/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

const (
	// survivorLimit is how long a new host waits for the others to link.
	survivorLimit = 3 * time.Second
	// A survivor has pullLimit to hand over its run, and a second more for each
	// pullRate bytes that it has sent.
	pullLimit = 5 * time.Second
	pullRate  = 50 << 10
)

// recovery is a new host's search for the furthest that the run had come.
type recovery struct {
	// former is the host before, which is not waited for.
	former MemberID
	// asked is the survivor that was last pulled from.
	asked MemberID
	since time.Duration
	// believed holds the players who were there as the term began, and have not
	// failed to hand over what they claimed.
	believed []lobby.Member
}

// recover continues from the highest term and step among the survivors that link
// in time, so that none of them takes back a step.
func (h *hostSide) recover() {
	for _, p := range h.peers {
		if p.receiving != nil && h.now-p.receiving.askedAt >= pullLimit+time.Duration(len(p.receiving.data)/pullRate)*time.Second {
			h.distrust(p)
		}
		if p.receiving != nil {
			return
		}
	}
	if slices.ContainsFunc(h.roster, h.awaits) {
		return
	}
	best := h.furthest()
	if best == nil && h.mayHaveMissedEnd() && h.recallEnd() {
		return
	}
	switch {
	case best != nil && best.hello.Position.Run != h.position().Run && !h.hasMatchOf(best.hello):
	case best != nil:
		best.receiving = &incoming{askedAt: h.now}
		h.recovery.asked = best.id
		best.send(lobby.Pull{Position: h.position()})
	case h.run == nil:
		h.reopen() // the host was lost before its plan reached anybody
	case h.ended() && !h.closed && slices.ContainsFunc(h.peers, func(p *peer) bool { return p.linked }):
		h.openLobby() // the others have gone on from that run
	default:
		h.lead()
	}
}

func (h *hostSide) awaits(m lobby.Member) bool {
	switch {
	case m.ID == h.self || m.Spectator || h.linkedTo(m.ID):
		return false
	case h.justReturned():
		return true // the outage may have been everybody's, and this peer only the first back
	}
	return m.ID != h.recovery.former && !m.Away && h.now-h.recovery.since < survivorLimit
}

// furthest returns the player that is furthest ahead of this peer, if any is.
func (h *hostSide) furthest() (best *peer) {
	position := sessionPosition(h.position())
	for _, p := range h.peers {
		if theirs := sessionPosition(p.hello.Position); p.linked && h.believes(p) && position.Before(theirs) {
			best, position = p, theirs
		}
	}
	return best
}

func (h *hostSide) believes(p *peer) bool {
	at := p.hello.Position
	overruled := h.listedEnding.Covers(at.Run) && at.Digest != h.listedEnding.Digest
	if overruled || h.run == nil && !h.closed { // no run is to be carried on from there
		return false
	}
	return p.hello.Fingerprint == h.game.Fingerprint && p.hello.Position.Term < h.term && p.hello.DurableID != 0 &&
		slices.ContainsFunc(h.recovery.believed, func(m lobby.Member) bool { return m.ID == p.id && !m.Spectator })
}

// distrust passes over a survivor for the rest of the recovery.
func (h *hostSide) distrust(p *peer) {
	p.receiving = nil
	h.recovery.believed = slices.DeleteFunc(h.recovery.believed, func(m lobby.Member) bool { return m.ID == p.id })
}

// receivePulled hears each survivor out once, whatever comes of it.
func (h *hostSide) receivePulled(p *peer, part lobby.Part) {
	had := h.position().Run
	t, err := h.receivePart(p, part)
	if err == nil && t != nil {
		err = h.applyTransfer(*t, origin{RunID(p.hello.DurableID), p.hello.Settings})
	}
	if err == nil && t != nil && h.position().Run != had {
		h.setup.Settings = p.hello.Settings
		h.inheritKeys(p)
	}
	if err != nil {
		h.client.lastErr = err
	}
	if err != nil || t != nil {
		h.distrust(p)
	}
}

func (h *hostSide) lead() {
	session, former := h.run.session, h.recovery.former
	if !session.Lead(lockstep.Term(h.term), h.seatOf(h.member(h.self), h.player.Loadout)) {
		return
	}
	if slot := session.SlotOf(lockstep.Peer(h.self)); slot != rules.NoSlot && session.Occupant(slot).Standing == lockstep.Gone && !h.ended() {
		// The steps that it fetched had put it out. Leaving names another successor.
		h.fail(failure(ReasonRemoved, lockstep.ErrSeatGone))
		return
	}
	h.recovery = nil
	if !h.closed {
		h.tellRoom(signal.Start{})
	}
	h.removeLeavers()
	if !h.linkedTo(former) {
		session.StepAway(lockstep.Peer(former))
	}
	for _, p := range h.peers {
		if p.linked {
			h.welcome(p)
		}
	}
	session.Begin()
	h.run.noteHost()
}

// hearOdd takes a survivor's word on who was found odd, since this peer may have missed that verdict.
// It does so only as the term begins, or one guest could take the others' votes away at any time.
func (h *hostSide) hearOdd(p *peer) {
	at := p.hello.Position
	survivor := h.run != nil && at.Run == h.run.serial && at.Term < h.term && h.hasSlot(p.id)
	if survivor && (h.recovery != nil || h.now-h.since < returnLimit) {
		h.run.session.NoteOdd(lockstep.Slots(p.hello.Odd))
		p.hello.Odd = 0
	}
}

// hasHost reports whether the seat's run is in touch with a host.
func (s *seat) hasHost() bool {
	switch side := s.side.(type) {
	case *hostSide:
		cutOff := side.standing && s.has(rules.Rejoin)
		return side.recovery == nil && !cutOff
	case *guestSide:
		return !s.has(rules.Rejoin) || side.hears() && s.run.session.Following()
	}
	return true
}
