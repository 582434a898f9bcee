package room

import (
	"time"

	"github.com/coopkit/coopkit/internal/server/frames"
	"github.com/coopkit/coopkit/signal"
)

func (t turn) dispatch(r *room, sender *member, m signal.Message) error {
	switch m := m.(type) {
	case signal.Choose:
		r.choose(sender, m.Pick, sender.Ready)
	case signal.SetReady:
		r.choose(sender, sender.Pick, m.Ready)
	case signal.Relay:
		return r.relay(sender, m, t.out)
	case signal.Packet:
		t.carry(r, sender, m)
	case signal.Report:
		r.report(sender, m)
	case signal.Alive: // to a probe any message is an answer
		sender.alive(t.now)
	case signal.Vouch:
		t.vouch(r, m)
	case signal.Leave:
		t.leave(r, sender, m.Keep)
	case signal.Return:
		t.comeBack(r, sender, m.Token)
	case signal.Ending:
		t.recordEnding(r, sender, m)
	case signal.Finale:
		t.handleFinale(r, sender, m)
	case signal.Start, signal.Lock, signal.Reopen, signal.Dismiss, signal.Listing, signal.Setup, signal.Search, signal.Cancel:
		return t.command(r, sender, m)
	default:
		return misplaced("a member of a room may not send that")
	}
	return nil
}

// command acts on a message that only the host may send.
func (t turn) command(r *room, sender *member, m signal.Message) error {
	if sender != r.host {
		if r.Migrate || r.matchmade() {
			return nil // it may have been unseated, and have yet to hear
		}
		return misplaced("only the host may start, lock, reopen, list, set up, search or dismiss")
	}
	r.orders.At = t.revise(r)
	switch m := m.(type) {
	case signal.Start:
		r.start()
	case signal.Search:
		t.search(r, m)
	case signal.Cancel:
		if m.Serial == r.party.Search.Serial {
			t.endSearch(r, signal.OutcomeCancelled, "")
		}
	case signal.Lock:
		r.lock(m.Locked)
	case signal.Reopen:
		r.reopen()
	case signal.Listing:
		r.orders.Listing, r.changed = m, true
	case signal.Setup:
		r.orders.Setup, r.changed = m, true
	case signal.Dismiss:
		if m.Member == sender.ID {
			return misplaced("the host may dismiss only a guest")
		}
		if guest := r.byID(m.Member); guest != nil {
			r.noteOusting(guest)
			r.noteKick(m)
			t.expel(r, guest, &signal.Error{Cause: m.Cause, Text: m.Text, Detail: m.Detail})
		}
	}
	return nil
}

func misplaced(why string) error {
	return &signal.Error{Cause: signal.BadMessage, Text: why}
}

// inert reports whether a message leaves a room with nothing to settle: a relay
// or a packet does, unless it answers a probe.
func (r *room) inert(sender *member, m signal.Message, now time.Duration) bool {
	_, relay := m.(signal.Relay)
	_, packet := m.(signal.Packet)
	return (relay || packet) && now < r.due && !sender.silent && !sender.probes.unanswered && !r.probes.unanswered
}

func (r *room) relay(sender *member, m signal.Relay, out Outbox) error {
	switch to := r.byID(m.Peer); {
	case to == nil: // it left, and the sender has yet to hear
	case (r.Migrate || r.matchmade()) && sender != r.host && to != r.host: // one of them may just have been the host
	case (sender == r.host) == (to == r.host):
		return misplaced("relays go between the host and a guest")
	case to.connected():
		out.Send(to.conn, frames.EncodeRelay(sender.ID, m.Data))
	}
	return nil
}

// carry ignores a packet that has nowhere to go, since many are on their way at
// each change of the room.
func (t turn) carry(r *room, sender *member, m signal.Packet) {
	to := r.byID(m.Peer)
	if !t.config.NoRelay && to != nil && to.connected() && (sender == r.host) != (to == r.host) {
		m.Peer = sender.ID
		t.out.Send(to.conn, signal.Encode(m))
	}
}
