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
	// Healing lets a run go on after a desync. Each odd peer, be it a guest, the host or a
	// spectator, takes the state that most have. It goes with either preset, and is part of
	// neither, since it hides a bug in the game.
	//
	// A desync check calls Step on a few seconds' worth of other states. A game whose Step
	// takes half of its time or more runs slow meanwhile, and on the host that slows
	// everybody.
	//
	// Healing has these limits:
	//
	//   - A guest that is odd a fourth time, each within a minute of the last (or 60 hash
	//     intervals, if that is longer), fails with the reason desync. It leaves the run with
	//     the cause [Desynced].
	//   - A host fails likewise. Under [Migration] a guest takes over, and otherwise all fail
	//     with the report.
	//   - A peer fails likewise, and at once, if its state ended the run on another step than
	//     the majority's. An end cannot be taken back.
	//   - If the host is lost before an odd peer is healed, the verdict stands for 30 s. That
	//     peer has no vote and gives nobody its state, even as the new host.
	//   - If the run ends and an outage parts the players before the verdict, those who saw
	//     the difference fail with the reason desync.
	//   - A state over 64 MiB is not sent, so the peer stays odd and is removed.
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
