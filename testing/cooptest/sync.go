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
	// Players is the number that start each run. By default its seed chooses,
	// as it does the picks and the bots.
	Players int
	// Steps is the most steps of one run. The default is 600.
	Steps int
	// Seed is that of the first run, by default 1. Each further run has the next.
	Seed uint64
	// Seeds is the number of runs. The default is as many as make 1,800 steps,
	// and at most 32.
	Seeds int
	// Play returns a player's input for a step. It should draw from random only,
	// and may look at the player and answer for it. By default players hold, press,
	// answer, command and pause at random, with values that pass the codecs' checks
	// and answers that name the open offer.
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

// SyncTest fails the test if the game could desync, with the first step and fields that
// differ, the likely cause and the seed. Each field has its recorded value first.
//
// It records runs of seeded inputs, and plays each again with one thing changed:
//
//   - Again, and beside another run. That finds map order, global randomness and package
//     variables. The first two look alike, so the message names both, the likelier first.
//   - With its inputs overwritten after each step. That finds a Step that keeps a slice
//     of them.
//   - Through Save and Load on each step. That finds a forgotten field, a Step that
//     alters content, and state in a cache.
//   - Through Copy on each step, into a dst that was stepped with other inputs. That
//     finds a shallow or incomplete Copy.
//   - Beside copies that take predicted steps. That finds a predicted step that changes
//     what the confirmed state shares.
//   - With Choosing, Settled, Save and Hash called between steps. That finds one that
//     changes the state, and an event that points into it.
//   - On a stopped clock, a racing one and the real one. That finds the wall clock,
//     however coarsely it is read.
//   - In a second process, in another time zone and after a run of another seed. That
//     finds a Hash or a value that is seeded for each process, the local time zone, and a
//     table that the first run fills.
//
// All must give the same hashes, events and fields. States are compared in memory, so a
// field counts even if it is unexported or Save leaves it out. A field that is tagged
// `coop:"-"` shows only when it changes a later step.
//
// Players leave, fall silent, return and join as far as the spec's Netcode allows. Only
// code that a run reaches is tested, and one machine cannot show arithmetic that differs
// between CPUs.
//
// The clocks and the second process need t to be a [*testing.T]. The clock stands still
// within a step, so a Step that waits for it hangs. Step must not leave a goroutine
// behind. The second process is the test binary, which runs the calling test alone as far
// as this call. Where it cannot start, as under wasm, the test's log says so and the rest
// still runs.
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
