package replay

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/internal/pack"
	"github.com/coopkit/coopkit/internal/tape"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// Player simulates a replay of a game whose state is G. A panic in the game, which
// a forged file could cause, is returned as an error.
type Player[G any] struct {
	replay  *Replay
	rules   rules.CoopRules[G]
	spec    rules.Spec
	state   rules.State[G]
	content *content.Set

	current  *G
	playback *lockstep.Playback
	out      rules.Events
	events   []rules.Event

	// next is the offset of the chunk after the one in hand, of which entries are left.
	// They should lead to the step due.
	next    int
	entries []byte
	due     rules.Step
	// astray says that the state is not the recorded one, and so cannot go on.
	astray bool
}

// NewPlayer returns a player at a replay's first state. The error wraps [ErrGame],
// [ErrVersion] or [ErrContent] if the replay is of something else, and is otherwise
// as that of [Player.Next].
func NewPlayer[G any](r *Replay, game rules.CoopRules[G], c *content.Set) (*Player[G], error) {
	p := &Player[G]{replay: r, rules: game, content: c}
	err := p.guard(func() (err error) {
		if p.spec, err = game.Spec().Resolve(); err != nil {
			return err
		}
		if err = r.Header.check(p.spec, c); err != nil {
			return err
		}
		p.spec.HashInterval = r.Header.HashInterval
		if p.state, err = game.State().Resolve(c); err != nil {
			return err
		}
		return p.load(r.start)
	})
	if err != nil {
		return nil, err
	}
	return p, nil
}

// State returns the present state, which the caller must not change or keep.
func (p *Player[G]) State() *G { return p.current }

// Step returns the number of steps that led to the state.
func (p *Player[G]) Step() rules.Step { return p.playback.Step() }

// Hash returns the run's last hash, and HashedStep the step that it is of.
func (p *Player[G]) Hash() rules.Hash { return p.playback.Checkpoint().Hash }

// HashedStep is at most a hash interval behind [Player.Step].
func (p *Player[G]) HashedStep() rules.Step { return p.playback.Checkpoint().Step }

// Events returns what the game emitted in the last step, or in New. They are valid
// until the player moves.
func (p *Player[G]) Events() []rules.Event { return p.events }

// Names returns the players' names by slot.
func (p *Player[G]) Names() []string {
	names := p.playback.Roster().Names()
	for i := range names {
		clean(&names[i])
	}
	return names
}

// Next simulates one step and checks any hash that it has, or takes a snapshot that
// the recorder took in place of steps.
//
// Past the last it returns [io.EOF], or [ErrCutOff] if the recording was never
// closed. Other errors are a [*MismatchError], or wrap [ErrDamaged], or tell of a
// fault in the game. After one of those it goes on from the next snapshot.
func (p *Player[G]) Next() error { return p.guard(p.advance) }

// Seek goes to a step, or as near after it as the replay has one, or to the last.
// It checks only the hashes since the snapshot that it starts from.
func (p *Player[G]) Seek(step rules.Step) error {
	err := p.Approach(step)
	for err == nil && p.Step() < step {
		err = p.Next()
	}
	if err == io.EOF || err == ErrCutOff { //nolint:errorlint // never wrapped here
		return nil
	}
	return err
}

// Approach is the first half of [Player.Seek], for a game that spreads the rest over
// its frames: it goes to the last snapshot up to a step, unless it is nearer already.
func (p *Player[G]) Approach(step rules.Step) error {
	from := p.replay.snapshotBefore(step)
	if p.astray || from >= p.next || step < p.Step() {
		return p.guard(func() error { return p.load(from) })
	}
	return nil
}

func (p *Player[G]) guard(work func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("the game crashed on the replay: %v", value)
		}
		if err != nil && err != io.EOF && err != ErrCutOff { //nolint:errorlint // never wrapped here
			p.astray, p.entries = true, nil
		}
	}()
	p.events = nil
	return work()
}

func damaged(step rules.Step, err error) error {
	return fmt.Errorf("%w at step %d: %w", ErrDamaged, step, err)
}

func (p *Player[G]) advance() error {
	for len(p.entries) == 0 {
		if p.next == len(p.replay.chunks) {
			if p.replay.CutOff {
				return ErrCutOff
			}
			return io.EOF
		}
		part, next := p.replay.partAt(p.next)
		if part.kind == tape.KindJump || part.kind == tape.KindSeek && p.astray {
			return p.load(p.next)
		}
		p.next = next
		if part.kind == tape.KindSteps && !p.astray {
			if err := p.unpackSteps(part); err != nil {
				return damaged(p.Step(), err)
			}
		}
	}
	return p.simulate()
}

func (p *Player[G]) unpackSteps(steps part) (err error) {
	if p.Step() != p.due {
		return errPlace
	}
	p.due += steps.number
	p.entries, err = pack.UnpackExact(steps.packed, tape.MaxSteps)
	return err
}

// simulate reads an entry: a record's size plus one, and the record. Zero in place
// of that leads a hash.
func (p *Player[G]) simulate() error {
	size, n := binary.Uvarint(p.entries)
	if n <= 0 || size == 0 || size-1 > uint64(len(p.entries)-n) {
		return damaged(p.Step(), errUnreadable)
	}
	rest := p.entries[n:]
	in, err := p.playback.Next(rest[:size-1])
	if err != nil {
		return damaged(p.Step(), err)
	}
	var mismatch MismatchError
	if p.entries = rest[size-1:]; len(p.entries) > 8 && p.entries[0] == 0 {
		mismatch.Recorded, p.entries = rules.Hash(binary.LittleEndian.Uint64(p.entries[1:])), p.entries[9:]
	}

	p.rules.Step(p.current, in, &p.out)
	p.events = p.out.Take()
	if c, made := p.playback.Stepped(slices.ContainsFunc(p.events, p.rules.RunEnded), p.hash); made {
		mismatch.Simulated = c.Hash
	}
	if mismatch.Recorded != mismatch.Simulated {
		return &MismatchError{p.Step(), mismatch.Recorded, mismatch.Simulated}
	}
	return nil
}

func (p *Player[G]) hash() rules.Hash { return p.state.Hash(p.current) }
