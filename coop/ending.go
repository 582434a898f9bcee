package coop

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/internal/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// askInterval is how often a host asks the server to record an ending.
const askInterval = time.Second

// ending takes a run from its last step to a final result, of which each run id has at most one.
//
// Under migration the last step is not enough, since another host may be playing on from an
// earlier one. It is final once the server has recorded it, which it does only for the present
// host, or once every member who could become host has it too. An ending that can have neither
// becomes that of another run id.
type ending struct {
	// events are the last step's, from the one that ended the run. The app has them once it is final.
	events []Run
	event  rules.Event
	at     time.Duration
	final  bool
	// forkedFrom is the id that the run had, if it has become another.
	forkedFrom RunID
	// noRematch is the message of that event, once it has been sent.
	noRematch string

	// askAt is when the host next asks the server.
	askAt time.Duration
	// quitters have said goodbye for good, though the server may not know.
	quitters []MemberID
	// unheard may have ended the run on a server that has since forgotten it.
	unheard   []MemberID
	doubtedAt time.Duration
}

// pending reports whether the run has had its last step, and may yet be overruled.
func (r *run) pending() bool { return r.over && !r.ending.final }

// ownEnding describes the run as far as this peer has its steps.
func (r *run) ownEnding() signal.Ending {
	return signal.Ending{Run: r.serial, ID: uint64(r.id), Digest: r.session.Position().Digest, Term: r.owner.term}
}

// has reports whether this peer's steps are those of an ending.
func (r *run) has(e signal.Ending) bool {
	return e.Run == r.serial && e.Digest == r.session.Position().Digest
}

// overruled reports whether the run has ended with steps that this peer does not have.
func (r *run) overruled() bool {
	listed := r.owner.listedEnding
	return !r.ending.final && listed.Covers(r.serial) && !r.has(listed)
}

// holds reports whether a member has kept its slot, and so has a share in the result.
func (r *run) holds(id MemberID) bool {
	slot := r.session.SlotOf(lockstep.Peer(id))
	return slot != rules.NoSlot && r.session.Occupant(slot).Standing != lockstep.Gone
}

// reachEnd follows the run's last step.
func (r *run) reachEnd(step rules.Step) {
	s := r.owner
	r.ending.at, r.ending.event = s.now, r.ending.events[0].Event
	if !r.started && r.holds(s.self) {
		r.start(step) // it came back too late to play
	}
	if !s.has(rules.Migration) {
		r.settle(r.id)
		return
	}
	r.decide()
}

func (r *run) tickEnding() {
	s := r.owner
	if len(r.ending.unheard) > 0 {
		r.hearUnheard()
	}
	if r.pending() {
		r.decide()
	}
	if r.overruled() {
		s.seekFinale()
	}
	if !r.ending.final {
		return
	}
	switch side := s.side.(type) {
	case *hostSide:
		side.leaveFinale()
	case *guestSide:
		side.acknowledgeEnding()
	}
	if s.lost && s.phase == PhaseEnded {
		r.tellNoRematch(s.whyLost())
	}
}

// decide makes a pending ending final, if that has become safe.
func (r *run) decide() {
	if listed := r.owner.listedEnding; r.has(listed) {
		r.settle(RunID(listed.ID))
		return
	}
	switch side := r.owner.side.(type) {
	case *guestSide:
		if r.has(side.word) {
			r.settle(RunID(side.word.ID))
		}
	case *hostSide:
		if side.recovery == nil && !r.overruled() {
			side.decide()
		}
	}
}

func (h *hostSide) decide() {
	r := h.run
	trusted := len(r.ending.unheard) == 0
	switch {
	case trusted && !slices.ContainsFunc(h.roster, h.couldOverrule):
		r.settle(r.id)
	case r.session.Status() == lockstep.Over && h.cannotConfirm():
		r.settle(RunID(h.client.draw()))
	case trusted && h.connected && h.now >= r.ending.askAt:
		r.ending.askAt = h.now + askInterval
		h.tellRoom(r.ownEnding())
		if h.now-max(r.ending.at, h.serverHeardAt) >= suspectAfter {
			h.suspectServer()
		}
	}
}

// couldOverrule reports whether the server might name a member host that lacks the last step.
func (h *hostSide) couldOverrule(m lobby.Member) bool {
	gone := slices.Contains(h.run.ending.quitters, m.ID)
	return h.isRival(m) && !gone && !h.run.session.Agreed(lockstep.Peer(m.ID))
}

func (s *seat) isRival(m lobby.Member) bool { return m.ID != s.self && !m.Spectator }

// cannotConfirm reports whether it is no use to wait for the server's word on an ending.
func (h *hostSide) cannotConfirm() bool {
	e, since := &h.run.ending, h.run.ending.at
	if !h.connected {
		since = min(since, h.downAt)
	}
	forgotten := len(e.unheard) > 0 && h.connected && h.now-e.doubtedAt >= returnLimit
	return h.lost || forgotten || h.now-since >= h.outageLimit()
}

// settle makes the ending final under an id, and tells the app and the guests.
func (r *run) settle(id RunID) {
	s := r.owner
	r.rename(id)
	r.ending.final = true
	s.past.last = r.ownEnding()
	for _, e := range r.ending.events {
		r.show(e)
	}
	r.ending.events = nil
	h, hosting := s.side.(*hostSide)
	if !hosting {
		return
	}
	for _, p := range h.peers {
		if p.stage == stageRun || p.stage == stageEnding && p.offered == r {
			r.tellEnding(p)
		}
	}
	h.tellEndingToRoom()
}

// rename has the run go on as another, unless it has that id already.
func (r *run) rename(id RunID) {
	if id == r.id {
		return
	}
	r.id, r.ending.forkedFrom = id, r.id
	if r.started {
		r.tellStarted(r.session.Step())
	}
}

// tellEnding gives a guest the host's word, once there is one to give.
func (r *run) tellEnding(p *peer) {
	if r.ending.final && r.owner.has(rules.Rejoin) {
		p.send(lobby.Ending(r.ownEnding()))
	}
}

// tellEndingToRoom has the server record an ending that became final without it.
func (h *hostSide) tellEndingToRoom() {
	last := h.past.last
	if last.Run != 0 && h.has(rules.Migration) && !h.listedEnding.Covers(last.Run) {
		last.Term = h.term
		h.tellRoom(last)
	}
}

// lacksLastSteps reports whether the run ended while this guest was still catching up, so that
// only a new link will bring it the rest.
func (g *guestSide) lacksLastSteps() bool {
	r := g.run
	if r == nil || r.over || g.word.Run != r.serial {
		return false
	}
	busy := r.inquiry != nil || g.host.receiving != nil || r.session.Step() < r.session.Position().Step
	return !busy && g.now-g.wordAt >= askInterval
}

func (g *guestSide) acknowledgeEnding() {
	if g.word.Run == g.run.serial {
		g.host.send(lobby.Ending(g.past.last))
		g.word = signal.Ending{}
	}
}

// noteRestore doubts a room that has come back from a record, unless this peer saw its server go.
// If it was cut off or asleep by then, the run may have ended in a record that it never had.
func (s *seat) noteRestore(restored uint64) {
	changed := restored != s.restored
	s.restored = restored
	undecided := s.run != nil && !s.ended() && s.has(rules.Migration)
	if !changed || !undecided {
		return
	}
	slept := s.wokeAt != 0 && s.droppedAt < s.wokeAt+deafAfter
	if s.droppedAt == s.downAt && !slept {
		return
	}
	s.run.ending.doubtedAt = s.now
	for _, m := range s.roster {
		if s.isRival(m) && !slices.Contains(s.run.ending.unheard, m.ID) {
			s.run.ending.unheard = append(s.run.ending.unheard, m.ID)
		}
	}
}

// hearUnheard ends the doubt about whoever is in this run again. A guest takes its host's word for all.
func (r *run) hearUnheard() {
	s := r.owner
	r.ending.unheard = slices.DeleteFunc(r.ending.unheard, func(id MemberID) bool {
		if g, ok := s.side.(*guestSide); ok {
			return g.host.linked && g.host.heardAt > s.backAt && r.session.Following()
		}
		p := s.peer(id)
		return p != nil && p.linked && p.heardAt > s.backAt
	})
}

// tellNoRematch says, once, that the room is gone.
func (r *run) tellNoRematch(why string) {
	if r.ending.noRematch == "" {
		r.ending.noRematch = why
		r.owner.emit(NoRematch{Message: why})
	}
}

// closeRoom lets go of a room whose host is lost after the run's end. The result stays.
func (g *guestSide) closeRoom(why string) {
	if g.phase != PhaseEnded {
		return
	}
	g.host.closeLink()
	g.run.tellNoRematch(why)
	g.quitRoom()
}
