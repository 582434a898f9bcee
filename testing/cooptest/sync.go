package cooptest

import (
	"context"
	"math/rand/v2"
	"testing"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/synccheck"
	"github.com/coopkit/coopkit/rules"
)

// SyncOptions set up a [SyncTest].
type SyncOptions struct {
	Content coop.ContentLoader
	// Settings are the host's.
	Settings []byte
	// Loadouts are the players' by slot, as far as they go.
	Loadouts [][]byte
	// Players is the number that start each run. By default its seed chooses.
	Players int
	// Steps is the most steps of one run. The default is 600.
	Steps int
	// Seed is that of the first run, by default 1. Each further run has the next.
	Seed uint64
	// Seeds is the number of runs. The default is as many as make 1,800 steps,
	// and at most 32.
	Seeds int
	// Play returns a player's input for a step. It should draw from random only,
	// and may look at the player and answer for it. By default all input is made
	// from the codecs of the spec.
	Play func(p *SyncPlayer, random *rand.Rand) Move
}

// SyncPlayer is a player of a [SyncTest], before one step.
type SyncPlayer struct {
	Slot rules.Slot
	// State is the game's *G, to be read only.
	State any

	answer any
	paused *bool
}

// Answer gives an answer, which rides every step until it is settled.
func (p *SyncPlayer) Answer(answer any) { p.answer = answer }

// SetPaused holds or releases the player's pause.
func (p *SyncPlayer) SetPaused(paused bool) { p.paused = &paused }

// SyncTest fails the test if the game could desync, with the first step and
// fields that differ, the likely cause and the seed.
//
// It plays seeded inputs, and then the same again: beside another run, through
// Save and Load, through Copy, with the local half called, at another time, and in
// a second process. All must give the same hashes, events and fields, exported or
// not, but for those tagged `coop:"-"`.
//
// The other time and the second process need t to be a [*testing.T]. That process
// runs the calling test again, as far as this call. Where none can be started, as
// under wasm, the test's log says so.
func SyncTest[G any](t TB, r rules.CoopRules[G], options SyncOptions) {
	t.Helper()
	o := synccheck.Options{
		Settings: options.Settings, Loadouts: options.Loadouts,
		Players: options.Players, Steps: options.Steps, Seed: options.Seed, Seeds: options.Seeds,
	}
	if options.Content != nil {
		var err error
		if o.Content, err = options.Content(context.Background()); err != nil {
			t.Fatalf("cooptest: loading the content: %v", err)
		}
	}
	if options.Play != nil {
		o.Play = func(state any, slot rules.Slot, random *rand.Rand) synccheck.Move {
			p := SyncPlayer{Slot: slot, State: state}
			move := options.Play(&p, random)
			return synccheck.Move{Held: move.Held, Pressed: move.Pressed, Command: move.Command, Answer: p.answer, Paused: p.paused}
		}
	}
	test, _ := t.(*testing.T)
	if err := synccheck.Check(test, r, o); err != nil {
		t.Fatalf("cooptest: %v", err)
	}
}
