package replay

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/internal/tape"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// Opening turns one step of a replay into what a room opens on. A client makes one for
// HostOptions.Resume, so a game needs it only with a transport of its own.
type Opening[G any] struct {
	replay *Replay
	rules  rules.CoopRules[G]
	spec   rules.Spec
	state  rules.State[G]
	step   rules.Step
	// player is nil until the first Next.
	player *Player[G]
}

// NewOpening refuses what it can without the content: another game, another version that the
// game cannot upgrade, or a step that the replay lacks.
func NewOpening[G any](r *Replay, game rules.CoopRules[G], step rules.Step) (*Opening[G], error) {
	spec, err := game.Spec().Resolve()
	if err != nil {
		return nil, err
	}
	o := &Opening[G]{replay: r, rules: game, spec: spec, state: game.State(), step: step}
	if err := r.Header.checkSpec(spec); err != nil && !o.upgrades(err) {
		return nil, err
	}
	if step < r.First || step > r.Last {
		return nil, fmt.Errorf("it has steps %d to %d, and not step %d", r.First, r.Last, step)
	}
	return o, o.checkSlots(max(1, len(r.Header.Names)))
}

func (o *Opening[G]) checkSlots(slots int) error {
	if slots == 0 || slots > o.spec.MaxPlayers {
		return fmt.Errorf("it has %d slots, and this game from 1 to %d", slots, o.spec.MaxPlayers)
	}
	return nil
}

func (o *Opening[G]) upgrades(mismatch error) bool {
	return isOutdated(mismatch) && o.state.Upgrade != nil && o.replay.format > 1
}

// Next does one step's work, on the content of the header's settings. It returns nil until it is done.
func (o *Opening[G]) Next(c *content.Set) (save *lobby.Save, err error) {
	defer func() {
		if value := recover(); value != nil {
			save, err = nil, fmt.Errorf("the game crashed on it: %v", value)
		}
	}()
	switch p := o.player; {
	case p == nil:
		if mismatch := o.replay.Header.check(o.spec, c); o.upgrades(mismatch) {
			return o.upgrade(c, mismatch)
		}
		return nil, o.approach(c)
	case p.Step() < o.step:
		return nil, p.Next()
	default:
		return o.finish(p.current, p.playback.Snapshot(), c)
	}
}

func (o *Opening[G]) approach(c *content.Set) (err error) {
	if o.player, err = NewPlayer(o.replay, o.rules, c); err == nil {
		err = o.player.Approach(o.step)
	}
	if errors.Is(err, lockstep.ErrSnapshotHash) {
		return fmt.Errorf("%w, or its state has changed and Spec.Version has not", err)
	}
	return err
}

// upgrade can use only a stored state, since this build would simulate the steps differently.
func (o *Opening[G]) upgrade(c *content.Set, mismatch error) (*lobby.Save, error) {
	stored, _ := o.replay.chunkAt(o.replay.snapshotBefore(o.step))
	switch {
	case stored.kind == tape.KindSetup:
		return nil, fmt.Errorf("%w; it has no stored state to upgrade", mismatch)
	case stored.number != o.step:
		return nil, fmt.Errorf("%w; only a stored state can be upgraded, as that of step %d", mismatch, stored.number)
	}
	_, snapshot, err := stored.snapshot()
	if err != nil {
		return nil, damaged(o.step, err)
	}
	g, err := o.state.Upgrade(rules.Outdated{Version: o.replay.Header.Version, State: snapshot.State, Content: c})
	if err == nil && o.state.Bind != nil {
		err = o.state.Bind(g, c)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; the game could not upgrade it: %w", mismatch, err)
	}
	return o.finish(g, snapshot, c)
}

// finish saves the state as this build does, whichever format it came in.
func (o *Opening[G]) finish(g *G, snapshot *lockstep.Snapshot, c *content.Set) (*lobby.Save, error) {
	if err := o.checkSlots(int(snapshot.Roster().Len())); err != nil {
		return nil, err
	}
	state, err := o.state.Resolve(c)
	if err != nil {
		return nil, err
	}
	if state.Resume != nil {
		state.Resume(g)
	}
	if snapshot.State, err = state.Save(g); err != nil {
		return nil, fmt.Errorf("saving the state: %w", err)
	}
	snapshot.StateHash = state.Hash(g)
	header := &o.replay.Header
	run := cmp.Or(header.Run, lobby.RunID(o.replay.fingerprint()))
	return &lobby.Save{Snapshot: snapshot, Resumed: header.Resumed.Then(run, snapshot.Step), Slot: header.Slot}, nil
}
