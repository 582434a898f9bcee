package replay

import (
	"fmt"

	"github.com/coopkit/coopkit/internal/pack"
	"github.com/coopkit/coopkit/internal/tape"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// load goes to the snapshot at an offset.
func (p *Player[G]) load(offset int) error {
	c, next := p.replay.chunkAt(offset)
	p.at = cursor{next: next, due: c.number}
	start, snapshot, err := c.snapshot()
	if err != nil {
		return damaged(c.number, err)
	}
	playback, err := lockstep.NewPlayback(p.spec, snapshot)
	if err != nil {
		return damaged(c.number, err)
	}
	var state *G
	if c.kind == tape.KindSetup {
		state, err = p.setUp(start, snapshot)
	} else {
		state, err = p.restore(snapshot.State)
	}
	if err != nil {
		return fmt.Errorf("the game could not make the replay's state of step %d: %w", c.number, err)
	}
	hash := p.state.Hash(state)
	p.current, p.playback = state, playback
	p.diverged = false
	switch {
	case p.inputsOnly != nil:
		p.inputsOnly.ended = false
		return nil
	case hash == snapshot.StateHash:
		return nil
	case c.kind == tape.KindSetup:
		return &MismatchError{0, snapshot.Checkpoint.Hash, lockstep.Checkpoint{}.Fold(0, hash, false).Hash}
	}
	return fmt.Errorf("step %d: %w", c.number, lockstep.ErrSnapshotHash)
}

func (c chunk) snapshot() (start tape.Setup, snapshot *lockstep.Snapshot, err error) {
	limit := tape.MaxSnapshot
	if c.kind == tape.KindSetup {
		limit = tape.MaxSetup
	}
	if start.Snapshot, err = pack.UnpackExact(c.packed, limit); err != nil {
		return start, nil, err
	}
	if c.kind == tape.KindSetup && decoding.Unmarshal(start.Snapshot, &start) != nil {
		return start, nil, errUnreadable
	}
	snapshot = &lockstep.Snapshot{}
	if snapshot.UnmarshalBinary(start.Snapshot) != nil || snapshot.Step != c.number {
		return start, nil, errUnreadable
	}
	return start, snapshot, nil
}

func (p *Player[G]) setUp(start tape.Setup, snapshot *lockstep.Snapshot) (*G, error) {
	s := rules.Setup{Content: p.content, Seed: start.Seed, Settings: start.Settings}
	roster := snapshot.Roster()
	for slot := range roster.Len() {
		s.Players = append(s.Players, roster.At(slot).Player(slot))
	}
	state, err := p.rules.New(s, &p.out)
	p.events = p.out.Take()
	if err != nil {
		return nil, err
	}
	return state, p.state.Bind(state, p.content)
}
