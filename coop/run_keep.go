package coop

import (
	"fmt"
	"slices"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/internal/lockstep"
	"github.com/coopkit/coopkit/internal/save"
	"github.com/coopkit/coopkit/rules"
)

// keptHashes is how many hashes Debug gives.
const keptHashes = 32

// hashedState is a state's hash and, if that is the default, what was saved for it.
type hashedState struct {
	hash  rules.Hash
	saved []byte
}

// Hash implements [lockstep.Game]. It does what the default does, so as to keep
// what that saves.
func (r *run) Hash() rules.Hash {
	if r.owner.client.ownHash {
		r.hashed.hash = r.state.Hash(r.current)
		return r.hashed.hash
	}
	saved, err := r.state.Save(r.current)
	if err != nil {
		panic(fmt.Errorf("saving the state: %w", err))
	}
	r.hashed = hashedState{rules.Hash(save.Hash(saved)), saved}
	return r.hashed.hash
}

// Hashed implements [lockstep.Game].
func (r *run) Hashed(c lockstep.Checkpoint) {
	if r.noteHash(c); r.owner.client.options.HashEvents && r.started {
		r.owner.emit(Hashed(c))
	}
	if r.session == nil {
		return // the session is being made, and keepSetup follows
	}
	r.mark()
	if w := r.owner.recorder(); w != nil {
		if w.Hash(c.Hash); w.WantsSeek() {
			r.recordState(w.Seek)
		}
	}
}

func (r *run) noteHash(c lockstep.Checkpoint) {
	r.hashes = slices.DeleteFunc(r.hashes, func(h Hashed) bool { return h.Step >= c.Step })
	if len(r.hashes) == keptHashes {
		r.hashes = slices.Delete(r.hashes, 0, 1)
	}
	r.hashes = append(r.hashes, Hashed(c))
}

// snapshot returns the run as it was just hashed, but for its state.
func (r *run) snapshot() *lockstep.Snapshot {
	snapshot := r.session.Snapshot()
	snapshot.StateHash = r.hashed.hash
	return snapshot
}

// mark keeps the state that was just hashed, in case another peer's differs.
func (r *run) mark() {
	if r.owner.offline {
		return
	}
	// A second more, since a dispute with another guest may come after this one has moved on.
	unproven, second := r.session.Unproven(), rules.Step(r.owner.client.spec.StepRate)
	m := r.recent.add(r.snapshot(), unproven-min(unproven, second), r.session.Disputed())
	if m == nil {
		return
	}
	if !r.owner.client.ownHash {
		m.saved = append(m.saved, r.hashed.saved...)
		return
	}
	// A game with a hash of its own may have one because saving is slow.
	if m.copied == nil {
		m.copied = new(box)
	}
	r.state.Copy(m.copied, r.current)
}

func (r *run) keepSetup(plan lobby.Plan) {
	r.mark()
	r.owner.beginRecording()
	if w := r.owner.recorder(); w != nil {
		w.Setup(plan.Seed, plan.Settings, r.snapshot())
	}
}

func (r *run) keepStep(record []byte) {
	if r.recent.addStep(record); r.inquiry != nil {
		r.inquiry.since.add(record)
	}
	if w := r.owner.recorder(); w != nil {
		w.Step(record)
	}
}

func (r *run) keepJump() {
	r.Hash()
	r.recent = recent{}
	r.mark()
	r.owner.beginRecording()
	if w := r.owner.recorder(); w != nil {
		r.recordState(w.Jump)
	}
}

func (r *run) recordState(write func(*lockstep.Snapshot)) {
	var err error
	snapshot := r.snapshot()
	if snapshot.State = r.hashed.saved; snapshot.State == nil {
		snapshot.State, err = r.state.Save(r.current)
	}
	if err != nil {
		r.owner.failRecording(err)
		return
	}
	write(snapshot)
}
