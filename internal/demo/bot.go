package demo

import (
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/fixed"
)

// Bot plays one hero as a person does: it looks at the arena several times a
// second, holds the stick in between, and takes a moment over an offer.
//
// Its fields are its memory. They are exported because the bot of a
// [rules.Player.Bot] slot is saved with the state.
type Bot struct {
	Rand fixed.Rand
	Held Held
	Look Habit
	// Think times the answer to the offer numbered Offer.
	Think Habit
	Offer uint32
}

// Habit is something that a bot does now and then. It goes by the game's steps
// and not by calls, which may repeat a step or skip some.
type Habit struct{ Since, Wait rules.Step }

// due is also true if the steps have gone back, as in a new run.
func (h Habit) due(now rules.Step) bool { return now-h.Since >= h.Wait }

// Move is a bot's input for one step.
type Move struct {
	Held    Held
	Pressed uint32
	// Answer is nil except when the bot has just made up its mind.
	Answer *Answer
}

// NewBot returns a bot whose whims follow from the seed.
func NewBot(seed uint64) *Bot { return &Bot{Rand: fixed.Rand(seed)} }

// Play returns the bot's input for a slot. Call it about once a step. It only
// reads the game, and a second call on one state repeats no press or answer.
func (b *Bot) Play(g *Game, slot rules.Slot) Move {
	h := g.Hero(slot)
	if h == nil {
		return Move{}
	}
	move := Move{Answer: b.answer(g, h)}
	if b.Look.due(g.Steps) {
		b.Look = b.habit(g, StepRate/10, StepRate/5)
		b.Held, move.Pressed = b.steer(g, h)
		if g.resting() {
			move.Pressed = b.readyPress(g, slot)
		}
	}
	move.Held = b.Held
	return move
}

func (b *Bot) habit(g *Game, least, most int32) Habit {
	return Habit{Since: g.Steps, Wait: rules.Step(b.Rand.Between(least, most))}
}

func (b *Bot) answer(g *Game, h *Hero) *Answer {
	if !h.Offer.Open() {
		return nil
	}
	if b.Offer != h.Offer.Number {
		b.Offer, b.Think = h.Offer.Number, b.habit(g, StepRate/2, 3*StepRate/2)
	}
	if !b.Think.due(g.Steps) {
		return nil
	}
	// If the offer is still open after this long, the answer went astray.
	b.Think = b.habit(g, 2*StepRate, 3*StepRate)
	return &Answer{Offer: b.Offer, Option: b.choose(g, h)}
}

// choose likes weapons, and healing when hurt.
func (b *Bot) choose(g *Game, h *Hero) (best uint8) {
	var most int32
	for i, option := range h.Offer.Options {
		liking := b.Rand.Between(1, 100)
		if option.IsWeapon {
			liking += 40
		} else {
			liking += min(g.Catalog.Upgrades[option.Index].Heal, h.MaxHealth-h.Health)
		}
		if liking > most {
			best, most = uint8(i), liking
		}
	}
	return best
}
