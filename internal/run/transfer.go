package run

import (
	"errors"

	"github.com/coopkit/coopkit/internal/sim"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// Resume makes a run from another peer's snapshot. The plan has what that does not say: the id, the
// settings and any save. [Run.Restart] follows.
func Resume(env *Env, t lockstep.Transfer, plan lobby.Plan) (*Run, error) {
	plan.Run, plan.Term = t.Run, t.Term
	r := newRun(env, plan)
	session, err := lockstep.Resume(r.complete(lockstep.Config{Spec: env.Spec, Self: env.Player.Self}), t, &r.stepper, env.Clock.Wall)
	if err != nil {
		return nil, err
	}
	r.Session = session
	r.viewer = newViewer(r)
	return r, nil
}

// Apply brings the run to another peer's position. An error leaves all as it was.
func (r *Run) Apply(t lockstep.Transfer) error {
	if r.Committed() && t.Snapshot != nil {
		return nil // what has been reported is never taken back
	}
	from := r.Session.Status().Step
	err := r.Session.Apply(t)
	if err == nil && t.Snapshot != nil {
		r.Restart(from)
	}
	return err
}

// Restart follows a snapshot that has replaced the state of a step.
func (r *Run) Restart(from rules.Step) {
	r.Game.Over, r.end.events = false, nil
	r.stepper.hashes = nil
	r.checker.close("a snapshot replaced the state")
	r.replacedState(from)
}

// replacedState follows a state that did not come from the one before.
func (r *Run) replacedState(from rules.Step) {
	step := r.Session.Status().Step
	r.viewer.hasPrevious = false
	r.CancelPredictions()
	if r.Started() {
		r.env.Owner.Resynced(from, step)
	}
	r.notePlayers(step)
	r.Game.Hash()
	r.Game.History = sim.History{}
	r.mark()
	r.recording.jump()
}

// Admit is [lockstep.Host.Admit]. With soundOnly it fails with [ErrOdd] rather than give an odd state.
func (r *Run) Admit(seat lockstep.Seat, watch bool, from lockstep.Position, soundOnly bool) (lockstep.Transfer, error) {
	r.stepper.soundOnly = soundOnly
	return r.Session.Host().Admit(seat, watch, from)
}

// Transfer is [lockstep.Session.Transfer], with soundOnly as in Admit.
func (r *Run) Transfer(from lockstep.Position, soundOnly bool) (lockstep.Transfer, error) {
	r.stepper.soundOnly = soundOnly
	return r.Session.Transfer(from)
}

// ErrNoLastSteps says that this peer cannot give another the end of a run.
var ErrNoLastSteps = errors.New("the run has ended, and its last steps are not kept")

// LastSteps returns the last state that was kept before the run's end, and the steps from
// there. Its receiver plays those, since only the last step tells how the run ended.
func (r *Run) LastSteps() (lockstep.Transfer, error) {
	marks := r.Game.History.From(r.Session.Status().Step)
	if len(marks) < 2 || !r.Game.Over || r.isOdd() {
		return lockstep.Transfer{}, ErrNoLastSteps
	}
	from, err := r.Game.Restorable(marks[0])
	if err != nil {
		return lockstep.Transfer{}, err
	}
	t := lockstep.Transfer{
		Run: r.Serial, Term: r.Session.Position().Term, TermStart: r.Session.Stats().TermStart,
		From: from.Step, Digest: from.Digest, Snapshot: from, Done: true,
	}
	for _, m := range marks {
		for steps := m.Steps; len(steps) > 0; {
			t.Records = append(t.Records, steps.Take())
		}
	}
	return t, nil
}
