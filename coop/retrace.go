package coop

import (
	"bytes"
	"errors"
	"time"

	"github.com/coopkit/coopkit/internal/lockstep"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
)

const (
	// retraceLimit is how long a peer spends on simulating the suspect steps again.
	retraceLimit = 2 * time.Second
	// sideWork is how much of one tick goes to steps that are not the run's next.
	sideWork = 4 * time.Millisecond
)

// retrace plays an inquiry's file, a little on each tick.
type retrace struct {
	inquiry  *inquiry
	until    rules.Step
	deadline time.Duration
	player   *replay.Player[box]
	// arrived says that it came to its step through the same hashes as the first
	// time, and unsteady that it met another.
	arrived, unsteady bool
}

func (q *inquiry) newRetrace(until rules.Step) *retrace {
	return &retrace{inquiry: q, until: until, deadline: q.run.owner.now + retraceLimit}
}

// advance shows each state to see, unless that is nil, and reports whether it has
// come as far as it will.
func (t *retrace) advance(see func(rules.Step, *box)) (done bool) {
	r := t.inquiry.run
	for began := r.now(); r.now()-began < sideWork; {
		if err := t.step(); err != nil {
			t.unsteady = errors.As(err, new(*replay.MismatchError)) || errors.Is(err, lockstep.ErrSnapshotHash)
			return true
		}
		if see != nil {
			see(t.player.Step(), t.player.State())
		}
		if t.player.Step() >= t.until {
			t.arrived = t.player.Step() == t.until
			return true
		}
	}
	return r.owner.now >= t.deadline
}

func (t *retrace) step() error {
	if t.player != nil {
		return t.player.Next()
	}
	file, err := replay.Read(bytes.NewReader(t.inquiry.file.Bytes()))
	if err == nil {
		r := t.inquiry.run
		t.player, err = replay.NewPlayer(file, r.rules, r.content)
	}
	return err
}

// state returns the one that it arrived at, or nil.
func (t *retrace) state() []byte {
	if !t.arrived {
		return nil
	}
	return t.inquiry.save(t.player.State())
}
