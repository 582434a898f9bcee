// Package world is the rules of the colony. Each player steers a foreman and pastes blueprints,
// and the workers of its base fetch ore and build them.
//
// The state is ordinary Go, with pointers, a map and unexported fields. The kit copies, hashes
// and saves it with no help.
package world

import (
	"errors"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/fixed"
)

// Stick is the held input. Each axis is -1, 0 or 1.
type Stick struct{ X, Y int8 }

// Pasted says that a player's blueprint has marked out some sites.
type Pasted struct {
	Slot  rules.Slot
	Sites int
}

var (
	stickCodec     = rules.Packed[Stick]()
	blueprintCodec = rules.CBOR[Blueprint](Size*Size + 64).WithCheck(func(b Blueprint) error {
		if b.Width < 1 || b.Width > Size {
			return errors.New("a blueprint is from 1 to 256 tiles wide")
		}
		return nil
	})
)

// Rules are the colony's.
type Rules struct{ rules.Defaults[World] }

// Spec implements [rules.CoopRules].
func (Rules) Spec() rules.Spec {
	return rules.Spec{
		Name: "colony", Version: "1", MinPlayers: 1, MaxPlayers: len(halls), Netcode: rules.Resilient,
		Held: stickCodec, Command: blueprintCodec,
	}
}

// New implements [rules.CoopRules].
func (Rules) New(s rules.Setup, _ *rules.Events) (*World, error) {
	w := newWorld(fixed.Rand(s.Seed))
	for _, p := range s.Players {
		w.enter(p)
	}
	return w, nil
}

// Step implements [rules.CoopRules].
func (Rules) Step(w *World, in rules.PlayerInputs, out *rules.Events) {
	w.host = in.Host
	for _, left := range in.Left {
		w.leave(left)
	}
	for _, p := range in.Joined {
		w.enter(p)
	}
	for slot, input := range in.Inputs {
		f := w.foremen[slot]
		if f == nil {
			continue
		}
		f.walk(stickCodec.Read(input.Held))
		for _, command := range input.Commands {
			out.Emit(Pasted{rules.Slot(slot), w.paste(f.base, blueprintCodec.Read(command))})
		}
	}
	for _, worker := range w.workers {
		w.work(worker)
	}
}
