package coop

import (
	"fmt"

	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// LocalPlayer is one more player at this machine, with a Name and a Pick as in [JoinOptions].
//
// The players at a machine enter and leave together. They share one seat, key, team and pause, and
// one vote in a desync. Only the first has a loadout. The game's LocalEvent is asked for each in
// turn, until one sees the event. The lobby, matchmaking and the public list count every player.
//
// A couch is fixed for a run. A late joiner can bring one if there are slots for all. A start that
// is full leaves out the last players of the lobby, even those of a couch.
type LocalPlayer = lockstep.LocalPlayer

// SetCouch replaces the players at this machine beyond the first. Each gets a slot of its own, and
// [Client.Local] gives its input. Like [Client.Choose] it is ignored once the host has started. In a match
// that a search found it can only change names and picks. The error is for more than [rules.MaxLocalPlayers] in all.
func (c *Client[G]) SetCouch(players ...LocalPlayer) error {
	if err := checkCouch(players); err != nil {
		return fmt.Errorf("coop: %w", err)
	}
	couch := sendableCouch(players)
	c.order(func(s *seat) { s.member.SetCouch(couch) })
	return nil
}

func checkCouch(couch []LocalPlayer) error {
	if len(couch) >= rules.MaxLocalPlayers {
		return fmt.Errorf("%d players at one machine, where the most is %d", 1+len(couch), rules.MaxLocalPlayers)
	}
	return nil
}

func sendableCouch(players []LocalPlayer) (couch []LocalPlayer) {
	for _, p := range players {
		couch = append(couch, LocalPlayer{Name: signal.CleanName(p.Name), Pick: sendablePick(p.Pick)})
	}
	return couch
}

// LocalInput is the input of one of the players at this machine. It is ignored unless that player has a slot.
type LocalInput struct {
	client *client
	index  rules.LocalIndex
}

// Local returns the input of the player at an index of [Started.Slots]. The client's own Update,
// Answer and Command are those of player 0. It panics from [rules.MaxLocalPlayers] on.
func (c *Client[G]) Local(index rules.LocalIndex) LocalInput {
	if index >= rules.MaxLocalPlayers {
		panic(fmt.Sprintf("coop: there is no local player %d", index))
	}
	return LocalInput{&c.client, index}
}

// Control gives the player's controls. Call it once a frame, before [Client.Update].
func (l LocalInput) Control(controls Controls) {
	l.client.setControls(l.index, controls)
	l.client.deliver()
}

// Answer is as [Client.Answer].
func (l LocalInput) Answer(value any) error {
	data, err := l.client.spec.Answer.Append(nil, value)
	if err != nil {
		return fmt.Errorf("coop: answer: %w", err)
	}
	l.client.orderInRun(asPlayer(l.index, func(in lockstep.PlayerInput) error { return in.SetAnswer(data) }))
	return nil
}

// Command is as [Client.Command]. The players at a machine share one backlog.
func (l LocalInput) Command(value any) error {
	data, err := l.client.spec.Command.Append(nil, value)
	if err == nil {
		err = l.client.postCommand(l.index, data)
	}
	if err != nil {
		return fmt.Errorf("coop: command: %w", err)
	}
	l.client.deliver()
	return nil
}
