// Package rules is what a game implements to be played with coopkit.
//
// A game is a state G and a [CoopRules] that makes and advances it. Only inputs
// cross the network, so the same setup and inputs must give the same state on
// every machine: New and Step may not read a clock, use global randomness or
// depend on the order of a map.
//
// Embedding [Defaults] leaves Spec, New and Step to write.
//
// docs/rules.md is the guide, and lists all the rules of determinism.
//
// # Commands
//
// A command suits an order or a move. It lands once, on the same step everywhere and in
// its sender's order, also through a rejoin or a migration.
//
// It lands some steps after it is given. Until then the state looks the same, so a double
// click, or a bot that looks on each frame, gives it again. Where that would do harm, put
// the turn's number in the command, and have Step ignore one for any other turn. Any
// player can send any value that passes the codec, so Step must also check whose turn it
// is and whose units they are.
//
// A command may have 256 KiB, and its size decides how it travels. [Codec.Encode] shows
// the size.
//
//   - Up to about 900 bytes, it travels with the inputs, and as quickly. All players
//     together can send about 4 kB a second this way. Past that, commands of 128 bytes or
//     more travel as large ones do.
//   - A larger one travels beside the inputs, and lands once every player has it. It
//     holds up its sender's later commands, and everybody's later large ones. All players
//     together can send 256 KiB a second, if the links carry that.
//
// Up to 1,024 of a player's commands may wait for a step, of 4 MiB together. Past that,
// the client's Command returns coop.ErrBacklog.
//
// # Answers
//
// An answer suits a choice that the game offers, such as an upgrade. Unlike a command, it
// is replaced by a newer one, and the other players are told whom they wait for.
// Implement both Choosing and Settled of [CoopRules]: with the defaults, an answer
// settles as soon as it is sent and nobody is awaited.
//
// Copies of an answer are still in flight when it settles, and reach Step for a few more
// steps. If the next offer opens at once, a bare "option 2" would answer that too. So
// number the offers from 1, since no answer reads as 0. Put the number in the answer, and
// have Step ignore an answer to any other offer.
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
	// Settings are the host's, in a form that the game chooses. At most 1,024 bytes.
	Settings []byte
	// Players[i] has slot i. Online there are at least Spec.MinPlayers, but some may leave on
	// step 0.
	Players []Player
}

// Team numbers a side in a match that a search found, from 0.
type Team uint8

// Key identifies a player from one run to the next, so a campaign can keep each base
// under its owner's key. It is the public half of an Ed25519 key. It is zero for a bot,
// and for a player who has proven none.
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
	// Loadout is whatever the player sent, up to 768 bytes, so New must expect any bytes.
	// coop.HostOptions.Admit can turn a player away first. Only a machine's first player has
	// one.
	Loadout []byte
	// Bot marks a slot that the client's SetBots filled. Its input is always Missing, and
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
