package lockstep

import (
	"bytes"

	"github.com/coopkit/coopkit/rules"
)

// PlayerInput is one local player's part of an [Input].
type PlayerInput struct {
	in    *Input
	index rules.LocalIndex
}

// Player returns the input of a local player that has a slot. It panics from [rules.MaxLocalPlayers] on.
func (l *Input) Player(index rules.LocalIndex) PlayerInput {
	if index >= rules.MaxLocalPlayers {
		panic("lockstep: a peer has no such player")
	}
	l.now.grow(index)
	return PlayerInput{l, index}
}

// SetHeld sets the held input that steps are sampled from. Empty is none.
func (p PlayerInput) SetHeld(held []byte) error {
	return replace(&p.in.now.grow(p.index).held, held, p.in.held)
}

// SetAnswer replaces the answer, which then rides every step until settled.
func (p PlayerInput) SetAnswer(answer []byte) error {
	now := p.in.now.grow(p.index)
	if !bytes.Equal(answer, now.answer) {
		p.in.answerSent[p.index] = false
	}
	return replace(&now.answer, answer, p.in.answer)
}

// Press presses buttons, once each.
func (p PlayerInput) Press(buttons uint32) {
	if buttons != 0 {
		p.in.press(p.index, buttons)
	}
}

// Command gives a command, which lands on exactly one step.
func (p PlayerInput) Command(command []byte) error {
	if err := p.in.command.Validate(command); err != nil {
		return err
	}
	if backlog := p.in.Backlog(); !backlog.Add(len(command)) {
		return backlog.Refuse(len(command))
	}
	pushAction(&p.in.commands, p.in.samples.next, p.index, command)
	return nil
}
