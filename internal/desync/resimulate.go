package desync

import (
	"bytes"
	"errors"
	"time"

	"github.com/coopkit/coopkit/internal/sim"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
)

const (
	// resimulationLimit is how long a peer spends on simulating the suspect steps again.
	resimulationLimit = 2 * time.Second
	// sideWork is how much of one tick goes to steps that are not the run's next.
	sideWork = 4 * time.Millisecond
)

// resimulation plays a check's file, a little on each tick.
type resimulation struct {
	check    *Check
	until    rules.Step
	deadline time.Duration
	player   *replay.Player[sim.State]
	// arrived says that it came to its step through the same hashes as the first
	// time, and unsteady that it met another.
	arrived, unsteady bool
}

func (c *Check) resimulate(until rules.Step) *resimulation {
	return &resimulation{check: c, until: until, deadline: c.run.Clock.Now + resimulationLimit + c.extraWork()}
}

// advance shows each state to see, unless that is nil, and reports whether it has
// come as far as it will.
func (r *resimulation) advance(see func(rules.Step, *sim.State)) (done bool) {
	clock := r.check.run.Clock
	for began := clock.Read(); clock.Read()-began < sideWork; {
		if err := r.step(); err != nil {
			r.unsteady = errors.As(err, new(*replay.MismatchError)) || errors.Is(err, lockstep.ErrSnapshotHash)
			return true
		}
		if see != nil {
			see(r.player.Step(), r.player.State())
		}
		if r.player.Step() >= r.until {
			r.arrived = r.player.Step() == r.until
			return true
		}
	}
	return clock.Now >= r.deadline
}

func (r *resimulation) step() error {
	if r.player != nil {
		return r.player.Next()
	}
	file, err := replay.Read(bytes.NewReader(r.check.file.Bytes()))
	if err == nil {
		game := r.check.run.Game
		r.player, err = replay.NewPlayer(file, game.Rules, game.Content)
	}
	return err
}

// saved returns the state that it arrived at, or nil.
func (r *resimulation) saved() []byte {
	if !r.arrived {
		return nil
	}
	return r.check.save(r.player.State())
}
