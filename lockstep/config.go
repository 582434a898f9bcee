package lockstep

import (
	"fmt"
	"math"
	"slices"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// Serial numbers a room's runs. It tells a run's messages from those of an earlier run on the same link.
type Serial uint32

// Term numbers a room's hosts, from 0, as raft numbers its leaders. It rises with each
// migration: by one, or by a leap if the server has restarted since the last.
type Term uint32

// Peer names a member of the room, with or without a slot.
type Peer = signal.MemberID

// NoPeer stands for the absent player of a slot that a save has brought.
const NoPeer Peer = math.MaxUint32

// Claim tells apart the programs that have held one peer's seat, each of which
// numbers its presses and commands from 0.
type Claim uint32

// Seat is a player, and the peer that plays it unless it is a bot.
type Seat struct {
	Peer    Peer       `cbor:"1,keyasint,omitempty"`
	Name    string     `cbor:"2,keyasint"`
	Pick    string     `cbor:"3,keyasint"`
	Loadout []byte     `cbor:"4,keyasint,omitempty"`
	Bot     bool       `cbor:"5,keyasint,omitempty"`
	Claim   Claim      `cbor:"6,keyasint,omitempty"`
	Team    rules.Team `cbor:"7,keyasint,omitempty"`
	Key     rules.Key  `cbor:"8,keyasint,omitzero"`
	// LocalIndex tells apart the players at one peer.
	LocalIndex rules.LocalIndex `cbor:"9,keyasint,omitempty"`
	// Couch has the peer's further players, for [Host.Admit] and [Session.Lead]. A [Config] lists
	// each by itself, as [Seat.Players] does.
	Couch []LocalPlayer `cbor:"-"`
}

// Player returns the seat as the game is given it, in memory that the game may keep.
func (s Seat) Player(slot rules.Slot) rules.Player {
	return rules.Player{Slot: slot, Key: s.Key, LocalIndex: s.LocalIndex, Team: s.Team, Pick: s.Pick, Loadout: owned(s.Loadout), Bot: s.Bot}
}

// Config is what all peers of a run agree on, and which of them this one is.
type Config struct {
	Spec rules.Spec
	Run  Serial
	Term Term
	// Seats[i] has slot i at the start.
	Seats      []Seat
	Host, Self Peer
	// Claim is this program's. Unless it is that of Self's seat, the player starts away and must rejoin.
	Claim Claim
	// Watch makes this peer a spectator, or a dedicated host. That needs no slot, is never
	// outvoted in a desync, and simulates nothing while it is alone.
	Watch bool
	// CPU may be nil, for a processor that always has time.
	CPU CPU
}

func (c Config) checkSeats() error {
	if len(c.Seats) > c.Spec.MaxPlayers {
		return fmt.Errorf("lockstep: %d players in a game for %d", len(c.Seats), c.Spec.MaxPlayers)
	}
	dedicated := c.Watch && c.Self == c.Host
	if !dedicated && !slices.ContainsFunc(c.Seats, func(s Seat) bool { return s.Peer == c.Self && s.LocalIndex == 0 && !s.Bot }) {
		return fmt.Errorf("lockstep: peer %d has no slot", c.Self)
	}
	return nil
}

func (c Config) alone() bool {
	return c.Self == c.Host && !slices.ContainsFunc(c.Seats, func(s Seat) bool { return s.Peer != c.Self && s.Peer != NoPeer && !s.Bot })
}
