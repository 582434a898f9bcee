package room

import (
	"errors"

	"github.com/coopkit/coopkit/internal/server/frames"
	"github.com/coopkit/coopkit/internal/server/record"
	"github.com/coopkit/coopkit/signal"
)

// receive acts on a member's message, or on the error of a frame that held none.
func (r *room) receive(sender *seat, m signal.Message, err error) {
	if err == nil {
		_, relay := m.(signal.Relay)
		_, packet := m.(signal.Packet)
		awaited := r.detector.heardFrom(sender)
		err = r.dispatch(sender, m)
		// Nearly all traffic only passes through, and leaves nothing to settle.
		passed := err == nil && (relay || packet)
		if passed && !awaited && r.hub.now < r.due {
			return
		}
	}
	if refusal, ok := errors.AsType[*signal.Error](err); ok {
		r.expel(sender, refusal)
	}
	r.settle()
}

func (r *room) dispatch(sender *seat, m signal.Message) error {
	switch m := m.(type) {
	case signal.Choose:
		r.choose(sender, m.Pick, sender.Ready)
	case signal.SetReady:
		r.choose(sender, sender.Pick, m.Ready)
	case signal.Rename:
		if r.takesChoices() && m.Name != "" && m.Name != sender.Name {
			sender.Name, r.changed = m.Name, true
		}
	case signal.SetCouch:
		if r.Match == nil && sender.Couch != m.Couch {
			sender.Couch, r.changed = m.Couch, true
		}
	case signal.Ties:
		sender.ties = r.tiesOf(&m)
	case signal.Skip:
		sender.skips = m.Serial
	case signal.Relay:
		return r.relay(sender, m)
	case signal.Packet:
		r.carry(sender, m)
	case signal.Report:
		sender.able, sender.ableUnknown = m.Able, false
		sender.sitsOut = m.SitsOut
		sender.catchingUp = !m.Able && !m.SitsOut
		if m.Term == r.election.term {
			sender.reported, sender.hears = true, m.Hears
		}
	case signal.Alive: // to a probe any message is an answer
		sender.alive(r.hub.now)
	case signal.Vouch:
		r.detector.vouch(m)
	case signal.Leave:
		r.hub.close(sender.conn, nil)
		if m.Keep {
			r.election.disqualify(sender)
			r.drop(sender, false)
		} else {
			r.remove(sender)
		}
	case signal.Return:
		r.party.comeBack(sender, m.Token)
	case signal.Ending:
		r.ending.propose(sender, m)
	case signal.Finale:
		r.ending.handleFinale(sender, m)
	case signal.Start, signal.Lock, signal.Reopen, signal.Dismiss, signal.Listing, signal.Setup, signal.Search, signal.Cancel:
		return r.command(sender, m)
	default:
		return misplaced("a member of a room may not send that")
	}
	return nil
}

func misplaced(why string) error { return &signal.Error{Cause: signal.BadMessage, Text: why} }

// command acts on a message that only the host may send.
func (r *room) command(sender *seat, m signal.Message) error {
	if sender != r.host() {
		if r.election.hostMayChange() {
			return nil // it may have been replaced, and have yet to hear
		}
		return misplaced("only the host may start, lock, reopen, list, set up, search or dismiss")
	}
	r.orders.At = r.revise()
	switch m := m.(type) {
	case signal.Start:
		if r.Match != nil && r.Match.Search.Playlist.Bots && !r.orders.Started {
			r.orders.Slots = r.seats.perTeam(r.Match) // bots keep the other slots for the run
		}
		r.ending.current = r.ending.current && r.orders.Started
		r.over = m.Over
		r.orders.Started, r.changed = true, true
	case signal.Search:
		r.party.search(m)
	case signal.Cancel:
		if m.Serial == r.party.Search.Serial {
			r.party.endSearch(signal.OutcomeCancelled, "")
		}
	case signal.Lock:
		r.changed = r.changed || r.orders.Locked != m.Locked
		r.orders.Locked = m.Locked
	case signal.Reopen:
		r.reopen()
	case signal.Listing:
		r.orders.Listing, r.changed = m, true
	case signal.Setup:
		r.orders.Setup, r.changed = m, true
	case signal.Dismiss:
		return r.kick(sender, m)
	}
	return nil
}

func (r *room) kick(host *seat, m signal.Dismiss) error {
	guest := r.seats.byID(m.Member)
	if guest == host {
		return misplaced("the host may dismiss only a guest")
	}
	if guest == nil || guest.Dedicated {
		return nil
	}
	if uint32(guest.ID) <= r.numbers.floor { // seated before a restart, so an earlier record may list it
		r.removals = r.removals.With(record.Removal{Member: guest.ID, By: host.ID, Term: r.election.term, At: r.orders.At})
	}
	r.kicks = r.kicks.With(record.Kick{Member: guest.ID, At: r.orders.At, Cause: m.Cause, Detail: m.Detail, Text: m.Text})
	r.expel(guest, &signal.Error{Cause: m.Cause, Text: m.Text, Detail: m.Detail})
	return nil
}

// takesChoices is false after the start. A choice is then forgiven, since it may have crossed that on the way.
func (r *room) takesChoices() bool { return !r.orders.Started || r.LateJoin }

func (r *room) choose(s *seat, pick string, ready bool) {
	if r.takesChoices() && (s.Pick != pick || s.Ready != ready) {
		s.Pick, s.Ready = pick, ready
		r.changed = true
	}
}

func (r *room) reopen() {
	r.orders.Started, r.changed = false, true
	for _, s := range r.seats {
		s.Ready = false
	}
}

func (r *room) relay(sender *seat, m signal.Relay) error {
	to := r.seats.byID(m.Peer)
	fromHost, toHost := sender == r.host(), to == r.host()
	switch {
	case to == nil: // it left, and the sender has yet to hear
	case !fromHost && !toHost && r.election.hostMayChange(): // one of them may just have been the host
	case fromHost == toHost:
		return misplaced("relays go between the host and a guest")
	case to.connected():
		r.hub.out.Send(to.conn, frames.EncodeRelay(sender.ID, m.Data))
	}
	return nil
}

// carry ignores a packet that has nowhere to go, since many are on their way at
// each change of the room.
func (r *room) carry(sender *seat, m signal.Packet) {
	to := r.seats.byID(m.Peer)
	if to == nil || to.Away || r.hub.config.NoRelay {
		return
	}
	if fromHost, toHost := sender == r.host(), to == r.host(); fromHost != toHost {
		m.Peer = sender.ID
		r.hub.send(to.conn, m)
	}
}
