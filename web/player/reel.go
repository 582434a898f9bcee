package player

import (
	"iter"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/lockstep/replay"
	"github.com/coopkit/coopkit/rules"
)

// reel is a replay's player whose seeks can be spread over frames. A seek is one
// call that may simulate minutes, so it runs as a coroutine that rests before each step.
type reel struct {
	*replay.Player[demo.Game]

	game restingRules
	// These drive the seek that is under way, and are nil without one.
	resume func() (struct{}, bool)
	stop   func()
	err    error
}

// restingRules call rest, if it is set, before a step, and skip the step on false.
type restingRules struct {
	rules.CoopRules[demo.Game]

	rest func(struct{}) bool
}

func (r *restingRules) Step(g *demo.Game, in rules.PlayerInputs, out *rules.Events) {
	if r.rest == nil || r.rest(struct{}{}) {
		r.CoopRules.Step(g, in, out)
	}
}

func newReel(file *replay.Replay, game rules.CoopRules[demo.Game], set *content.Set) (r *reel, err error) {
	r = &reel{game: restingRules{CoopRules: game}}
	r.Player, err = replay.NewPlayer[demo.Game](file, &r.game, set)
	return r, err
}

func (r *reel) seeking() bool { return r.resume != nil }

// beginSeek must not be called while a seek is under way.
func (r *reel) beginSeek(step rules.Step) {
	r.resume, r.stop = iter.Pull(func(yield func(struct{}) bool) {
		r.game.rest = yield
		r.err = r.Seek(step)
		r.game.rest = nil
	})
}

// seekOn does one step of the seek, and returns its error once it is over.
func (r *reel) seekOn() error {
	if _, more := r.resume(); more {
		return nil
	}
	r.resume, r.stop = nil, nil
	return r.err
}

// close ends any seek, and leaves the reel of no use.
func (r *reel) close() {
	if r.seeking() {
		r.stop()
	}
}
