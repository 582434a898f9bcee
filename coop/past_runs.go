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

// pastRuns are those that the room has moved on from, kept for the players who were away as they
// ended. Every peer keeps them, since any may be the host when such a player is back.
type pastRuns struct {
	// runs are in the order in which they ended.
	runs []*pastRun
	// last is the last ending that this seat has reported.
	last signal.Ending
}

type pastRun struct {
	*run
	// absent had slots, and have not been seen since.
	absent []MemberID
	until  time.Duration
}

// retireRun lets go of the seat's run, and keeps it for the absent if it has ended.
func (s *seat) retireRun() {
	s.noteEnding()
	s.endRecording()
	if s.ended() && s.has(rules.Rejoin) && !s.offline {
		s.past.runs = append(s.past.runs, &pastRun{run: s.run, absent: s.absentPlayers(), until: s.now + s.outageLimit()})
	}
	s.run = nil
}

// absentPlayers lists those who may lack the ending. A guest learns who does not from the next status.
func (s *seat) absentPlayers() (absent []MemberID) {
	h, hosting := s.side.(*hostSide)
	for _, m := range s.roster {
		present := m.ID == s.self || hosting && h.hasEnding(m.ID)
		if s.run.holds(m.ID) && !present {
			absent = append(absent, m.ID)
		}
	}
	return absent
}

// forgetPastRuns keeps a run while one of its absent has a seat. The latest also outlasts an
// outage, for a guest that has its last step but never heard that it was final.
func (s *seat) forgetPastRuns() {
	if len(s.past.runs) == 0 {
		return
	}
	latest := s.past.runs[len(s.past.runs)-1]
	s.past.runs = slices.DeleteFunc(s.past.runs, func(r *pastRun) bool {
		r.absent = slices.DeleteFunc(r.absent, func(id MemberID) bool { return s.member(id) == nil })
		return len(r.absent) == 0 && (r != latest || s.now >= r.until)
	})
}

func (past *pastRuns) notePresent(linked []lobby.Linked) {
	for _, r := range past.runs {
		r.absent = slices.DeleteFunc(r.absent, func(id MemberID) bool {
			return slices.ContainsFunc(linked, func(l lobby.Linked) bool { return l.ID == id })
		})
	}
}

// awaits reports whether a member has yet to come back for an ending.
func (past *pastRuns) awaits(id MemberID) bool {
	return slices.ContainsFunc(past.runs, func(r *pastRun) bool { return slices.Contains(r.absent, id) })
}

// had reports whether a member played in any of the runs.
func (past *pastRuns) had(id MemberID) bool {
	return slices.ContainsFunc(past.runs, func(r *pastRun) bool { return r.holds(id) })
}

// owedRun returns the oldest past run whose ending a guest has a share in and lacks, or nil.
func (h *hostSide) owedRun(p *peer) *run {
	for _, r := range h.past.runs {
		stillInIt := p.hello.Position.Run == r.serial
		missedIt := slices.Contains(r.absent, p.id) && !h.hasSlot(p.id)
		lacksIt := (stillInIt || missedIt) && !p.hello.Finished.Covers(r.serial)
		if r.holds(p.id) && lacksIt {
			return r.run
		}
	}
	return nil
}

// relinkLaggards precedes a return to the lobby. A guest that may lack an ending links again,
// so that its hello says exactly what it has.
func (h *hostSide) relinkLaggards() {
	for _, p := range h.peers {
		owed := h.ended() && h.run.holds(p.id) && !h.hasEnding(p.id)
		inPastRun := p.offered != nil && p.offered != h.run
		switch {
		case !p.linked || !h.has(rules.Rejoin):
		case p.stage != stageLobby && (owed || inPastRun):
			h.dropLink(p)
		case p.stage == stageRun:
			p.hello.Position = lobby.Position{}
		}
	}
}

// hasEnding reports whether a guest is known to have the last step of the host's run. One that
// has fallen silent may have died before its game saw the ending.
func (h *hostSide) hasEnding(id MemberID) bool {
	p := h.peer(id)
	if p == nil || !p.linked || h.now-p.heardAt >= suspectAfter {
		return false
	}
	return p.hello.Finished.Covers(h.run.serial) || h.run.session.Agreed(lockstep.Peer(id))
}

// serveEnding sends a guest the rest of a run that has ended, outside the session.
func (h *hostSide) serveEnding(p *peer, r *run) {
	t, err := r.session.TransferTo(sessionPosition(p.hello.Position), r.save)
	// It is too late to heal the guest, so under healing it had better start from a sound state.
	if errors.Is(err, lockstep.ErrRunOver) || h.has(rules.Healing) {
		if last, lastErr := r.lastSteps(); lastErr == nil {
			t, err = last, nil
		}
	}
	if err == nil {
		t.Done = true
		err = h.sendTransfer(p, t)
	}
	if err != nil {
		h.client.lastErr = err
		h.excuse(p, r)
		return
	}
	p.stage, p.offered = stageEnding, r
	r.tellEnding(p)
}

// excuse lets a guest keep its seat without an ending that cannot be sent.
func (h *hostSide) excuse(p *peer, r *run) {
	p.hello.Finished, p.hello.Position = r.ownEnding(), lobby.Position{}
	h.moveOn(p, r)
	if r == h.run {
		h.awaitRematch(p)
	}
}

// moveOn takes a guest that is done with a run to where the room stands.
func (h *hostSide) moveOn(p *peer, r *run) {
	p.stage, p.offered = stageLobby, nil
	if r != h.run {
		h.past.notePresent([]lobby.Linked{{ID: p.id}})
		h.welcome(p)
		h.repeatNote(p)
	}
}

// hearEnding notes that a guest has reported an ending.
func (h *hostSide) hearEnding(p *peer, ending signal.Ending) {
	if !p.linked {
		return
	}
	p.hello.Finished = ending
	if p.stage == stageEnding && ending.Run == p.offered.serial {
		h.moveOn(p, p.offered)
	}
}
