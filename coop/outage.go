package coop

import (
	"errors"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/internal/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

const (
	// holdAfter is the silence that shows a link to have gone with the server.
	holdAfter = 250 * time.Millisecond
	// dialPatience is how long a new connection may take before the server counts as unheard.
	dialPatience = time.Second
	// returnLimit is how long peers that shared an outage may take to notice its end.
	returnLimit = 10 * time.Second
)

// GoOnAlone stops waiting for the others, after [Reconnecting]. The player gives up its seat in
// the room, and plays on from its own state as another run: [Started] gives the new id, and the
// other players leave on the next step. It is ignored unless the run stands still.
func (c *Client[G]) GoOnAlone() {
	c.order(func(s *seat) {
		if s.run != nil && s.run.hostless {
			s.run.wantsAlone = true
		}
	})
}

// outageLimit is how long a run waits for the network.
func (s *seat) outageLimit() time.Duration { return s.client.spec.Grace + returnLimit }

// lobbyLimit is how long a seat with no run waits for the server.
func (s *seat) lobbyLimit() time.Duration {
	if s.has(rules.Rejoin) {
		return max(lobbyOutage, s.outageLimit())
	}
	return lobbyOutage
}

// noteReturn follows the first roster on each connection.
func (s *seat) noteReturn() {
	if s.run != nil && s.now-s.downAt >= suspectAfter {
		s.returnedAt = s.now
	}
}

// justReturned reports whether others who shared this peer's outage may still be on their way.
func (s *seat) justReturned() bool {
	return !s.lost && s.returnedAt != 0 && s.now-s.returnedAt < returnLimit
}

// watchOutage holds the run while the host hears neither a guest nor the server. To play on
// would be to play without the others, who may have a new host by now.
func (h *hostSide) watchOutage() {
	h.standing = !h.run.over && h.isCutOff()
	h.run.session.Hold(h.standing)
	if !h.standing || !h.has(rules.Rejoin) {
		return
	}
	since := h.downAt
	for _, p := range h.peers {
		if h.run.holds(p.id) {
			since = max(since, p.heardAt)
		}
	}
	graceOver := !h.connected && h.now-since >= h.outageLimit()
	// With no room, only the links that are open can bring a guest back.
	hopeless := h.lost && h.now-since >= silenceLimit
	if graceOver || hopeless {
		h.goOnAlone()
	}
}

func (h *hostSide) isCutOff() bool {
	serverHeard := h.connected || !h.lost && h.failures == 0 && h.now-h.downAt < dialPatience
	// Once the server is back, the guests get a moment to be.
	resuming := h.standing && h.connected && h.now-h.backAt < suspectAfter
	if h.offline || serverHeard && !resuming {
		return false
	}
	if !h.has(rules.Rejoin) {
		return h.awaitsRelay()
	}
	hearsGuest := slices.ContainsFunc(h.peers, func(p *peer) bool {
		limit := deafAfter
		if p.needsServer() || h.standing {
			limit = holdAfter
		}
		return p.linked && h.run.holds(p.id) && h.now-p.heardAt < limit
	})
	hasGuest := slices.ContainsFunc(h.roster, func(m lobby.Member) bool { return m.ID != h.self && h.run.holds(m.ID) })
	return hasGuest && !hearsGuest
}

// awaitsRelay reports whether a host without rejoin has lost all its guests with the server
// that carried their links. It waits no longer than they would.
func (h *hostSide) awaitsRelay() bool {
	if h.droppedBy == nil || h.lost || h.now-h.droppedAt >= silenceLimit {
		return false
	}
	waits := false
	for _, p := range h.peers {
		if !h.hasSlot(p.id) {
			continue
		}
		if !p.needsServer() || p.stage == stageRun && h.now-p.heardAt < holdAfter {
			return false
		}
		waits = true
	}
	return waits
}

// mayFinishAlone reports whether a guest that gives up has an ending to lose by it: one that
// nobody has confirmed, or one that it missed.
func (r *run) mayFinishAlone() bool { return r.started && (r.pending() || r.overruled()) }

// finishAlone plays out a run that the others have left, or else fails the seat.
func (s *seat) finishAlone(otherwise Failed) {
	r := s.run
	s.playFinale()
	switch {
	case r.has(s.listedEnding):
		// It has the real ending after all, and only has to play it.
	case r.pending() && s.player.Spectate:
		r.settle(RunID(s.client.draw()))
	case !s.goOnAlone():
		s.fail(otherwise)
	}
}

var errAlone = errors.New("this player has gone on alone")

// goOnAlone makes the seat the host of a run of its own, with another id, and reports whether it could.
func (s *seat) goOnAlone() bool {
	r := s.run
	if !r.started || r.ending.final || !r.holds(s.self) {
		return false
	}
	s.quitRoom()
	s.client.lastErr = errAlone
	s.roster = []lobby.Member{*s.member(s.self)}
	s.closed, s.listedEnding = true, signal.Ending{}
	r.ending.unheard = nil
	r.stranded, r.lapse = nil, nil
	r.rename(RunID(s.client.draw()))
	s.changeHost(s.self, s.term+1)
	r.term = lockstep.Term(s.term) // that is no migration
	return true
}

// quitRoom gives up the place in the room, and keeps the run.
func (s *seat) quitRoom() {
	if !s.lost {
		s.tellRoom(signal.Leave{})
		s.retireConn()
		s.lost = true
	}
}

// hostLost says who is gone, as far as a guest can know.
func (s *seat) hostLost() Failed {
	p := s.peer(s.hostID)
	silent := p != nil && s.now-p.heardAt >= deafAfter && (p.linked || s.has(rules.Rejoin))
	var err error
	switch {
	case s.lost && s.roomEnded() || !silent:
		return failure(ReasonHostLost, lockstep.ErrHostLost)
	case s.connected:
		err = errors.New("the host cannot be heard: its connection or this player's is down")
	default:
		err = errors.New("this player can reach neither the host nor the server")
	}
	f := failure(ReasonHostLost, err)
	f.Cause = signal.Unreachable
	return f
}

// roomEnded reports whether it is the room that is gone, and not only this seat's place in it.
func (s *seat) roomEnded() bool {
	e, ok := errors.AsType[*signal.Error](s.lostBy)
	return ok && (e.Cause == signal.HostLeft || e.Cause == signal.UnknownCode)
}

// whyLost says why a seat has no room.
func (s *seat) whyLost() string {
	switch {
	case s.lostBy == nil:
		return errAlone.Error()
	case s.roomEnded() && s.hostID != s.self:
		return "the host has left the room"
	}
	return "this player has lost its place in the room: " + s.lostBy.Error()
}
