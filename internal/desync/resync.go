package desync

import (
	"slices"

	"github.com/coopkit/coopkit/internal/sim"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// resync brings a sound snapshot up to the run's present step, a little on each tick, while
// the run goes on with the odd state. Inputs do not depend on the state, so the
// steps since the snapshot's hold for both.
type resync struct {
	check       *Check
	state       resyncState
	sound       *sim.State
	playback    *lockstep.Playback
	checkpoints []lockstep.Checkpoint
	ended       bool
	endEvent    rules.Event
	events      rules.Events
}

type resyncState uint8

const (
	resyncGoing resyncState = iota
	resyncReady
	// resyncRefused leaves it to the next verdict.
	resyncRefused
	// resyncImpossible is a run that ends on another step with the sound state. The app
	// cannot be told of an end twice, nor have one taken back.
	resyncImpossible
)

// newResync takes a snapshot from the host on trust. One from a guest must lead to the
// common hash, and then gives only the state.
func (c *Check) newResync(offered *soundSnapshot, common *rules.Hash) *resync {
	game := c.run.Game
	r := &resync{check: c, state: resyncRefused}
	if game.Over && c.step() <= c.report.Step {
		r.state = resyncImpossible // unless the sound run ends there too
	}
	from := &lockstep.Snapshot{}
	if offered == nil || from.UnmarshalBinary(offered.Snapshot) != nil || from.Step < c.sinceStep {
		return r
	}
	r.sound = tryLoad(game, from)
	if r.sound == nil {
		return r
	}
	if common != nil {
		sound := lockstep.Checkpoint{Hash: offered.Prior}.Fold(c.report.Step, from.StateHash, offered.Ended)
		if c.own == nil || sound.Hash != *common {
			return r
		}
		from = new(*c.own)
		from.Checkpoint = sound
	}
	playback, err := lockstep.NewPlayback(game.Rules.Spec(), from)
	if err == nil {
		r.state, r.ended = resyncGoing, offered.Ended
		r.playback, r.checkpoints = playback, []lockstep.Checkpoint{from.Checkpoint}
	}
	return r
}

// tryLoad returns nil for a snapshot that the game cannot load to its hash, however
// it says so, since it is another peer's.
func tryLoad(game *sim.Game, from *lockstep.Snapshot) (state *sim.State) {
	defer func() { _ = recover() }()
	state, _ = game.Load(from.State, from.StateHash)
	return state
}

// advance reports whether the resync has an outcome. If it is ready, commit must
// follow before the run's next step.
func (r *resync) advance() (done bool) {
	c := r.check
	present, over := c.step(), c.run.Game.Over
	// However slow the game, it gains on the run.
	least, began := c.pace+2, c.run.Clock.Read()
	for n := rules.Step(0); r.state == resyncGoing; n++ {
		if n >= least && c.run.Clock.Read()-began >= sideWork {
			return false
		}
		switch at := r.playback.Step(); {
		case at > present && over:
			r.state = resyncImpossible
		case at > present:
			return false // the run has yet to reach the snapshot
		case at == present && r.ended == over:
			r.state = resyncReady
		case at == present || r.ended:
			r.state = resyncImpossible
		default:
			r.step()
		}
	}
	return true
}

func (r *resync) step() {
	c, game := r.check, r.check.run.Game
	for ; c.sinceStep < r.playback.Step(); c.sinceStep++ {
		c.since.Take()
	}
	c.sinceStep++
	in, err := r.playback.Next(c.since.Take())
	if err != nil {
		r.state = resyncRefused // the snapshot has other players than the steps do
		return
	}
	game.Rules.Step(r.sound, in, &r.events)
	events := r.events.Take()
	i := slices.IndexFunc(events, game.Rules.RunEnded)
	r.ended = i >= 0
	if r.ended {
		r.endEvent = events[i]
	}
	if point, made := r.playback.Stepped(r.ended, func() rules.Hash { return game.Funcs.Hash(r.sound) }); made {
		r.checkpoints = append(r.checkpoints, point)
	}
}

// commit puts the sound state in the place of the odd one, if it is ready.
func (r *resync) commit() {
	if r.state != resyncReady {
		return
	}
	run := r.check.run
	run.Game.Current = r.sound
	run.Session.Checks().Resynced(r.checkpoints)
	run.Driver.Resynced(r.checkpoints, r.endEvent)
}
