package run

import (
	"time"

	"github.com/coopkit/coopkit/internal/clock"
	"github.com/coopkit/coopkit/internal/desync"
	"github.com/coopkit/coopkit/internal/peerlink"
	"github.com/coopkit/coopkit/internal/sim"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// Env is what a seat gives each of its runs.
type Env struct {
	Owner Owner
	Spec  rules.Spec
	Games sim.Factory
	Clock *clock.Clock
	Links *peerlink.Endpoint
	// Player says who this peer is, who is in the room, and which match is loaded.
	Player *lobby.Player
	// PredictionBudget is zero for none, and PredictEvent may be nil.
	PredictionBudget time.Duration
	PredictEvent     func(rules.Event, rules.Local) bool

	Claim    lockstep.Claim
	Spectate bool
	// Offline runs have no peer to compare states with.
	Offline bool
}

// Owner is the seat that a run belongs to. Most of its methods stand for events of package coop.
type Owner interface {
	// AppendHeld adds a local player's held input as it is now.
	AppendHeld(dst []byte, player rules.LocalIndex) []byte
	// Starved is as in [lockstep.CPU], and Viewed says that the game draws the run.
	Starved() bool
	Viewed() bool
	// Record returns the file for a run's replay, or nil.
	Record() File

	// Started may come again, if the run becomes another.
	Started(r *Run, step rules.Step)
	GameEvent(e Event)
	Predicted(e lockstep.PredictedEvent)
	Waiting(w Waiting)
	Paced(pace rules.Pace, step rules.Step)
	Hashed(c lockstep.Checkpoint)
	Agreed(c lockstep.Checkpoint)
	Reconnecting(lost bool)
	Resynced(from, to rules.Step)
	Migrated(host rules.Slot, step rules.Step, term lockstep.Term)
	Desynced(report *desync.Report)

	// Warn is told of an error that the seat goes on from.
	Warn(err error)
	// Fail releases the seat at once. Only its first error counts.
	Fail(err error)
}

// Event is an event of the game, as coop.Run describes it.
type Event struct {
	Event             rules.Event
	Step              rules.Step
	CatchingUp, Ended bool
	Prediction        lockstep.PredictionID
}

// Waiting is whom a run waits for, as coop.Waiting describes it.
type Waiting struct{ For, Choosing, Slow lockstep.Slots }
