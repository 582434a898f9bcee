package round

import (
	"fmt"

	"github.com/coopkit/coopkit/rules"
)

// Phase is how far a round has come.
type Phase uint8

// The phases. The lobby is open while Idle, and the ready check while Loading.
const (
	Idle Phase = iota
	Loading
	InGame
)

func (p Phase) String() string { return nameOf(uint8(p), "phase", "idle", "loading", "in game") }

// Status is where one player stands.
type Status uint8

// The statuses. A player in the ready check is InCheck, ready or not.
const (
	NotInRound Status = iota
	InLobby
	InCheck
	Playing
	Completed
)

func (s Status) String() string {
	return nameOf(uint8(s), "status", "not in the round", "in the lobby", "loading", "playing", "completed")
}

// Status derives a player's status from the sets. Any slot may be asked about,
// a spectator's too.
func (r *Round) Status(slot rules.Slot) Status {
	switch {
	case r.Completed.Place(slot) > 0:
		return Completed
	case r.Active.Has(slot):
		return Playing
	case r.Check.Has(slot):
		return InCheck
	case r.Lobby.Has(slot):
		return InLobby
	}
	return NotInRound
}

func nameOf(value uint8, kind string, names ...string) string {
	if int(value) < len(names) {
		return names[value]
	}
	return fmt.Sprintf("%s %d", kind, value)
}
