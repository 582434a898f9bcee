package lockstep

import (
	"bytes"
	"encoding/binary"
	"errors"
	"time"

	"github.com/coopkit/coopkit/rules"
)

// sample is the part of a player's input that has a value on every step.
type sample struct {
	held, answer []byte
	paused       bool
	presence     presence
	// takenAt is the wall time of a local sample.
	takenAt time.Duration
}

func (s *sample) set(from *sample) {
	s.held = append(s.held[:0], from.held...)
	s.answer = append(s.answer[:0], from.answer...)
	s.paused, s.presence = from.paused, from.presence
}

// actionID numbers one player's presses, or commands, from 0. Confirmed steps
// hold them in order, so counting them in the log tells which have landed.
type actionID uint32

// action is a press or a command.
type action struct {
	// step is the earliest that it may land on: that of the sample it goes with.
	step rules.Step
	data []byte
	// offered says that the host has made a payload of it.
	offered bool
}

type actions = ring[actionID, action]

func pushAction(q *actions, step rules.Step, data []byte) {
	a := q.push()
	*a = action{step: step, data: append(a.data[:0], data...)}
}

// popAction leaves the ring a small buffer to use again, and no large one.
func popAction(q *actions) {
	if a := q.at(q.first); cap(a.data) > maxRecord {
		a.data = nil
	}
	q.first++
}

// ready returns the oldest action if it may land on a step.
func ready(q *actions, step rules.Step) *action {
	if q.len() == 0 || q.at(q.first).step > step {
		return nil
	}
	return q.at(q.first)
}

const pressSize = 4

var errPress = errors.New("a press must be four bytes with a bit set")

func validatePress(data []byte) error {
	if len(data) != pressSize || binary.LittleEndian.Uint32(data) == 0 {
		return errPress
	}
	return nil
}

// input is what one player has given that no confirmed step holds yet.
type input struct {
	samples           ring[rules.Step, sample]
	presses, commands actions
}

// fillBefore gives the first steps, which nobody could sample for, no input.
func (in *input) fillBefore(step rules.Step) {
	for in.samples.next < step {
		in.samples.push()
	}
}

// Input is the local player's input, in the bytes of the spec's codecs.
type Input struct {
	input
	held, answer, command rules.AnyCodec

	// now is what the next sample will hold. The last was due at the wall time sampledFor.
	now        sample
	sampledFor time.Duration
	// answerSent keeps an answer from being settled before it is sure to land.
	answerSent bool
	// sealed is the number of presses that a host may have, whatever their step.
	sealed actionID
	// spill holds the presses that found the queue full.
	spill uint32
	// These hold what has landed, in case its steps prove to be a dead lineage.
	landedPresses, landedCommands actions
	keepsLanded                   bool
}

// sampleUpTo samples the local input for the steps before end. Due is the wall
// time at which the last of them should have been.
func (s *core) sampleUpTo(end rules.Step, due time.Duration) {
	l := &s.local
	for l.samples.next < end {
		if l.spill != 0 {
			l.press(0)
		}
		taken := l.samples.push()
		taken.set(&l.now)
		taken.takenAt, l.sampledFor = s.clock.wall, due
		// Where the host may fill in, only a step proves that it had the answer.
		l.answerSent = l.answerSent || !s.timing.carryOn
	}
}

func (s *core) settleAnswer() {
	l := &s.local
	own := s.own()
	if own == nil || own.Standing != Playing {
		return
	}
	l.answerSent = l.answerSent || bytes.Equal(l.now.answer, own.sample.answer)
	if len(l.now.answer) > 0 && l.answerSent && s.game.Settled(l.now.answer) {
		l.now.answer = l.now.answer[:0]
	}
}

// press merges buttons into the newest press while that is unsent and has
// none of them, since a button pressed twice needs two steps.
func (l *Input) press(buttons uint32) {
	buttons, l.spill = buttons|l.spill, 0
	if l.presses.len() > 0 {
		last := l.presses.at(l.presses.next - 1)
		if before := binary.LittleEndian.Uint32(last.data); last.step == l.samples.next && l.presses.next > l.sealed && before&buttons == 0 {
			binary.LittleEndian.PutUint32(last.data, before|buttons)
			return
		}
	}
	if l.presses.len() >= MaxBacklog {
		l.spill = buttons
		return
	}
	var data [pressSize]byte
	binary.LittleEndian.PutUint32(data[:], buttons)
	pushAction(&l.presses, l.samples.next, data[:])
}

// replace sets a held input or an answer, which may be empty, if it passes.
func replace(dst *[]byte, data []byte, codec rules.AnyCodec) error {
	if bytes.Equal(*dst, data) {
		return nil
	}
	if len(data) > 0 {
		if err := codec.Validate(data); err != nil {
			return err
		}
	}
	*dst = append((*dst)[:0], data...)
	return nil
}

// SetHeld sets the held input that steps are sampled from. Empty is none.
func (l *Input) SetHeld(held []byte) error {
	return replace(&l.now.held, held, l.held)
}

// SetAnswer replaces the answer, which then rides every step until settled.
func (l *Input) SetAnswer(answer []byte) error {
	if !bytes.Equal(answer, l.now.answer) {
		l.answerSent = false
	}
	return replace(&l.now.answer, answer, l.answer)
}

// SetPaused holds or releases the pause.
func (l *Input) SetPaused(paused bool) {
	l.now.paused = paused
}

// Press presses buttons, once each.
func (l *Input) Press(buttons uint32) {
	if buttons != 0 {
		l.press(buttons)
	}
}

// Command gives a command, which lands on exactly one step.
func (l *Input) Command(command []byte) error {
	if err := l.command.Validate(command); err != nil {
		return err
	}
	if backlog := l.Backlog(); !backlog.Add(len(command)) {
		return backlog.Refuse(len(command))
	}
	pushAction(&l.commands, l.samples.next, command)
	return nil
}

// Backlog returns that of this player.
func (l *Input) Backlog() Backlog { return backlogOf(&l.commands) }
