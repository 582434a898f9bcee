package lobby

import (
	"errors"
	"fmt"
	"slices"

	"github.com/coopkit/coopkit/rules"
)

// Plan is the host's proposal of a run.
type Plan struct {
	// Run tells this run's messages from those of any other.
	Run         uint32      `cbor:"1,keyasint"`
	Seed        uint64      `cbor:"2,keyasint"`
	Settings    []byte      `cbor:"3,keyasint,omitempty"`
	Fingerprint Fingerprint `cbor:"4,keyasint"`
	// Seats[i] is slot i. The host has slot 0.
	Seats []Seat `cbor:"5,keyasint"`
	Term  uint32 `cbor:"6,keyasint,omitempty"`
	// Running says that this is a run under way, for a newcomer to check. Its
	// seats then hold only the picks.
	Running bool `cbor:"7,keyasint,omitempty"`
	// DurableID names the run outside its room, where Run means nothing. It is never zero.
	DurableID uint64 `cbor:"8,keyasint"`
	// Files lets a guest name the files in which it differs. See [Game.PlanFor].
	Files Sketch `cbor:"20,keyasint,omitempty"`
}

// Seat is one slot of a plan.
type Seat struct {
	// Member is zero for a bot.
	Member  MemberID   `cbor:"1,keyasint,omitempty"`
	Name    string     `cbor:"2,keyasint"`
	Pick    string     `cbor:"3,keyasint"`
	Loadout []byte     `cbor:"4,keyasint,omitempty"`
	Bot     bool       `cbor:"5,keyasint,omitempty"`
	Claim   uint32     `cbor:"6,keyasint,omitempty"`
	Team    rules.Team `cbor:"7,keyasint,omitempty"`
}

// Slot returns a member's place in the plan.
func (p Plan) Slot(id MemberID) (rules.Slot, bool) {
	i := slices.IndexFunc(p.Seats, func(s Seat) bool { return s.Member == id && !s.Bot })
	return rules.Slot(max(0, i)), i >= 0
}

// Players returns the plan's players as the game is given them.
func (p Plan) Players() []rules.Player {
	players := make([]rules.Player, len(p.Seats))
	for i, s := range p.Seats {
		players[i] = rules.Player{Slot: rules.Slot(i), Team: s.Team, Pick: s.Pick, Loadout: owned(s.Loadout), Bot: s.Bot}
	}
	return players
}

// owned copies bytes for a game to keep. Empty is always nil, as it is on a
// peer that decoded it, or a state that kept it would hash differently there.
func owned(data []byte) []byte { return append([]byte(nil), data...) }

// GameSettings returns the host's settings as the game is given them.
func (p Plan) GameSettings() []byte { return owned(p.Settings) }

// A guest's reasons to refuse a plan, in the order that it checks them.
var (
	ErrLeftOut        = errors.New("the host started without this player")
	ErrTooManyPlayers = errors.New("the run has more players than this copy of the game takes")
	ErrUnknownPick    = errors.New("the run has a pick that this copy of the game lacks")
	ErrMismatch       = errors.New("the host has another game or other content")
)

// Check returns a guest's slot in the plan, or its reason to refuse. A run
// that is under way has no slot for it yet.
func (p Plan) Check(game Game, self MemberID) (rules.Slot, error) {
	slot, seated := p.Slot(self)
	if p.Running {
		slot = rules.NoSlot
	} else if !seated || slot == 0 {
		return 0, ErrLeftOut
	}
	if len(p.Seats) > game.MaxPlayers {
		return 0, fmt.Errorf("%w: %d against %d", ErrTooManyPlayers, len(p.Seats), game.MaxPlayers)
	}
	for _, s := range p.Seats {
		if !slices.Contains(game.Picks, s.Pick) {
			return 0, fmt.Errorf("%w: %q", ErrUnknownPick, s.Pick)
		}
	}
	if p.Fingerprint != game.Fingerprint {
		return 0, fmt.Errorf("%w: %s", ErrMismatch, game.differences(p.Fingerprint, p.Files))
	}
	return slot, nil
}
