package flow

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/wire"
	"github.com/coopkit/coopkit/signal"
)

// noticeGap paces what a host is told of requests that it does not allow.
const noticeGap = time.Second

// authority keeps the host in charge of its room. It publishes a host's state, and decides
// what becomes of each request, this player's or a guest's.
type authority struct {
	*env
	seat     *seat
	machine  *machine
	follower *follower

	// published says that the guests have been sent the present state.
	published  bool
	quietUntil time.Duration
}

func (a *authority) reset() { a.published, a.quietUntil = false, 0 }

// republish makes the next publish send the state again.
func (a *authority) republish() { a.published = false }

// publish sends the guests the present state, if this player hosts and has not yet.
func (a *authority) publish() {
	state, visit, fault := a.machine.state, &a.machine.visit, a.machine.fault
	shared := state.has(hosted) || visit.by == EventDisband
	if a.published || !shared || !a.seat.hosting() {
		return
	}
	a.published = true
	a.seat.seq = max(a.seat.seq, uint64(a.seat.Term)<<termShift) + 1
	left := min(max(0, visit.deadline-a.now), longestCountdown)
	m := message{Seq: a.seat.seq, State: state, Event: visit.by, Left: left, GuestsMay: a.GuestsMay}
	m.Total = min(max(0, visit.total), longestCountdown)
	switch {
	case state == StateMatchmaking:
		m.Queued = a.seat.searching()
	case state == StateAfterAction && a.seat.returned:
		m.State = StateLobby // the report is of another room's match
	case fault != nil && fault.At == visit.since:
		m.Detail = clip(fault.Detail)
	}
	a.Services.Network.Publish(wire.Marshal(m))
}

// receive answers a guest's request.
func (a *authority) receive(from coop.MemberID, e Event) {
	out, legal := a.machine.state.edge(e)
	switch {
	case !legal || out.by == byFlow:
	case slices.Contains(a.GuestsMay, e):
		a.request(e)
	case a.now >= a.quietUntil:
		a.quietUntil = a.now + noticeGap
		for _, p := range a.Services.Lobby.Room().Players {
			if p.ID == from {
				a.news.push(Notice{signal.CleanName(p.Name) + " asks for: " + string(e)})
			}
		}
	}
}

// verdict is what becomes of a request.
type verdict uint8

const (
	drop verdict = iota
	follow
	// walkAway gives up the seat, or a guest's part in what its party does, and then follows.
	walkAway
	// forward sends the host a request that it allows, and suggest one that it is only told of.
	forward
	suggest
)

func (a *authority) judge(e Event) verdict {
	out, legal := a.machine.state.edge(e)
	leavesRoom := !out.to.has(hosted)
	switch s := a.seat; {
	case !legal || out.by == byFlow:
		return drop
	case a.Passive && leavesRoom && !s.held():
		return follow
	case a.Passive:
		return drop
	case e == EventAbandon, e == EventToLobby && s.Matched:
		return walkAway
	case !s.guest(), leavesRoom && out.by == byAnyone:
		return follow
	case e == EventToLobby && (s.returned || !a.follower.led()):
		return follow
	case a.follower.mayAsk(e):
		return forward
	case out.by == byAnyone:
		return walkAway
	}
	return suggest
}

// request reports whether an event was followed or sent on to the host.
func (a *authority) request(e Event) bool {
	switch a.judge(e) {
	case drop:
		return false
	case forward, suggest:
		a.ask(e)
		return true
	case walkAway:
		a.walkAway(e)
	}
	return a.machine.fire(e)
}

func (a *authority) walkAway(e Event) {
	s := a.seat
	party, keepsGuests := a.Services.Lobby.(PartyLobby)
	guestOfParty := s.guest() && !s.Matched && s.Failure == nil
	if !keepsGuests || !guestOfParty {
		s.giveUp()
		return
	}
	party.SitOut()
	a.follower.dropPending()
	s.returned = e == EventAbandon
}

func (a *authority) ask(e Event) { a.Services.Network.Ask(wire.Marshal(message{Event: e})) }

// offered returns the requests that would have an effect now.
func (a *authority) offered() (events []Event) {
	for _, out := range a.machine.state.row().edges {
		if v := a.judge(out.event); v != drop && v != suggest {
			events = append(events, out.event)
		}
	}
	return events
}
