// Package dice is a turn-based game that shows commands and answers. Its tests show
// how to test a game on cooptest.
//
// The players take turns to roll dice into a shared pot, and a 1 empties it. After any
// other roll they vote on whether to bank the pot. They win by banking [Goal] in [Turns].
package dice

import (
	"errors"
	"slices"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/fixed"
)

// What the players must bank, and in how many turns.
const (
	Goal  = 50
	Turns = 20
)

// Game is the state.
type Game struct {
	Rand fixed.Rand
	// Turn counts from 1, since no input reads as 0.
	Turn      uint8
	Roller    rules.Slot
	Pot, Bank int32
	// Voting says that the turn's roll is done. Ayes counts the votes to bank, less the others.
	Voting  bool
	Ayes    int32
	Players []Player
}

// Player is one slot.
type Player struct{ Gone, Voted bool }

// Roll is a command. It takes a few steps to land, and names its turn so that a second
// click in that time does nothing.
type Roll struct{ Turn, Dice uint8 }

// Vote is an answer. It names its turn because copies of it arrive after it has counted.
type Vote struct {
	Turn uint8
	Bank bool
}

// Rolled is the event of a roll.
type Rolled struct {
	By    rules.Slot
	Faces []int32
}

var (
	rolls = rules.Packed[Roll]().WithCheck(func(r Roll) error {
		if r.Dice < 1 || r.Dice > 3 {
			return errors.New("roll 1 to 3 dice")
		}
		return nil
	})
	votes = rules.Packed[Vote]()
)

// Rules are the game's rules.
type Rules struct{ rules.Defaults[Game] }

// Spec asks for few steps, since nothing moves between turns, and for no more delay than a link needs.
func (Rules) Spec() rules.Spec {
	return rules.Spec{Name: "dice", Netcode: rules.AdaptiveDelay, StepRate: 10, HashInterval: 10, Command: rolls, Answer: votes}
}

// New gives the first turn to slot 0.
func (Rules) New(s rules.Setup, _ *rules.Events) (*Game, error) {
	return &Game{Rand: fixed.Rand(s.Seed), Turn: 1, Players: make([]Player, len(s.Players))}, nil
}

// Step takes the roller's command, or the votes.
func (Rules) Step(g *Game, in rules.PlayerInputs, out *rules.Events) {
	for _, left := range in.Left {
		g.Players[left.Slot].Gone = true
	}
	switch {
	case g.Voting:
		g.countVotes(in.Inputs, out)
	case g.Players[g.Roller].Gone:
		g.passTheDice()
	default:
		for _, command := range in.Inputs[g.Roller].Commands {
			if roll := rolls.Read(command); roll.Turn == g.Turn {
				g.roll(roll.Dice, out)
				break
			}
		}
	}
}

// Choosing tells the others whose vote they wait for.
func (Rules) Choosing(g *Game, slot rules.Slot) bool { return g.Voting && g.Players[slot].owesAVote() }

// Settled has the kit send a vote until it has counted.
func (r Rules) Settled(g *Game, slot rules.Slot, answer []byte) bool {
	return votes.Read(answer).Turn != g.Turn || !r.Choosing(g, slot)
}

func (p Player) owesAVote() bool { return !p.Gone && !p.Voted }

func (g *Game) roll(dice uint8, out *rules.Events) {
	faces := make([]int32, dice)
	for i := range faces {
		faces[i] = g.Rand.Between(1, 6)
		g.Pot += faces[i]
	}
	out.Emit(Rolled{By: g.Roller, Faces: faces})
	if slices.Contains(faces, 1) {
		g.Pot = 0
		g.endTurn(out)
		return
	}
	g.Voting, g.Ayes = true, 0
	for slot := range g.Players {
		g.Players[slot].Voted = false
	}
}

func (g *Game) countVotes(inputs []rules.Input, out *rules.Events) {
	for slot, input := range inputs {
		vote := votes.Read(input.Answer)
		if vote.Turn != g.Turn || !g.Players[slot].owesAVote() {
			continue
		}
		g.Players[slot].Voted = true
		if vote.Bank {
			g.Ayes++
		} else {
			g.Ayes--
		}
	}
	if slices.ContainsFunc(g.Players, Player.owesAVote) {
		return
	}
	if g.Ayes >= 0 {
		g.Bank, g.Pot = g.Bank+g.Pot, 0
	}
	g.endTurn(out)
}

func (g *Game) endTurn(out *rules.Events) {
	g.Voting = false
	switch {
	case g.Bank >= Goal:
		out.Emit(rules.Ended{Outcome: "won"})
	case g.Turn == Turns:
		out.Emit(rules.Ended{Outcome: "lost"})
	default:
		g.Turn++
		g.passTheDice()
	}
}

func (g *Game) passTheDice() { g.Roller = (g.Roller + 1) % rules.Slot(len(g.Players)) }
