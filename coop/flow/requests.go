package flow

import "github.com/coopkit/coopkit/coop"

// do runs a call of the game's on a flow that is up to date, and reacts to what it changed.
func (f *Flow) do(call func() bool) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.advance()
	defer f.advance()
	return call()
}

// Request asks for an event by name, and reports whether it was followed or sent on to the
// host. One that is illegal now, or that only the flow raises, is dropped.
func (f *Flow) Request(e Event) bool { return f.do(func() bool { return f.authority.request(e) }) }

// requestIn is a handle's request, which is void once its state is over.
func (f *Flow) requestIn(state State, e Event) bool {
	return f != nil && f.do(func() bool { return f.machine.state == state && f.authority.request(e) })
}

// Deploy walks to matchmaking from the menu, the party, the lobby, the report or a fault,
// and reports whether every request on the way was taken.
func (f *Flow) Deploy() bool {
	return f.do(func() bool {
		if !f.machine.state.is(StateMainMenu, StateParty, StateLobby, StateAfterAction, StateFault) || f.env.Passive {
			return false
		}
		route, _ := Route(f.machine.state, StateMatchmaking)
		for _, e := range route {
			if f.authority.judge(e) == drop && f.seat.guest() {
				f.authority.ask(e) // it is legal once the host has followed the one before
			} else if !f.authority.request(e) {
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
		if f.env.Passive || f.machine.state == StateShutdown {
			return false
		}
		options.Loadout = f.seat.takeLoadout(options.Loadout)
		f.env.Services.Lobby.Join(code, options)
		return true
	})
}

// WalkAway gives up the seat in any state, even one with no request for that. The player
// goes on as its own offline host, or in its party after a match among strangers.
func (f *Flow) WalkAway() bool {
	return f.do(func() bool {
		if f.env.Passive || !f.seat.held() {
			return false
		}
		f.machine.finish()
		f.seat.giveUp()
		f.machine.retreat(EventAbandon, EventAbort, EventCancel)
		return true
	})
}

// Fail enters [StateFault] over an error of the game's own, and leaves any room.
func (f *Flow) Fail(err error) bool { return f.do(func() bool { return f.failWith(err) }) }

func (f *Flow) failIn(state State, err error) bool {
	return f != nil && f.do(func() bool { return f.machine.state == state && f.failWith(err) })
}

func (f *Flow) failWith(err error) bool {
	return err != nil && !f.machine.state.has(final) && f.machine.fail(EventFail, FaultGame, err.Error(), nil)
}
