// Package demo is the game that coopdemo plays: up to 16 heroes hold out
// against waves of enemies, level up together, and face a boss.
//
// It is also a model of a game built on the kit. [Rules] is all that the kit
// calls and [Game] is all the state, so read those first. Heroes, enemies,
// weapons, upgrades and waves are JSON content, read into a [Catalog]. A [Bot]
// can play any slot. Nothing here draws.
//
// Every peer must compute the same game, so the simulation uses sized integers
// and package fixed and no floats, slices and no maps, steps and no clock, and a
// generator that lives in the state.
package demo

import (
	"cmp"
	"fmt"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/fixed"
	"github.com/coopkit/coopkit/rules/round"
)

// Rules are the game's rules. The zero value is ready to use.
type Rules struct {
	rules.Defaults[Game]
	// Classic plays classic lockstep in place of the resilient preset.
	Classic bool
	// Healing has the run go on from a desync.
	Healing bool
	// ResumeTo, unless zero, replaces the [Settings.Steps] of a run that this player opens on a save.
	ResumeTo rules.Step
}

var _ rules.CoopRules[Game] = Rules{}

// Spec implements [rules.CoopRules].
func (r Rules) Spec() rules.Spec {
	netcode := rules.Resilient
	if r.Classic {
		netcode = rules.Classic
	}
	if r.Healing {
		netcode |= rules.Healing
	}
	return rules.Spec{
		Name: "coopdemo", Version: "5",
		MinPlayers: 1, MaxPlayers: rules.MaxSlots,
		StepRate: StepRate, Netcode: netcode,
		AnyIntSize: true, // a whole game has the same hashes on 386, as the test of five machines shows
		Held:       HeldCodec, Answer: AnswerCodec,
		Message: ChatCodec, LossyMessage: PointerCodec,
	}
}

// Picks offers the heroes by id. Content that fails [Check] offers only the
// default pick, which leaves it to New to say what is wrong.
func (r Rules) Picks(c *content.Set) []string {
	catalog, err := ReadCatalog(c)
	if err != nil {
		return r.Defaults.Picks(c)
	}
	picks := make([]string, len(catalog.Heroes))
	for i, hero := range catalog.Heroes {
		picks[i] = hero.ID
	}
	return picks
}

// New implements [rules.CoopRules].
func (Rules) New(s rules.Setup, out *rules.Events) (*Game, error) {
	if n := len(s.Players); n < 1 || n > rules.MaxSlots {
		return nil, fmt.Errorf("the game takes 1 to %d players, not %d", rules.MaxSlots, n)
	}
	settings, err := DecodeSettings(s.Settings)
	if err != nil {
		return nil, err
	}
	g := &Game{Settings: settings, Rand: fixed.Rand(s.Seed)}
	if err := bind(g, s.Content); err != nil {
		return nil, err
	}
	for _, p := range s.Players {
		g.Heroes = append(g.Heroes, g.newHero(p))
	}
	if settings.Mode == Timed {
		g.referee(out).open()
	} else {
		g.beginAttempt(out)
	}
	return g, nil
}

// Step implements [rules.CoopRules].
func (Rules) Step(g *Game, in rules.PlayerInputs, out *rules.Events) { g.step(in, out) }

// State keeps the default save and hash. A game that is drawn is copied on
// nearly every step, so the copy is written by hand.
func (r Rules) State() rules.State[Game] {
	return rules.State[Game]{Copy: copyGame, Bind: bind, Resume: r.resume}
}

// resume has the next step judge the run anew, since one that had ended may now have more steps.
func (r Rules) resume(g *Game) {
	if g.Outcome == Finished {
		g.Settings.Steps = 0
		for i := range g.Heroes {
			g.Heroes[i].Deeds = Deeds{} // they have been paid for
		}
	}
	g.Settings.Steps, g.Outcome = cmp.Or(r.ResumeTo, g.Settings.Steps), ""
}

// Settled settles an answer unless it names the open offer.
func (Rules) Settled(g *Game, slot rules.Slot, answer []byte) bool {
	h := g.Hero(slot)
	return h == nil || !h.Offer.awaits(AnswerCodec.Read(answer))
}

// Choosing reports whether the player has an open offer.
func (Rules) Choosing(g *Game, slot rules.Slot) bool {
	h := g.Hero(slot)
	return h != nil && h.Offer.Open()
}

// LocalEvent hides other players' offers and fills in names, which are no part
// of the shared state.
func (Rules) LocalEvent(e rules.Event, me rules.Local) (rules.Event, bool) {
	name := func(slot rules.Slot) string {
		if int(slot) < len(me.Names) {
			return me.Names[slot]
		}
		return ""
	}
	switch e := e.(type) {
	case Offered:
		return e, e.Slot == me.Slot
	case Upgraded:
		return e, e.Slot == me.Slot
	case Downed:
		return Downed{e.Slot, name(e.Slot)}, true
	case Revived:
		return Revived{e.Slot, name(e.Slot)}, true
	case round.PlayerCompleted:
		return Completed{e.Slot, name(e.Slot), e.Place}, true
	case Left:
		return Left{e.Slot, name(e.Slot), e.Final}, true
	case Joined:
		return Joined{e.Slot, name(e.Slot), e.Returning}, true
	}
	return e, true
}
