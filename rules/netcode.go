package rules

import (
	"errors"
	"fmt"
	"strings"
)

// Netcode is the set of ways in which the kit copes with a real network.
type Netcode uint32

const (
	// AdaptiveDelay gives each guest the input delay that its own link needs,
	// and the host none. The spec's InputDelay is only where it starts.
	AdaptiveDelay Netcode = 1 << iota
	// CarryOn confirms each step on time, and fills in for a player whose
	// input is late. It needs AdaptiveDelay.
	CarryOn
	// Prediction lets a view run ahead of the confirmed state with the local
	// player's own input. It calls Copy and Step, on a copy, on each frame.
	// Players need not agree on it.
	Prediction
	// Rejoin makes a dead link again, and keeps a lost player's slot for the
	// spec's Grace. Step must handle departures that are not final, and players
	// who return. It needs CarryOn.
	Rejoin
	// LateJoin lets players and spectators into a run that has started. Step
	// must handle players who join. It needs CarryOn.
	LateJoin
	// Migration lets a guest take over from a host that is lost. It needs Rejoin.
	Migration
	// Healing gives a peer whose state has diverged the state that most have, and
	// lets the run go on. It goes with either preset, and is part of neither,
	// since a desync is a fault of the game that is best seen.
	Healing

	everyPart = 1<<iota - 1
)

// The presets.
const (
	// Classic lockstep waits for every player. See [Spec.InputDelay] for its delay.
	Classic Netcode = 0
	// Resilient lockstep keeps full speed on slow and lossy links, and outlives
	// any of them.
	Resilient = AdaptiveDelay | CarryOn | Prediction | Rejoin | LateJoin | Migration
)

// Has reports whether all of part is on.
func (n Netcode) Has(part Netcode) bool { return n&part == part }

// Shared returns the part that all players of a run must agree on.
func (n Netcode) Shared() Netcode { return n &^ Prediction }

func (n Netcode) String() string {
	switch n {
	case Classic:
		return "classic"
	case Resilient, Resilient.Shared():
		return "resilient"
	}
	if n.Has(Healing) {
		return (n &^ Healing).String() + " with healing"
	}
	var parts []string
	for i, name := range []string{"adaptive delay", "carrying on", "prediction", "rejoin", "late join", "migration"} {
		if n.Has(1 << i) {
			parts = append(parts, name)
		}
	}
	if unknown := n &^ Resilient; unknown != 0 {
		parts = append(parts, fmt.Sprintf("%#x", uint32(unknown)))
	}
	return strings.Join(parts, " with ")
}

func (n Netcode) check() error {
	if n&^everyPart != 0 {
		return fmt.Errorf("rules: Spec.Netcode has unknown parts: %v", n)
	}
	if n.Has(CarryOn) && !n.Has(AdaptiveDelay) {
		return errors.New("rules: Spec.Netcode has CarryOn without AdaptiveDelay, so a far player's input would always be late")
	}
	if n&(Rejoin|LateJoin) != 0 && !n.Has(CarryOn) {
		return errors.New("rules: Spec.Netcode has Rejoin or LateJoin without CarryOn, so all would wait for one who is not there")
	}
	if n.Has(Migration) && !n.Has(Rejoin) {
		return errors.New("rules: Spec.Netcode has Migration without Rejoin, so no guest could link to a new host")
	}
	return nil
}
