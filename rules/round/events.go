package round

import "github.com/coopkit/coopkit/rules"

// LoadingBegan says that the ready check has opened.
type LoadingBegan struct{ Players Set }

// Started says that a round is in game. The first has Number 1.
type Started struct {
	Number  uint32
	Players Set
}

// Stopped says that a round was called off, by [StopCalled] or [CheckEmptied].
type Stopped struct{ Result }

// Ended says that a round was played out, to [AllCompleted], [AllGone] or
// [TimeUp]. Unlike [rules.Ended], it does not end the run.
type Ended struct{ Result }

// Result is a round as it stood before its sets were cleared.
type Result struct {
	Reason Reason
	// Players is the active set, or the check of a round that never began.
	Players   Set
	Completed Order
}

// LobbyPlayerAdded says that a player has joined the lobby.
type LobbyPlayerAdded struct{ Slot rules.Slot }

// LobbyPlayerRemoved says that a player in the lobby has left it, or the run.
// [Round.Start] empties the lobby without it.
type LobbyPlayerRemoved struct{ Slot rules.Slot }

// GamePlayerRemoved says that an active player has left the round, or the run.
type GamePlayerRemoved struct{ Slot rules.Slot }

// PlayerCompleted gives a player's place, from 1.
type PlayerCompleted struct {
	Slot  rules.Slot
	Place int
}

// TimerUpdated says that the timer has a new duration, has started, is held or
// runs again. Counting down is no event: a view reads [Round.TimeLeft].
type TimerUpdated struct{ Timer }
