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

// finale is the server's copy of a run's last steps. A player who missed them needs it if all
// the others have left by the time that it is back.
type finale struct {
	// leftOn is the connection on which the host has left it, and askedOn that of the last query.
	leftOn, askedOn Conn
	// answered says that the server has answered, at answeredAt. Data is nil if it had none.
	answered   bool
	answeredAt time.Duration
	data       []byte
	// yielded says that this peer has once given up being host for want of it.
	yielded bool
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

// leaveFinale gives the server the last steps, if a player who lacks them has fallen silent.
func (h *hostSide) leaveFinale() {
	r := h.run
	if !h.connected || r.ending.finale.leftOn == h.conn || !r.has(h.listedEnding) {
		return
	}
	needed := slices.ContainsFunc(h.roster, func(m lobby.Member) bool {
		p := h.peer(m.ID)
		silent := p == nil || h.now-p.heardAt >= holdAfter
		return m.ID != h.self && r.holds(m.ID) && silent && !h.hasEnding(m.ID)
	})
	if !needed {
		return
	}
	r.ending.finale.leftOn = h.conn
	t, err := r.lastSteps()
	if err != nil || len(t.Snapshot.State) > maxFinale {
		return
	}
	plain, _ := t.AppendBinary(nil)
	if data := pack.Append(nil, plain); len(plain) <= maxFinale && len(data) <= signal.MaxFinale {
		h.tellRoom(signal.Finale{Run: r.serial, Data: data})
	}
}

// seekFinale turns to the server for the steps of a run that has ended without this peer. A
// guest would rather have them from its host, which can spare it the snapshot.
func (r *run) seekFinale() {
	s, f := r.owner, &r.ending.finale
	g, guest := s.side.(*guestSide)
	switch {
	case guest && g.hears():
	case !f.answered && s.connected && f.askedOn != s.conn:
		f.askedOn = s.conn
		s.tellRoom(signal.Finale{Run: r.serial})
	case !guest || !g.greeted && (s.hostID == 0 || s.now-f.answeredAt >= suspectAfter):
		r.playFinale()
	}
}

func (s *seat) hearFinale(m signal.Finale) {
	if r := s.run; r != nil && r.serial == m.Run {
		f := &r.ending.finale
		f.answered, f.answeredAt, f.data = true, s.now, m.Data
	}
}

// playFinale takes the server's copy into the run, if one has come and is still needed.
func (r *run) playFinale() {
	data := r.ending.finale.data
	if data == nil || !r.overruled() {
		return
	}
	r.ending.finale.data = nil
	var t lockstep.Transfer
	plain, err := pack.Unpack(data, maxFinale)
	if err == nil {
		err = t.UnmarshalBinary(plain)
	}
	if err == nil && uint32(t.Run) == r.serial {
		r.session.Drift()
		err = r.owner.applyTransfer(t, origin{})
	}
	if err != nil {
		r.owner.client.lastErr = err
	}
}

// missedEnding reports whether only another member can give this peer the run's ending.
func (r *run) missedEnding() bool {
	f := &r.ending.finale
	return r.overruled() && f.answered && f.data == nil
}

// yield is all that a host may do with a run that has ended without it. If the server does not
// have the last steps, it makes way for a member who may.
func (h *hostSide) yield() {
	h.run.session.Hold(true)
	switch {
	case h.lost || !h.connected && h.now-h.downAt >= h.outageLimit():
		h.finishAlone(failure(ReasonHostLost, errNoFinale))
	case !h.run.missedEnding() || !h.connected || h.resigned:
	case h.run.ending.finale.yielded || !slices.ContainsFunc(h.roster, h.isRival):
		h.finishAlone(failure(ReasonHostLost, errNoFinale))
	default:
		h.resigned, h.run.ending.finale.yielded = true, true
		h.tellRoom(signal.Leave{Keep: true})
	}
}
