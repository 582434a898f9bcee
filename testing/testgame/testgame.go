// Package testgame is a tiny game for testing what is built around a game.
//
// Players walk along a line, press buttons and give commands, and the state
// counts all of it. The game has picks, offers to answer, a pause and an end.
package testgame

import (
	"errors"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/rules"
)

// Rules are the game's rules. The zero value plays until a player presses
// [ButtonFinish].
type Rules struct {
	rules.Defaults[Game]
	// Steps, unless zero, ends the run after that many steps.
	Steps rules.Step
	// MaxPlayers, unless zero, replaces the default of the spec.
	MaxPlayers int
	// Netcode is that of the spec.
	Netcode rules.Netcode
}

// The buttons.
const (
	// ButtonCount adds one to the player's Presses.
	ButtonCount uint32 = 1 << iota
	// ButtonOffer makes the player an offer, after any that are still open.
	ButtonOffer
	// ButtonFinish ends the run.
	ButtonFinish
)

// Held is the held input.
type Held struct {
	// Walk is -1, 0 or 1.
	Walk int8
}

// Answer takes one option of an offer.
type Answer struct {
	// Offer is the number of offers that the player had answered before.
	Offer  uint16
	Option uint8
}

// Command is the game's only command.
type Command struct {
	Text string
}

// Chat is the game's reliable message.
type Chat struct{ Text string }

// Cursor is its lossy one.
type Cursor struct{ X, Y int16 }

// The codecs of the messages.
var (
	ChatCodec   = rules.CBOR[Chat](200)
	CursorCodec = rules.Packed[Cursor]()
)

// The codecs of the inputs.
var (
	HeldCodec = rules.Packed[Held]().WithCheck(func(h Held) error {
		if h.Walk < -1 || h.Walk > 1 {
			return errors.New("a walk must be -1, 0 or 1")
		}
		return nil
	})
	AnswerCodec  = rules.Packed[Answer]()
	CommandCodec = rules.CBOR[Command](200)
)

// Game is the state.
type Game struct {
	Seed     uint64
	Settings string
	// Steps counts all steps, and Played those on which nobody held the pause.
	Steps, Played rules.Step
	Players       []Player
}

// Player is one slot's part of the state.
type Player struct {
	Pick, Loadout string
	Bot           bool
	Team          rules.Team `cbor:",omitempty"`
	// Left is why the player left, or zero, and LeftAt the step.
	Left   rules.Cause
	LeftAt rules.Step
	// Away says that it may yet return, and Returns how often it has.
	Away    bool
	Returns int

	X        int32
	Presses  int
	Commands []string
	// Offers counts the offers made, and Options holds the answers to them.
	Offers  int
	Options []uint8
}

// Began is emitted by New.
type Began struct{}

// Offered is emitted when an offer opens, and shown only to its player.
type Offered struct {
	Slot  rules.Slot
	Offer uint16
}

// Left is emitted when a player leaves. LocalEvent fills in the name.
type Left struct {
	Slot rules.Slot
	Name string
}

// Joined is emitted when a player enters a run that is under way.
type Joined struct {
	Slot      rules.Slot
	Returning bool
}

// Spec implements [rules.CoopRules].
func (r Rules) Spec() rules.Spec {
	return rules.Spec{
		Name: "testgame", Version: "1", MaxPlayers: r.MaxPlayers, Netcode: r.Netcode,
		Held: HeldCodec, Answer: AnswerCodec, Command: CommandCodec, Message: ChatCodec, LossyMessage: CursorCodec,
	}
}

// Picks offers "red", "green" and "blue".
func (Rules) Picks(*content.Set) []string { return []string{"red", "green", "blue"} }

// New implements [rules.CoopRules].
func (Rules) New(s rules.Setup, out *rules.Events) (*Game, error) {
	g := &Game{Seed: s.Seed, Settings: string(s.Settings)}
	for _, p := range s.Players {
		g.Players = append(g.Players, Player{Pick: p.Pick, Loadout: string(p.Loadout), Bot: p.Bot, Team: p.Team})
	}
	out.Emit(Began{})
	return g, nil
}

// Step implements [rules.CoopRules]. A pause stops only the walking.
func (r Rules) Step(g *Game, in rules.PlayerInputs, out *rules.Events) {
	for _, d := range in.Left {
		p := &g.Players[d.Slot]
		p.Left, p.LeftAt = d.Cause, in.Step
		p.Away = !d.Final
		out.Emit(Left{Slot: d.Slot})
	}
	for _, joined := range in.Joined {
		g.enter(joined)
		out.Emit(Joined{Slot: joined.Slot, Returning: joined.Returning})
	}
	paused, finished := in.Paused(), false
	for i, input := range in.Inputs {
		p := &g.Players[i]
		if !paused {
			p.X += int32(HeldCodec.Read(input.Held).Walk)
		}
		if input.Pressed&ButtonCount != 0 {
			p.Presses++
		}
		for _, command := range input.Commands {
			p.Commands = append(p.Commands, CommandCodec.Read(command).Text)
		}
		p.stepOffers(rules.Slot(i), input, out)
		finished = finished || input.Pressed&ButtonFinish != 0
	}
	g.Steps++
	if !paused {
		g.Played++
	}
	if finished || g.Steps == r.Steps {
		out.Emit(rules.Ended{Outcome: "finished"})
	}
}

func (g *Game) enter(joined rules.Player) {
	if int(joined.Slot) == len(g.Players) {
		g.Players = append(g.Players, Player{})
	}
	p := &g.Players[joined.Slot]
	if joined.Returning {
		p.Left, p.LeftAt = 0, 0
		p.Away = false
		p.Returns++
	} else {
		*p = Player{Pick: joined.Pick, Loadout: string(joined.Loadout), Team: joined.Team}
	}
}

func (p *Player) stepOffers(slot rules.Slot, in rules.Input, out *rules.Events) {
	open := p.choosing()
	if answer := AnswerCodec.Read(in.Answer); open && len(in.Answer) > 0 && int(answer.Offer) == len(p.Options) {
		p.Options = append(p.Options, answer.Option)
		open = false
	}
	if in.Pressed&ButtonOffer != 0 {
		p.Offers++
	}
	if !open && p.choosing() {
		out.Emit(Offered{Slot: slot, Offer: uint16(len(p.Options))})
	}
}

func (p *Player) choosing() bool { return p.Left == 0 && len(p.Options) < p.Offers }

// Settled settles an answer unless it names the open offer.
func (Rules) Settled(g *Game, slot rules.Slot, answer []byte) bool {
	p := &g.Players[slot]
	return !p.choosing() || int(AnswerCodec.Read(answer).Offer) != len(p.Options)
}

// Choosing reports whether the player has an open offer.
func (Rules) Choosing(g *Game, slot rules.Slot) bool { return g.Players[slot].choosing() }

// LocalEvent hides other players' offers, and names those who leave.
func (Rules) LocalEvent(e rules.Event, me rules.Local) (rules.Event, bool) {
	switch e := e.(type) {
	case Offered:
		return e, e.Slot == me.Slot
	case Left:
		if int(e.Slot) < len(me.Names) {
			e.Name = me.Names[e.Slot]
		}
		return e, true
	}
	return e, true
}
