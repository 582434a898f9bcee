package coop

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

const (
	// survivorLimit is how long a new host waits for the others to link.
	survivorLimit = 3 * time.Second
	// pullStall is how long a survivor may keep a new host waiting for a part.
	pullStall = 5 * time.Second
)

// recovery is a new host's search for the furthest that the run had come.
type recovery struct {
	// former is the host before, which is not waited for.
	former signal.MemberID
	since  time.Duration
}

// recover continues from the highest term and step among the survivors that link
// in time, so that none of them takes back a step.
func (h *hostSide[G]) recover() {
	for _, p := range h.peers {
		if p.receiving != nil && h.now-p.receiving.movedAt >= pullStall {
			h.distrust(p)
		}
		if p.receiving != nil {
			return
		}
	}
	if h.now-h.recovery.since < survivorLimit && slices.ContainsFunc(h.roster, h.awaits) {
		return
	}
	switch best := h.furthest(); {
	case best != nil:
		best.receiving = &incoming{movedAt: h.now}
		best.send(lobby.Pull{Position: h.position()})
	case h.run == nil:
		h.reopen() // the host was lost before its plan reached anybody
	default:
		h.lead()
	}
}

func (h *hostSide[G]) awaits(m lobby.Member) bool {
	id := signal.MemberID(m.ID)
	p := h.peer(id)
	return id != h.self && id != h.recovery.former && !m.Away && !m.Spectator && (p == nil || !p.linked)
}

// furthest returns the player that is furthest ahead of this peer, if any is.
func (h *hostSide[G]) furthest() (best *peer) {
	position := sessionPosition(h.position())
	for _, p := range h.peers {
		if theirs := sessionPosition(p.hello.Position); p.linked && !h.member(p.id).Spectator && position.Before(theirs) {
			best, position = p, theirs
		}
	}
	return best
}

// distrust treats a survivor that cannot hand over its run as one that has none.
func (h *hostSide[G]) distrust(p *peer) { p.receiving, p.hello.Position = nil, lobby.Position{} }

func (h *hostSide[G]) receivePulled(p *peer, part lobby.Part) {
	t, err := h.receivePart(p, part)
	if err != nil {
		h.client.lastErr = err
		h.distrust(p)
	}
	if err != nil || t == nil {
		return
	}
	if h.applyTransfer(*t) && sessionPosition(h.position()).Before(sessionPosition(p.hello.Position)) {
		h.distrust(p)
	}
}

func (h *hostSide[G]) lead() {
	session, former := h.run.session, h.recovery.former
	if !session.Lead(lockstep.Term(h.term), h.seatOf(h.member(h.self), h.player.Loadout)) {
		return
	}
	h.recovery = nil
	if !h.closed {
		h.tellRoom(signal.Start{})
	}
	h.removeLeavers()
	if p := h.peer(former); p == nil || !p.linked {
		session.StepAway(lockstep.Peer(former))
	}
	for _, p := range h.peers {
		if p.linked {
			h.welcomeToRun(p)
		}
	}
	session.Begin()
	h.run.noteHost()
}

// hasHost reports whether the seat's run is in touch with a host.
func (s *seat[G]) hasHost() bool {
	switch side := s.side.(type) {
	case *hostSide[G]:
		return side.recovery == nil
	case *guestSide[G]:
		return !s.has(rules.Rejoin) || side.hears() && s.run.session.Following()
	}
	return true
}
