package lockstep

import (
	"time"

	"github.com/coopkit/coopkit/rules"
)

// Game is the simulation that a session drives.
type Game interface {
	// Step simulates a confirmed step, and reports whether it ended the run.
	Step(step Confirmed) (ended bool)
	// Settled reports whether the local player's answer can be dropped.
	Settled(answer []byte) bool
	// Hash hashes the present state.
	Hash() rules.Hash
	// Hashed is told each checkpoint, just after the Hash that it was made of.
	Hashed(c Checkpoint)
	// Save returns the present state, for a peer that must catch up.
	Save() ([]byte, error)
	// Load replaces the state with a saved one. On an error it must keep the old one. That
	// error is [ErrSnapshotHash] if the new state does not have the given hash.
	Load(state []byte, hash rules.Hash) error
}

// Confirmed is a step that every peer simulates alike. It is valid during [Game.Step].
type Confirmed struct {
	rules.PlayerInputs
	// Record is the step as it travelled, which a [Playback] reads.
	Record []byte
	// Behind is the number of steps that are ready after this one.
	Behind int
}

// CPU tells a session how loaded its processor is.
type CPU interface {
	// Spent returns the real time that the present tick has taken so far.
	Spent() time.Duration
	// Starved reports whether messages wait long before [Session.Receive]. A starved peer
	// counts as slow. As a host it waits for input, and holds only silence against a guest.
	Starved() bool
}

type idleCPU struct{}

func (idleCPU) Spent() time.Duration { return 0 }
func (idleCPU) Starved() bool        { return false }

// slowNotice is how long a peer falls behind, or keeps up, before that is news.
const slowNotice = time.Second

// cpuLoad tells whether this peer's processor keeps pace.
type cpuLoad struct {
	slow, starved bool
	// agreedAt is the last time at which a tick bore slow out.
	agreedAt time.Duration
}

// update takes whether a tick left steps undone that were ready.
func (l *cpuLoad) update(now time.Duration, behind bool) {
	if behind == l.slow || now-l.agreedAt >= slowNotice {
		l.slow, l.agreedAt = behind, now
	}
}
