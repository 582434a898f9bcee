// Package rules is what a game implements to be played with coopkit.
//
// A game is a state G and a [CoopRules] that makes and advances it. Only inputs
// cross the network, so the same setup and inputs must give the same state on
// every machine: New and Step may not read a clock, use global randomness or
// depend on the order of a map.
//
// Embedding [Defaults] leaves Spec, New and Step to write.
package rules

import (
	"encoding/hex"

	"github.com/coopkit/coopkit/content"
)

// CoopRules is a game whose state is the struct G. The kit calls its methods
// one at a time.
type CoopRules[G any] interface {
	// The shared half gives the same results on all peers.

	// Spec describes the game. It is read once.
	Spec() Spec
	// Picks lists what the lobby offers, such as heroes. The first is given to
	// a player who picks nothing, or something that is not listed.
	Picks(c *content.Set) []string
	// New makes the state that step 0 starts from.
	New(s Setup, out *Events) (*G, error)
	// Step advances the state by one step. The slices of in are reused
	// afterwards: copy what the state keeps.
	Step(g *G, in PlayerInputs, out *Events)
	// State says how the state is hashed, saved and copied. It is read once.
	State() State[G]

	// The local half is one player's view, and must not change the state.

	// Settled reports whether the game has no more use for an answer, so that
	// the kit stops sending it. Copies are still in flight by then and reach
	// Step later, so an answer must name the offer that it is for.
	Settled(g *G, slot Slot, answer []byte) bool
	// Choosing reports whether the game awaits this player's answer.
	Choosing(g *G, slot Slot) bool
	// LocalEvent rewords an event for this player, or hides it with false. At a machine with
	// several players it is asked for each in turn, until one sees the event.
	LocalEvent(e Event, me Local) (Event, bool)
	// RunEnded reports whether an event of Step, as it was emitted, ends the
	// run. The step that emitted it is the last.
	RunEnded(e Event) bool
}

// Setup is all that a run starts from. It is the same on every peer.
type Setup struct {
	// Content is nil for a game without any.
	Content *content.Set
	// Seed is for the game's own generator, which belongs in the state.
	Seed uint64
	// Settings are the host's, in a form that the game chooses.
	Settings []byte
	// Players[i] has slot i.
	Players []Player
}

// Team numbers a side in a match that a search found, from 0.
type Team uint8

// Key names a player for good: it is the public half of an Ed25519 key. The zero
// value is a bot, or a player who has proven none.
type Key [32]byte

// String returns the key in hexadecimal.
func (k Key) String() string { return hex.EncodeToString(k[:]) }

// LocalIndex numbers the players at one machine, from 0.
type LocalIndex uint8

// MaxLocalPlayers is the most players at one machine.
const MaxLocalPlayers = 8

// Player is the occupant of a slot.
type Player struct {
	Slot Slot
	// Key is the one that the player proved as it took the slot. The players at one machine
	// share it, and LocalIndex tells them apart.
	Key        Key        `cbor:",omitzero" coop:"added"`
	LocalIndex LocalIndex `cbor:",omitzero" coop:"added"`
	// Team is 0 unless the match's playlist has several.
	Team Team
	// Pick is one of the game's Picks.
	Pick string
	// Loadout comes from the player as it is: New must expect any bytes. Only a machine's first player has one.
	Loadout []byte
	// Bot marks a slot with nobody behind it. Its input is always Missing, and
	// Step plays it.
	Bot bool
	// Returning marks a player who takes its own slot back, or takes over one of a save, with another Key.
	Returning bool
}

// Local is what one player knows beyond the shared state.
type Local struct {
	// Slot is this player's, or [NoSlot] for a spectator, and for a newcomer whose entry a migration has undone.
	Slot Slot
	// Slots are those of all the players at this machine, by [LocalIndex].
	Slots []Slot
	// Names are the players' names by slot, as they typed them.
	Names []string
}

// Defaults supplies every method of [CoopRules] but Spec, New and Step.
type Defaults[G any] struct{}

// Picks offers one pick, "default".
func (Defaults[G]) Picks(*content.Set) []string { return []string{"default"} }

// State chooses the default hash, save and copy.
func (Defaults[G]) State() State[G] { return State[G]{} }

// Settled settles every answer at once.
func (Defaults[G]) Settled(*G, Slot, []byte) bool { return true }

// Choosing never awaits an answer.
func (Defaults[G]) Choosing(*G, Slot) bool { return false }

// LocalEvent shows every event as it is.
func (Defaults[G]) LocalEvent(e Event, _ Local) (Event, bool) { return e, true }

// RunEnded ends the run on [Ended].
func (Defaults[G]) RunEnded(e Event) bool {
	switch e.(type) {
	case Ended, *Ended:
		return true
	}
	return false
}
