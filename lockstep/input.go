package lockstep

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"time"

	"github.com/coopkit/coopkit/rules"
)

// sample is the part of a peer's input that has a value on every step.
type sample struct {
	// controls are the first local player's, and couch has those of any others.
	controls
	couch    []controls
	paused   bool
	presence presence
	// takenAt is the wall time of a local sample.
	takenAt time.Duration
}

func (s *sample) set(from *sample) {
	s.couch = s.couch[:0]
	for player := range from.players() {
		s.grow(player).set(from.of(player))
	}
	s.paused, s.presence = from.paused, from.presence
}

func (s *sample) same(other *sample) bool {
	for player := range max(s.players(), other.players()) {
		if !s.of(player).same(other.of(player)) {
			return false
		}
	}
	return s.paused == other.paused
}

// check sets a sample to another, as far as that passes the codecs.
func (s *sample) check(from *sample, spec *rules.Spec) error {
	for player := range max(s.players(), from.players()) {
		dst, given := s.grow(player), from.of(player)
		if err := cmp.Or(replace(&dst.held, given.held, spec.Held), replace(&dst.answer, given.answer, spec.Answer)); err != nil {
			return err
		}
	}
	s.paused = from.paused
	return nil
}

// actionID numbers one peer's presses, or commands, from 0. Confirmed steps
// hold them in order, so counting them in the log tells which have landed.
type actionID uint32

// action is a press or a command.
type action struct {
	// step is the earliest that it may land on: that of the sample it goes with.
	step   rules.Step
	player rules.LocalIndex
	data   []byte
	// offered says that the host has made a payload of it.
	offered bool
}

type actions = ring[actionID, action]

func pushAction(q *actions, step rules.Step, player rules.LocalIndex, data []byte) {
	a := q.push()
	*a = action{step: step, player: player, data: append(a.data[:0], data...)}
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

// Input is this peer's input, in the bytes of the spec's codecs. Its methods are those of the first
// local player, and [Input.Player] has the others'.
type Input struct {
	input
	held, answer, command rules.AnyCodec

	// now is what the next sample will hold. The last was due at the wall time sampledFor.
	now        sample
	sampledFor time.Duration
	// answerSent keeps an answer from being settled before it is sure to land.
	answerSent [rules.MaxLocalPlayers]bool
	// retaken is the step after the last for which the host may have an older sample.
	retaken rules.Step
	// sealed is the number of presses that a host may have, whatever their step.
	sealed actionID
	// spill holds the presses that found the queue full.
	spill [rules.MaxLocalPlayers]uint32
	// These hold what has landed, in case its steps prove to be a dead lineage.
	landedPresses, landedCommands actions
	keepsLanded                   bool
}

// sampleUpTo samples the local input for the steps before end. Due is the wall
// time at which the last of them should have been.
func (s *core) sampleUpTo(end rules.Step, due time.Duration) {
	l := &s.local
	for l.samples.next < end {
		for player := range l.now.players() {
			if l.spill[player] != 0 {
				l.press(player, 0)
			}
			// Where the host may fill in, only a step proves that it had the answer.
			awaited := !s.timing.carryOn && l.samples.next >= l.retaken
			l.answerSent[player] = l.answerSent[player] || awaited
		}
		taken := l.samples.push()
		taken.set(&l.now)
		taken.takenAt, l.sampledFor = s.clock.wall, due
	}
}

func (s *core) settleAnswers() {
	if s.slot() == rules.NoSlot {
		return
	}
	var room localSlots
	l := &s.local
	for i, slot := range s.decoder.roster().appendSlots(room[:0], s.config.Self) {
		now, sent := l.now.grow(rules.LocalIndex(i)), &l.answerSent[i]
		*sent = *sent || bytes.Equal(now.answer, s.decoder.occupants[slot].sample.answer)
		if len(now.answer) > 0 && *sent && s.settled(i == 0, slot, now.answer) {
			now.answer = now.answer[:0]
		}
	}
}

func (s *core) settled(first bool, slot rules.Slot, answer []byte) bool {
	if first {
		return s.game.Settled(answer)
	}
	game, asks := s.game.(CouchGame)
	return !asks || game.SettledFor(slot, answer)
}

// press merges buttons into the newest press while that is unsent and has
// none of them, since a button pressed twice needs two steps.
func (l *Input) press(player rules.LocalIndex, buttons uint32) {
	buttons, l.spill[player] = buttons|l.spill[player], 0
	if l.presses.len() > 0 {
		last := l.presses.at(l.presses.next - 1)
		open := last.player == player && last.step == l.samples.next && l.presses.next > l.sealed
		if before := binary.LittleEndian.Uint32(last.data); open && before&buttons == 0 {
			binary.LittleEndian.PutUint32(last.data, before|buttons)
			return
		}
	}
	if l.presses.len() >= MaxBacklog {
		l.spill[player] = buttons
		return
	}
	var data [pressSize]byte
	binary.LittleEndian.PutUint32(data[:], buttons)
	pushAction(&l.presses, l.samples.next, player, data[:])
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

// SetHeld is that of the first [PlayerInput].
func (l *Input) SetHeld(held []byte) error { return l.Player(0).SetHeld(held) }

// SetAnswer is that of the first [PlayerInput].
func (l *Input) SetAnswer(answer []byte) error { return l.Player(0).SetAnswer(answer) }

// Press is that of the first [PlayerInput].
func (l *Input) Press(buttons uint32) { l.Player(0).Press(buttons) }

// Command is that of the first [PlayerInput].
func (l *Input) Command(command []byte) error { return l.Player(0).Command(command) }

// SetPaused holds or releases the pause.
func (l *Input) SetPaused(paused bool) { l.now.paused = paused }

// Backlog returns that of this peer.
func (l *Input) Backlog() Backlog { return backlogOf(&l.commands) }
