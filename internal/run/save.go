package run

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/coopkit/coopkit/internal/fault"
	"github.com/coopkit/coopkit/internal/tape"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/replay"
)

// Reopen makes the host's run of a plan that goes on from a save. [Run.Restart] follows.
func Reopen(env *Env, plan lobby.Plan, save *lobby.Save) (r *Run, err error) {
	r = newRun(env, plan)
	config := r.complete(plan.Session(env.Spec, env.Player.Self))
	if r.Session, err = lockstep.Reopen(config, save.Snapshot, &r.stepper, env.Clock.Wall); err != nil {
		return nil, fault.Bug.Wrap(fmt.Errorf("resuming the save: %w", err))
	}
	r.viewer = newViewer(r)
	return r, nil
}

// Save is a run as it stood between two steps. It shares nothing with the run.
type Save struct {
	Header   replay.Header
	Snapshot *lockstep.Snapshot
	Ended    bool
}

var errDisputed = errors.New("this player's state differs from the others', or may")

// Save takes one. Hashed says that the state has just been hashed, which may have saved it too.
func (r *Run) Save(hashed bool) (Save, error) {
	if r.isOdd() || r.Checking() || r.Session.Checks().Disputed() {
		return Save{}, errDisputed
	}
	if !hashed {
		r.Game.Hash()
	}
	snapshot, err := r.Game.Snapshot(r.Session)
	if err != nil {
		return Save{}, fmt.Errorf("saving the state: %w", err)
	}
	snapshot.State = bytes.Clone(snapshot.State) // a game's own Save may use its memory again
	return Save{r.header(), snapshot, r.Game.Over}, nil
}

// File returns the save as a replay. Hurried is as in [tape.Writer].
func (s Save) File(hurried bool) ([]byte, error) {
	var file bytes.Buffer
	w := tape.NewWriter(&file, s.Header.StepRate, s.Header)
	w.Hurried = hurried
	w.Jump(s.Snapshot)
	w.End(s.Ended)
	return file.Bytes(), w.Err()
}

// ForLobby returns the save as one that this peer can open its room on.
func (s Save) ForLobby() *lobby.Save {
	return &lobby.Save{Snapshot: s.Snapshot, Resumed: s.Header.Resumed.Then(s.Header.Run, s.Snapshot.Step), Slot: s.Header.Slot}
}

// Idle reports whether this peer is a dedicated host with nobody to simulate for.
func (r *Run) Idle() bool {
	host := r.Session.Host()
	return host != nil && host.Idle()
}
