package coop

import (
	"github.com/coopkit/coopkit/rules"
)

// SeatStatus is where a client's seat stands. It and the three below are what a flow's services report.
type SeatStatus struct {
	// Serial rises with each seat. It is zero with none.
	Serial uint64
	// Connectable says that the client has Rooms, with a seat or without.
	Connectable bool
	// Matched says that the room is that of a match which a search found.
	Matched bool
	// Open says that the player has got into the room, and Online that a server holds that.
	Open, Online bool
	// Host is zero while the room has none.
	Self, Host MemberID
	Term       Term
	// Dedicated says that the present host has no slot.
	Dedicated bool
	// InTouch says that a guest hears its host, or that a host has recovered any run and is not cut off.
	InTouch bool
	// Outage says that the client waits, within the game's grace, for the server or for a host.
	Outage bool
	// NoRematch is the message of that event, once it has come.
	NoRematch string
	// Deserted says that the run has ended, and the host is lost for good.
	Deserted bool
	// Alone says that the player has left the room to play on by itself.
	Alone bool
	// SitsOut says that a guest has left the load or the run under way, and waits for the next.
	SitsOut bool
	// PartySize counts the players of the party: this room's, unless it is a match's.
	PartySize int
	// Enough says that the room has the players and bots for a run.
	Enough bool
	// Failure is set once the seat has failed.
	Failure *Failed
}

// SearchStatus is how far the party's search has come.
type SearchStatus struct {
	Active bool
	Searching
	// Ended is set if the last search came to nothing.
	Ended *SearchEnded
}

// LoadStatus is how far the load of a match has come.
type LoadStatus struct {
	// Active says that a load is under way or held, or that a run is being caught up with.
	Active bool
	// Own says that this player has loaded, and All that the host waits for nobody.
	Own, All bool
	Players  []LoadingPlayer
	// Failure is why this player's last load failed. A guest's seat fails with it.
	Failure *Failed
}

// RunStatus is how far a seat's runs have come.
type RunStatus struct {
	// Run is the id of the run that the player is in, or zero.
	Run RunID
	// From is as in [Started].
	From RunID
	// Keys are that run's players by slot, as in [Frame].
	Keys []PlayerKey
	// Last is the last run that was played to its end.
	Last Ending
	// Failure is set if the game could not start the run. The seat fails with it.
	Failure *Failed
}

// Ending is how a run ended.
type Ending struct {
	Run RunID
	// From and Resumed are as in [Started].
	From    RunID
	Resumed Resumed
	Slot    rules.Slot
	// Keys are the players' by slot, as in [Frame].
	Keys  []PlayerKey
	Steps rules.Step
	// Event is the one that ended it. State is the game's *G, which must not be changed.
	Event rules.Event
	State any
}
