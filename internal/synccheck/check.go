// Package synccheck finds on one machine what would desync a game, for
// cooptest.SyncTest.
//
// It records a run of seeded inputs on a stopped clock, and plays it again in
// trials that each change one thing. The trial that goes another way names the
// cause.
package synccheck

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/rules"
)

// Options are those of cooptest.SyncOptions, with the content loaded.
type Options struct {
	Content               *content.Set
	Settings              []byte
	Loadouts              [][]byte
	Players, Steps, Seeds int
	Seed                  uint64
	// Play, unless nil, replaces the inputs that are made from the codecs.
	Play func(state any, slot rules.Slot, random *rand.Rand) Move
}

// Move is what a player does on one step. A nil value changes nothing.
type Move struct {
	Held, Answer, Command any
	Pressed               uint32
	Paused                *bool
}

const (
	defaultSteps = 600
	// Unless told how many, seeds are played until one of these is reached, so
	// that a game of short runs gets more of them.
	enoughSteps = 1800
	enoughSeeds = 32
)

// checker is one call of Check.
type checker[G any] struct {
	Options
	// t is nil outside a test, where there is no fake clock and no second process.
	t       *testing.T
	rules   rules.CoopRules[G]
	spec    rules.Spec
	state   rules.State[G]
	glancer glancer[G]
	// ownCopy says that the game has a Copy or a Save in place of the default.
	ownCopy bool
	// asked says that Step has asked whether it is predicted.
	asked bool
	// names tell a second process which call this is.
	names []string
}

// Check returns the first fault that it finds, or why it cannot play the game.
func Check[G any](t *testing.T, r rules.CoopRules[G], options Options) error {
	c := &checker[G]{Options: options, t: t, rules: r}
	if err := c.resolve(); err != nil {
		return err
	}
	c.names = nameCall(t, r, options.Content)
	if inSecondProcess() {
		return c.serve()
	}
	var scripts []*script
	for steps := 0; c.wantsMore(len(scripts), steps); {
		s, err := c.record(c.Seed + uint64(len(scripts)))
		if err != nil {
			return err
		}
		if err := c.tryAll(s); err != nil {
			return err
		}
		s.kept = nil
		scripts, steps = append(scripts, s), steps+len(s.Steps)
	}
	return c.tryInSecondProcess(scripts)
}

func (c *checker[G]) resolve() (err error) {
	if c.spec, err = c.rules.Spec().Resolve(); err != nil {
		return err
	}
	own := c.rules.State()
	if c.state, err = own.Resolve(c.Content); err != nil {
		return err
	}
	c.glancer, c.ownCopy = newGlancer(own), own.Copy != nil || own.Save != nil
	if c.Players < 0 || c.Players > c.spec.MaxPlayers {
		return fmt.Errorf("SyncOptions.Players is %d, and the game takes from 1 to %d", c.Players, c.spec.MaxPlayers)
	}
	if c.Steps < 0 || c.Seeds < 0 {
		return fmt.Errorf("SyncOptions.Steps is %d and Seeds is %d, and neither may be negative", c.Steps, c.Seeds)
	}
	c.Steps, c.Seed = cmp.Or(c.Steps, defaultSteps), cmp.Or(c.Seed, 1)
	return nil
}

func (c *checker[G]) wantsMore(seeds, steps int) bool {
	if c.Seeds > 0 {
		return seeds < c.Seeds
	}
	return seeds < enoughSeeds && steps < enoughSteps
}
