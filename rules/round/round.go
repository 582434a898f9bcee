// Package round gives a game rounds: a lobby, a ready check, a timer and an end.
//
// A [Round] is a plain value in the game's state. The game's Step calls
// [Round.Step] first, and then turns its players' inputs into calls such as
// [Round.Ready] and [Round.Complete]. Only Round.Step begins or ends a round,
// so the order of those calls never decides how one ends, and every peer sees
// each change on the same step.
//
// Call the methods that change a round only from the game's New or Step. A player asks
// for a change with a press or a command. The last Ready, the last Complete and a Stop
// take effect on the next step.
//
// # Phases
//
//   - [Idle]: players gather with [Round.JoinLobby], and [Round.Start] opens the ready
//     check. After a round the lobby has only those who called [Round.Queue].
//   - [Loading]: the round begins when all in the check are ready. An empty check never
//     begins one, and a Stop wins over a beginning.
//   - [InGame]: players call [Round.Complete] or [Round.Leave], until the round ends for
//     a [Reason] that is not in Round.Off.
//
// The check has no time limit. To go on without slow players, call Leave for each of
// Round.Awaited. Bots have no input, so the game calls Ready for them. A round cannot
// tell an empty slot from a taken one, so name only real players.
//
// # Players who come and go
//
// A player who leaves the run, even for a while, is taken out of the lobby, the check and
// the active set. Start and JoinCheck pass it over, and it keeps its place in
// Round.Completed. With Round.AwaitsAway, one who may be back stays in the check.
//
// A player who returns or joins late is not in the round until the game calls JoinLobby
// or JoinCheck. A new player in a reused slot has no place: the last occupant's place
// becomes [rules.NoSlot], and the others keep theirs.
//
// # Events
//
// The methods emit this package's events, such as [Started] and [Ended]. None of them
// ends the run. A late joiner sees none from before its entry, so draw from the state.
package round

import (
	"errors"
	"fmt"

	"github.com/coopkit/coopkit/rules"
)

// A call that returns one of these has changed nothing.
var (
	// ErrNobody is a start with no player.
	ErrNobody = errors.New("round: there is nobody to start with")
	// ErrRunning is a start while a round is loading or in game.
	ErrRunning = errors.New("round: a round is running already")
	// ErrLobbyClosed is a change to the lobby while a round is loading or in game.
	ErrLobbyClosed = errors.New("round: the lobby is not open")
	// ErrNoPlayer is a slot that no run has, or whose player has left the run.
	ErrNoPlayer = errors.New("round: no player is in that slot")
)

// Round is one round after another. The zero value is idle, with an empty
// lobby, no timer and every end on. Assignment copies it, the default Save
// keeps it, and a step without events allocates nothing.
//
// Its fields are exported to be saved and read. Set the first two, and leave the rest to
// the methods.
type Round struct {
	// Off holds the ends that are turned off, such as TimeUp | AllGone.
	// StopCalled cannot be.
	Off Reason
	// AwaitsAway keeps a player who may be back in a ready check, as not ready, so that a reload does not cost it the round.
	AwaitsAway bool `cbor:",omitzero" coop:"added"`

	Phase Phase
	// Number counts the rounds that have begun.
	Number uint32

	// Lobby is who the next start takes. While a round is on, only [Round.Queue] adds to it.
	Lobby Set
	// Check is who is in the ready check, and Awaited those of them who are
	// not ready yet.
	Check, Awaited Set
	// Active is who is in the game, having completed or not.
	Active    Set
	Completed Order
	// Absent is who has left the run, for a while or for good.
	Absent Set

	Timer Timer
	// Stopping says that Stop was called, and the next step will act on it.
	Stopping bool
}

// JoinLobby is [Round.Queue] while the round is idle, and otherwise fails with [ErrLobbyClosed].
func (r *Round) JoinLobby(slot rules.Slot, out *rules.Events) error {
	if r.Phase != Idle {
		return ErrLobbyClosed
	}
	return r.Queue(slot, out)
}

// Queue adds a player to the lobby, unless it is there. While a round is on, that is for the
// next one. It fails with [ErrNoPlayer].
func (r *Round) Queue(slot rules.Slot, out *rules.Events) error {
	switch {
	case !r.present(slot):
		return noPlayer(slot)
	case !r.Lobby.Has(slot):
		r.Lobby |= only(slot)
		out.Emit(LobbyPlayerAdded{slot})
	}
	return nil
}

// LeaveLobby takes a player out of the lobby, if it is there. While a round is on it
// fails with [ErrLobbyClosed], unless the player has queued.
func (r *Round) LeaveLobby(slot rules.Slot, out *rules.Events) error {
	if !r.unqueue(slot, out) && r.Phase != Idle {
		return ErrLobbyClosed
	}
	return nil
}

func (r *Round) unqueue(slot rules.Slot, out *rules.Events) bool {
	queued := r.Lobby.Has(slot)
	if queued {
		r.Lobby &^= only(slot)
		out.Emit(LobbyPlayerRemoved{slot})
	}
	return queued
}

// Start closes the lobby, and opens the ready check for its players and any
// further ones. Those who have left the run are passed over. It fails with
// [ErrRunning], [ErrNobody], or [ErrNoPlayer] for a slot that no run has.
func (r *Round) Start(out *rules.Events, further ...rules.Slot) error {
	if r.Phase != Idle {
		return ErrRunning
	}
	players := r.Lobby
	for _, slot := range further {
		if slot >= rules.MaxSlots {
			return noPlayer(slot)
		}
		players |= only(slot) &^ r.Absent
	}
	if players == 0 {
		return ErrNobody
	}
	r.Phase, r.Lobby = Loading, 0
	r.Check, r.Awaited = players, players
	out.Emit(LoadingBegan{players})
	return nil
}

// JoinCheck adds a player to a ready check under way, and reports whether it
// did. Joining twice, or with no check open, has no effect.
func (r *Round) JoinCheck(slot rules.Slot) bool {
	if r.Phase != Loading || !r.present(slot) || r.Check.Has(slot) {
		return false
	}
	r.Check |= only(slot)
	r.Awaited |= only(slot)
	return true
}

// Ready marks a player as ready, and reports whether the check awaited it.
func (r *Round) Ready(slot rules.Slot) bool {
	awaited := r.Awaited.Has(slot) && r.present(slot)
	if awaited {
		r.Awaited &^= only(slot)
	}
	return awaited
}

// Complete gives a player the next place, and reports whether it did: only one
// who is [Playing] can complete.
func (r *Round) Complete(slot rules.Slot, out *rules.Events) bool {
	if r.Status(slot) != Playing {
		return false
	}
	r.Completed.add(slot)
	out.Emit(PlayerCompleted{slot, r.Completed.Place(slot)})
	return true
}

// Leave takes a player out of the check or the game, or else the lobby, and reports
// whether it was in one. The player stays in the run, and keeps any place.
func (r *Round) Leave(slot rules.Slot, out *rules.Events) bool {
	switch {
	case r.Check.Has(slot):
		r.Check &^= only(slot)
		r.Awaited &^= only(slot)
	case r.Active.Has(slot):
		r.Active &^= only(slot)
		out.Emit(GamePlayerRemoved{slot})
	default:
		return r.unqueue(slot, out)
	}
	return true
}

// Stop has the next [Round.Step] stop the round, whether it is loading or in
// game. It reports whether there is one to stop.
func (r *Round) Stop() bool {
	r.Stopping = r.Phase != Idle
	return r.Stopping
}

func (r *Round) present(slot rules.Slot) bool { return slot < rules.MaxSlots && !r.Absent.Has(slot) }

func noPlayer(slot rules.Slot) error { return fmt.Errorf("%w: %d", ErrNoPlayer, slot) }
