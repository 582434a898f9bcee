package coop

import (
	"errors"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/internal/lockstep"
	"github.com/coopkit/coopkit/internal/pack"
	"github.com/coopkit/coopkit/signal"
)

// maxFinale is the largest that is worth packing, in the hope that it then fits the server's limit.
const maxFinale = 16 * signal.MaxFinale

// finale is the server's copy of the last steps of the room's ended run. A player who missed them
// needs it if all the others have left by the time that it is back.
type finale struct {
	// leftOn is the connection on which the host has left it, and askedOn that of the last query.
	leftOn, askedOn Conn
	askedAt         time.Duration
	// answered says that the server has answered, at answeredAt. Kept is nil if it had none.
	answered   bool
	answeredAt time.Duration
	kept       *keptFinale
	// yielded says that this peer has once given up being host for want of it.
	yielded bool
}

type keptFinale struct {
	lobby.Finale
	steps lockstep.Transfer
}

var errNoFinale = errors.New("the run has ended, and its last steps are not kept")

// lastSteps returns the last state that was kept before the end, and the steps from there.
func (r *run) lastSteps() (lockstep.Transfer, error) {
	marks := r.recent.from(r.session.Step())
	if len(marks) < 2 || !r.over || r.session.IsOdd(lockstep.Peer(r.owner.self)) {
		return lockstep.Transfer{}, errNoFinale
	}
	from := *marks[0].Snapshot
	from.State = marks[0].saved
	if copied := marks[0].copied; copied != nil {
		state, err := r.state.Save(copied)
		if err != nil {
			return lockstep.Transfer{}, err
		}
		from.State = state
	}
	var records [][]byte
	for _, m := range marks {
		for steps := m.steps; len(steps) > 0; {
			records = append(records, steps.take())
		}
	}
	return r.session.Finale(&from, records), nil
}

// leaveFinale gives the server the last steps, if a player may come back for them.
func (h *hostSide) leaveFinale() {
	r := h.run
	mayLeave := h.connected && h.finale.leftOn != h.conn && r.has(h.listedEnding)
	if !mayLeave || !h.needsFinale() {
		return
	}
	h.finale.leftOn = h.conn
	t, err := r.lastSteps()
	if err != nil || len(t.Snapshot.State) > maxFinale {
		return
	}
	transfer, _ := t.AppendBinary(nil) // it never fails
	plain := lobby.Finale{Plan: r.plan(), Keys: h.keys, Transfer: transfer}.Encode()
	data := pack.Append(nil, plain)
	if len(plain) <= maxFinale && len(data) <= signal.MaxFinale {
		h.tellRoom(signal.Finale{Run: r.serial, Data: data})
	}
}

// needsFinale reports whether a player lacks the last steps and is not about to have them, or
// the host is the last to hold them and would lose them in a reload.
func (h *hostSide) needsFinale() bool {
	deserted := len(h.run.members) > 1 && !slices.ContainsFunc(h.roster, h.isRival)
	return deserted || slices.ContainsFunc(h.roster, h.missesEnd)
}

func (h *hostSide) missesEnd(m lobby.Member) bool {
	if m.ID == h.self || !h.run.holds(m.ID) || h.hasEnding(m.ID) {
		return false
	}
	p := h.peer(m.ID)
	playing := h.run.session.Playing().Has(h.run.session.SlotOf(lockstep.Peer(m.ID)))
	following := p != nil && p.stage == stageRun && h.now-p.heardAt < holdAfter
	return !playing || !following
}

func (s *seat) askForFinale(serial uint32) {
	if f := &s.finale; s.connected && f.askedOn != s.conn {
		f.askedOn, f.askedAt = s.conn, s.now
		s.tellRoom(signal.Finale{Run: serial})
	}
}

func (s *seat) hearFinale(m signal.Finale) {
	f := &s.finale
	if f.askedOn == nil || f.kept != nil {
		return
	}
	f.answered, f.answeredAt = true, s.now
	if m.Data == nil {
		return
	}
	kept, err := readFinale(m.Data)
	if err != nil {
		s.client.lastErr = err
	} else if uint32(kept.steps.Run) == m.Run {
		f.kept = kept
	}
}

func readFinale(data []byte) (kept *keptFinale, err error) {
	plain, err := pack.Unpack(data, maxFinale)
	if err != nil {
		return nil, err
	}
	kept = &keptFinale{}
	kept.Finale, err = lobby.DecodeFinale(plain)
	if err != nil {
		return nil, err
	}
	return kept, kept.steps.UnmarshalBinary(kept.Transfer)
}

// seekFinale turns to the server for the steps of a run that has ended without this peer. A
// guest would rather have them from its host, which can spare it the snapshot.
func (s *seat) seekFinale() {
	g, guest := s.side.(*guestSide)
	hostIsLate := s.hostID == 0 || s.now-s.finale.answeredAt >= suspectAfter
	switch {
	case guest && g.hears():
	case s.finale.kept == nil:
		s.askForFinale(s.run.serial)
	case !guest || !g.greeted && hostIsLate:
		s.playFinale()
	}
}

// playFinale takes the server's copy into the run, if one has come and is still needed.
func (s *seat) playFinale() {
	kept := s.finale.kept
	if kept == nil || s.run != nil && !s.run.overruled() {
		return
	}
	s.finale.kept = nil
	if h, hosting := s.side.(*hostSide); hosting && h.recovery == nil {
		s.changeHost(s.self, s.term) // it must lead anew, from other steps
	}
	if s.run != nil {
		s.run.session.Drift()
	}
	if err := s.applyTransfer(kept.steps, originOf(kept.Plan)); err != nil {
		s.client.lastErr = err
		return
	}
	s.learnKeys(kept.Keys)
}

// mayHaveMissedEnd reports whether the program has taken a seat back, and has seen nothing of a
// run that has ended in its room.
func (s *seat) mayHaveMissedEnd() bool {
	sawNoRun := s.run == nil && s.past.last.Run == 0
	return s.claim > 1 && sawNoRun && s.listedEnding.Run != 0
}

// recallEnd has such a program, now that it hosts, fetch that run from the server. It reports
// whether the host must wait for that.
func (h *hostSide) recallEnd() (waits bool) {
	h.askForFinale(h.listedEnding.Run)
	waited := h.now - max(h.recovery.since, h.finale.askedAt)
	if !h.finale.answered {
		return waited < survivorLimit
	}
	kept := h.finale.kept
	if kept == nil || !kept.hasPlayer(h.self) {
		return false
	}
	if !h.loadMatch(kept.Plan.Settings) {
		return waited < h.loadTimeout()
	}
	if _, err := kept.Plan.Check(h.loadedGame(), h.self); err == nil {
		h.playFinale()
	}
	return false
}

func (k *keptFinale) hasPlayer(id MemberID) bool {
	return k.steps.Snapshot != nil && slices.ContainsFunc(k.steps.Snapshot.Occupants(), func(o lockstep.Occupant) bool {
		return MemberID(o.Peer) == id && o.Standing != lockstep.Gone
	})
}

// missedEnding reports whether only another member can give this peer the run's ending.
func (r *run) missedEnding() bool {
	f := &r.owner.finale
	return r.overruled() && f.answered && f.kept == nil
}

// yield is all that a host may do with a run that has ended without it. If the server does not
// have the last steps, it makes way for a member who may.
func (h *hostSide) yield() {
	h.run.session.Hold(true)
	switch {
	case h.lost || !h.connected && h.now-h.downAt >= h.outageLimit():
		h.finishAlone(failure(ReasonHostLost, errNoFinale))
	case !h.run.missedEnding() || !h.connected || h.resigned:
	case h.finale.yielded || !slices.ContainsFunc(h.roster, h.isRival):
		h.finishAlone(failure(ReasonHostLost, errNoFinale))
	default:
		h.resigned, h.finale.yielded = true, true
		h.tellRoom(signal.Leave{Keep: true})
	}
}
