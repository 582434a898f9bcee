// Package sim holds a game's rules and its confirmed state without their type, so that the
// client's machines are compiled once, and not in each package that names a game.
package sim

import (
	"errors"
	"fmt"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/internal/state"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// Game is a game's rules on some content, and the state that the confirmed steps have led to.
type Game struct {
	Rules   rules.CoopRules[State]
	Funcs   rules.State[State]
	Content *content.Set
	// Pace is as in [rules.Pacer], for any game.
	Pace func(*State) rules.Pace

	Current *State
	// Over says that a step has ended the run.
	Over    bool
	History History

	// roundPath is nil for a state with no round.
	roundPath []int
	// ownHash says that the game has a Hash in place of the default.
	ownHash bool
	// hash is the last that was made, and saved the state that the default made it of.
	hash  rules.Hash
	saved []byte
}

// Hash hashes the present state. It does what the default does, so as to keep what that saves.
func (g *Game) Hash() rules.Hash {
	if g.ownHash {
		g.hash = g.Funcs.Hash(g.Current)
		return g.hash
	}
	saved, err := g.Funcs.Save(g.Current)
	if err != nil {
		panic(fmt.Errorf("saving the state: %w", err))
	}
	g.hash, g.saved = rules.Hash(state.Sum(saved)), saved
	return g.hash
}

// ErrLoad says that the game's Load has returned an error.
var ErrLoad = errors.New("the game could not load a snapshot")

// Load returns a saved state, if it has the hash that it should.
func (g *Game) Load(saved []byte, hash rules.Hash) (*State, error) {
	state, err := g.Funcs.Load(saved)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrLoad, err)
	}
	if g.Funcs.Hash(state) != hash {
		return nil, lockstep.ErrSnapshotHash
	}
	return state, nil
}

// Hashed returns a session's run as it was just hashed, but for its state.
func (g *Game) Hashed(session *lockstep.Session) *lockstep.Snapshot {
	snapshot := session.Snapshot()
	snapshot.StateHash = g.hash
	return snapshot
}

// Snapshot is Hashed with the state, which is saved only if hashing it did not do that.
func (g *Game) Snapshot(session *lockstep.Session) (snapshot *lockstep.Snapshot, err error) {
	snapshot = g.Hashed(session)
	snapshot.State = g.saved
	if g.saved == nil {
		snapshot.State, err = g.Funcs.Save(g.Current)
	}
	return snapshot, err
}

// Mark adds the state that was just hashed to the history, in case another peer's differs.
func (g *Game) Mark(session *lockstep.Session) {
	// A second more, since a dispute with another guest may come after this one has moved on.
	checks, second := session.Checks(), rules.Step(g.Rules.Spec().StepRate)
	unproven := checks.Unproven()
	m := g.History.add(g.Hashed(session), unproven-min(unproven, second), checks.Disputed())
	switch {
	case m.Stateless:
	case !g.ownHash:
		m.saved = append(m.saved, g.saved...)
	default: // a game with a hash of its own may have one because saving is slow
		if m.copied == nil {
			m.copied = new(State)
		}
		g.Funcs.Copy(m.copied, g.Current)
	}
}

// Restorable returns a mark's snapshot with a state of its own. On an error that is nil.
func (g *Game) Restorable(m *Mark) (*lockstep.Snapshot, error) {
	snapshot, state := *m.Snapshot, m.saved
	if m.copied != nil {
		var err error
		if state, err = g.Funcs.Save(m.copied); err != nil {
			return &snapshot, err
		}
	}
	snapshot.State = append([]byte{}, state...)
	return &snapshot, nil
}
