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
	// inputsOnly is nil unless [NewInputPlayer] made the player.
	inputsOnly *inputsOnly[G]

	current  *G
	playback *lockstep.Playback
	out      rules.Events
	events   []rules.Event

	at cursor
	// diverged says that the state is not the recorded one. Play goes on from the next snapshot.
	diverged bool
}

// cursor is a player's place in the file.
type cursor struct {
	// next is the offset of the next chunk.
	next int
	// entries are the unread steps of the last chunk, which should lead to the step due.
	entries []byte
	due     rules.Step
}

// read takes one step off the entries: a record's size plus one, and the record. A zero in
// place of that size leads the step's hash.
func (c *cursor) read() (record []byte, hash rules.Hash, err error) {
	size, n := binary.Uvarint(c.entries)
	if n <= 0 || size == 0 || size-1 > uint64(len(c.entries)-n) {
		return nil, 0, errUnreadable
	}
	record, rest := c.entries[n:][:size-1], c.entries[n:][size-1:]
	if len(rest) > 8 && rest[0] == 0 {
		hash, rest = rules.Hash(binary.LittleEndian.Uint64(rest[1:])), rest[9:]
	}
	c.entries = rest
	return record, hash, nil
}

// NewPlayer returns a player at a replay's first state. The error wraps [ErrGame],
// [ErrVersion] or [ErrContent] if the replay is of something else, and is otherwise
// as that of [Player.Next].
func NewPlayer[G any](r *Replay, game rules.CoopRules[G], c *content.Set) (*Player[G], error) {
	p := &Player[G]{replay: r, rules: game, content: c}
	if err := p.guard(p.start); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Player[G]) start() (err error) {
	if p.spec, err = p.rules.Spec().Resolve(); err != nil {
		return err
	}
	p.state = p.rules.State()
	err = p.replay.Header.check(p.spec, p.content)
	if p.inputsOnly != nil && isOutdated(err) {
		err = nil
		if p.inputsOnly.upgrade == nil && p.replay.format > 1 {
			p.inputsOnly.upgrade = p.state.Upgrade
		}
	}
	if err != nil {
		return err
	}
	p.spec.HashInterval = p.replay.Header.HashInterval
	if p.replay.format == 1 {
		if p.state, err = asInFormat1(p.state); err != nil {
			return err
		}
	}
	if p.state, err = p.state.Resolve(p.content); err != nil {
		return err
	}
	return p.load(p.replay.start)
}

// State returns the present state, which the caller must not change or keep.
func (p *Player[G]) State() *G { return p.current }

// Step returns the number of steps that led to the state.
func (p *Player[G]) Step() rules.Step { return p.playback.Step() }

// Hash returns the run's last hash, and HashedStep the step that it is of.
func (p *Player[G]) Hash() rules.Hash { return p.playback.Checkpoint().Hash }

// HashedStep is at most a hash interval behind [Player.Step].
func (p *Player[G]) HashedStep() rules.Step { return p.playback.Checkpoint().Step }

// Pace returns that at which the run went on from the present state. Play a step each
// [rules.Pace.StepTime] to show it as it was.
func (p *Player[G]) Pace() rules.Pace {
	if pacer, ok := p.rules.(rules.Pacer[G]); ok {
		return pacer.Pace(p.current).Or(p.playback.Pace())
	}
	return p.playback.Pace()
}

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
	if isEnd(err) {
		return nil
	}
	return err
}

// Approach is the first half of [Player.Seek], for a game that spreads the rest over
// its frames: it goes to the last snapshot up to a step, unless it is nearer already.
func (p *Player[G]) Approach(step rules.Step) error {
	from := p.replay.snapshotBefore(step)
	if p.diverged || from >= p.at.next || step < p.Step() {
		return p.guard(func() error { return p.load(from) })
	}
	return nil
}

func (p *Player[G]) guard(work func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("the game crashed on the replay: %v", value)
		}
		if err != nil && !isEnd(err) {
			p.diverged, p.at.entries = true, nil
		}
	}()
	p.events = nil
	return work()
}

func isEnd(err error) bool {
	return err == io.EOF || err == ErrCutOff //nolint:errorlint // one that the game has wrapped is its failure
}

func damaged(step rules.Step, err error) error {
	return fmt.Errorf("%w at step %d: %w", ErrDamaged, step, err)
}

func (p *Player[G]) advance() error {
	if p.inputsOnly != nil && p.inputsOnly.ended {
		return io.EOF
	}
	for len(p.at.entries) == 0 {
		if p.at.next == len(p.replay.chunks) {
			if p.replay.CutOff {
				return ErrCutOff
			}
			return io.EOF
		}
		c, next := p.replay.chunkAt(p.at.next)
		if c.kind == tape.KindJump || c.kind == tape.KindSeek && p.diverged {
			return p.load(p.at.next)
		}
		p.at.next = next
		if c.kind == tape.KindSteps && !p.diverged {
			if err := p.unpackSteps(c); err != nil {
				return damaged(p.Step(), err)
			}
		}
	}
	return p.simulate()
}

func (p *Player[G]) unpackSteps(steps chunk) (err error) {
	if p.Step() != p.at.due {
		return errPlace
	}
	p.at.due += steps.number
	p.at.entries, err = pack.UnpackExact(steps.packed, tape.MaxSteps)
	return err
}

func (p *Player[G]) simulate() error {
	record, recorded, err := p.at.read()
	if err != nil {
		return damaged(p.Step(), err)
	}
	in, err := p.playback.Next(record)
	if err != nil {
		return damaged(p.Step(), err)
	}
	p.rules.Step(p.current, in, &p.out)
	p.events = p.out.Take()

	var simulated rules.Hash
	ended := slices.ContainsFunc(p.events, p.rules.RunEnded)
	if checkpoint, made := p.playback.Stepped(ended, p.hash); made {
		simulated = checkpoint.Hash
	}
	if p.inputsOnly != nil {
		p.inputsOnly.ended = ended
		return nil
	}
	if recorded != simulated {
		return &MismatchError{p.Step(), recorded, simulated}
	}
	return nil
}

func (p *Player[G]) hash() rules.Hash { return p.state.Hash(p.current) }
