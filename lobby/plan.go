package lobby

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// RunID names a run for good, also outside its room. Zero is no run.
type RunID uint64

// String returns the id as 16 hexadecimal digits.
func (id RunID) String() string { return fmt.Sprintf("%016x", uint64(id)) }

// Plan is the host's proposal of a run.
type Plan struct {
	Run         lockstep.Serial `cbor:"1,keyasint"`
	Seed        uint64          `cbor:"2,keyasint"`
	Settings    []byte          `cbor:"3,keyasint,omitempty"`
	Fingerprint Fingerprint     `cbor:"4,keyasint"`
	// Seats[i] is slot i. The host of a new run has slot 0, unless it is dedicated.
	Seats []lockstep.Seat `cbor:"5,keyasint"`
	Term  lockstep.Term   `cbor:"6,keyasint,omitempty"`
	// Running says that the state comes as a snapshot: of a run under way, whose seats
	// then hold only the picks, or of a save.
	Running bool  `cbor:"7,keyasint,omitempty"`
	ID      RunID `cbor:"8,keyasint"`
	// Host is zero unless it is dedicated.
	Host    MemberID `cbor:"9,keyasint,omitempty"`
	Resumed Resumed  `cbor:"10,keyasint,omitzero"`
	// Files lets a guest name the files in which it differs. See [Game.PlanFor].
	Files Sketch `cbor:"20,keyasint,omitempty"`
}

// Slot returns the place of a member's first player in the plan, or [rules.NoSlot].
func (p Plan) Slot(id MemberID) rules.Slot {
	if i := slices.IndexFunc(p.Seats, func(s lockstep.Seat) bool { return s.Peer == id && s.LocalIndex == 0 && !s.Bot }); i >= 0 {
		return rules.Slot(i)
	}
	return rules.NoSlot
}

// GameSetup returns the plan as a game's New is given it.
func (p Plan) GameSetup(c *content.Set) rules.Setup {
	players := make([]rules.Player, len(p.Seats))
	for i, s := range p.Seats {
		players[i] = s.Player(rules.Slot(i))
	}
	return rules.Setup{Content: c, Seed: p.Seed, Settings: owned(p.Settings), Players: players}
}

// Session returns what a member starts its session with.
func (p Plan) Session(spec rules.Spec, self MemberID) lockstep.Config {
	config := lockstep.Config{Spec: spec, Run: p.Run, Term: p.Term, Seats: p.Seats, Host: p.host(), Self: self, Watch: self == p.Host}
	if slot := p.Slot(self); slot != rules.NoSlot {
		config.Claim = p.Seats[slot].Claim
	}
	return config
}

func (p Plan) host() MemberID { return cmp.Or(p.Host, p.Seats[0].Peer) }

// owned copies bytes for a game to keep. Empty is always nil, as it is on a
// peer that decoded it, or a state that kept it would hash differently there.
func owned(data []byte) []byte { return append([]byte(nil), data...) }

// Validate refuses a plan that no host would make. [Decode] has called it.
func (p Plan) Validate() error {
	switch {
	case len(p.Seats) == 0 || p.Seats[0].Bot && p.Host == 0 && !p.Running:
		return errors.New("a plan has no host")
	case p.ID == 0:
		return errors.New("a plan has no run id")
	}
	return p.checkLimits()
}

func (p Plan) checkLimits() error {
	if !p.Fingerprint.fits() || len(p.Settings) > MaxSettings || len(p.Seats) > rules.MaxSlots {
		return errLimits
	}
	for _, s := range p.Seats {
		long := max(len(s.Name), len(s.Pick)) > maxText || len(s.Loadout) > MaxLoadout
		if long || s.Team >= rules.MaxSlots || s.LocalIndex >= rules.MaxLocalPlayers {
			return errLimits
		}
	}
	return nil
}

// A guest's reasons to refuse a plan, in the order that it checks them.
var (
	ErrLeftOut        = errors.New("the host started without this player")
	ErrTooManyPlayers = errors.New("the run has more players than this copy of the game takes")
	ErrUnknownPick    = errors.New("the run has a pick that this copy of the game lacks")
	ErrMismatch       = errors.New("the host has another game or other content")
)

// Check returns a guest's reason to refuse the plan, or nil. A run that is under way has no slot for it yet.
func (p Plan) Check(game Game, self MemberID) error {
	if !p.Running && (p.Slot(self) == rules.NoSlot || self == p.host()) {
		return ErrLeftOut
	}
	if len(p.Seats) > game.MaxPlayers {
		return fmt.Errorf("%w: %d against %d", ErrTooManyPlayers, len(p.Seats), game.MaxPlayers)
	}
	for _, s := range p.Seats {
		if !slices.Contains(game.Picks, s.Pick) {
			return fmt.Errorf("%w: %q", ErrUnknownPick, s.Pick)
		}
	}
	if p.Fingerprint != game.Fingerprint {
		return fmt.Errorf("%w: %s", ErrMismatch, game.differences(p.Fingerprint, p.Files))
	}
	return nil
}
