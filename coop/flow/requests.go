package flow

import (
	"slices"

	"github.com/coopkit/coopkit/coop"
)

// Request asks for an event by name, and reports whether it was followed or sent on to the
// host. One that is illegal now, or that only the flow raises, is dropped.
func (f *Flow) Request(e Event) bool { return f.do(func() bool { return f.request(e) }) }

// requestIn is a handle's request, which is void once its state is over.
func (f *Flow) requestIn(state State, e Event) bool {
	return f != nil && f.do(func() bool { return f.state == state && f.request(e) })
}

// Deploy walks to matchmaking from the menu, the party, the lobby, the report or a fault,
// and reports whether every request on the way was taken.
func (f *Flow) Deploy() bool {
	return f.do(func() bool {
		if !slices.Contains([]State{StateMainMenu, StateParty, StateLobby, StateAfterAction, StateFault}, f.state) || f.options.Passive {
			return false
		}
		route, _ := Route(f.state, StateMatchmaking)
		for _, e := range route {
			if f.answerTo(e) == drop && f.guest() {
				f.forward(e) // it is legal once the host has followed the one before
			} else if !f.request(e) {
				return false
			}
		}
		return true
	})
}

// Join leaves any room for a friend's, and from then on follows its host. If that fails the
// flow is back at the menu, with a [Fault].
func (f *Flow) Join(code string, options coop.JoinOptions) bool {
	return f.do(func() bool {
		if f.options.Passive || f.state == StateShutdown {
			return false
		}
		options.Loadout = f.takeLoadout(options.Loadout)
		f.services.Lobby.Join(code, options)
		return true
	})
}

// WalkAway gives up the seat in any state, even one with no request for that. The player
// goes on as its own offline host, or in its party after a match among strangers.
func (f *Flow) WalkAway() bool {
	return f.do(func() bool {
		if f.options.Passive || !f.seated() {
			return false
		}
		f.finish()
		f.giveUpSeat()
		f.retreat(EventAbandon, EventAbort, EventCancel)
		return true
	})
}

// Fail enters [StateFault] over an error of the game's own, and leaves any room.
func (f *Flow) Fail(err error) bool { return f.do(func() bool { return f.failOver(err) }) }

func (f *Flow) failIn(state State, err error) bool {
	return f != nil && f.do(func() bool { return f.state == state && f.failOver(err) })
}

func (f *Flow) failOver(err error) bool {
	return err != nil && !f.state.has(final) && f.fail(EventFail, FaultGame, err.Error(), nil)
}

// answer is what becomes of a request.
type answer uint8

const (
	drop answer = iota
	follow
	// walkAway gives up the seat, and then follows.
	walkAway
	// forward is allowed by the host, and plead only tells it.
	forward
	plead
)

func (f *Flow) answerTo(e Event) answer {
	out, legal := f.state.edge(e)
	switch {
	case !legal || out.by == byFlow:
		return drop
	case f.options.Passive:
		if !f.seated() && !out.to.has(hosted) {
			return follow
		}
		return drop
	case e == EventAbandon, e == EventToLobby && f.seat.Matched:
		return walkAway
	case !f.guest(), !out.to.has(hosted) && out.by == byAnyone:
		return follow
	case e == EventToLobby && (f.seat.returned || !f.seat.led):
		return follow
	case slices.Contains(f.seat.guestsMay, e):
		return forward
	case out.by == byAnyone:
		return walkAway
	}
	return plead
}

func (f *Flow) request(e Event) bool {
	switch f.answerTo(e) {
	case drop:
		return false
	case forward, plead:
		f.forward(e)
		return true
	case walkAway:
		f.giveUpSeat()
	}
	return f.fire(e)
}

func (f *Flow) forward(e Event) { f.services.Network.Ask(note{Event: e}.encode()) }

// offered returns the requests that would have an effect now.
func (f *Flow) offered() (events []Event) {
	for _, out := range f.state.row().edges {
		if a := f.answerTo(out.event); a != drop && a != plead {
			events = append(events, out.event)
		}
	}
	return events
}
