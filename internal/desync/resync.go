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
	check *Check
	state resyncState
	// offered is what it begins with, which must lead to common unless that is nil. From is
	// the snapshot of that, once its state has come.
	offered *soundSnapshot
	common  *rules.Hash
	from    *lockstep.Snapshot

	sound       *sim.State
	playback    *lockstep.Playback
	checkpoints []lockstep.Checkpoint
	ended       bool
	endEvent    rules.Event
	events      rules.Events
}

type resyncState uint8

const (
	resyncFetching resyncState = iota
	resyncGoing
	resyncReady
	// resyncRefused leaves it to the next verdict.
	resyncRefused
	// resyncImpossible is a run that ends on another step with the sound state. The app
	// cannot be told of an end twice, nor have one taken back.
	resyncImpossible
)

// newResync takes a snapshot from the host on trust. One from a guest must lead to the
// common hash, and then gives only the state.
func (c *Check) newResync(from lockstep.Peer, offered *soundSnapshot, common *rules.Hash) *resync {
	if offered == nil {
		offered = &soundSnapshot{}
	}
	var own []byte
	if c.own != nil {
		own = c.own.State
	}
	c.beginFetch(from, toResync, offered.State, own, maxState)
	return &resync{check: c, offered: offered, common: common}
}

// load follows the fetch, whatever came of it.
func (r *resync) load() {
	c, game := r.check, r.check.run.Game
	r.state = resyncRefused
	if game.Over && c.step() <= c.report.Step {
		r.state = resyncImpossible // unless the sound run ends there too
	}
	from, state := &lockstep.Snapshot{}, c.fetch.state
	if state == nil || from.UnmarshalBinary(r.offered.Snapshot) != nil || from.Step < c.sinceStep {
		return
	}
	hash := from.StateHash
	r.sound = tryLoad(game, state, hash)
	if r.sound == nil {
		return
	}
	if r.common != nil {
		sound := lockstep.Checkpoint{Hash: r.offered.Prior}.Fold(c.report.Step, hash, r.offered.Ended)
		if c.own == nil || sound.Hash != *r.common {
			return
		}
		from = new(*c.own)
		from.Checkpoint = sound
	}
	from.State, from.StateHash = state, hash
	playback, err := lockstep.NewPlayback(game.Rules.Spec(), from)
	if err == nil {
		r.state, r.ended = resyncGoing, r.offered.Ended
		r.from, r.playback = from, playback
		r.checkpoints = []lockstep.Checkpoint{from.Checkpoint}
	}
}

// tryLoad returns nil for a snapshot that the game cannot load to its hash, however
// it says so, since it is another peer's.
func tryLoad(game *sim.Game, saved []byte, hash rules.Hash) (state *sim.State) {
	defer func() { _ = recover() }()
	state, _ = game.Load(saved, hash)
	return state
}

// advance reports whether the resync has an outcome. If it is ready, commit must
// follow before the run's next step.
func (r *resync) advance() (done bool) {
	c := r.check
	if c.fetching() {
		return false
	}
	if r.state == resyncFetching {
		r.load()
	}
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
