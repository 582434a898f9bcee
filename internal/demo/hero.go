package demo

import (
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/fixed"
)

// What a view needs to draw a hero.
const (
	HeroRadius = 12 * Pixel
	// A friend who stays within ReviveRadius revives a fallen hero.
	ReviveRadius = 80 * Pixel
	// DashCooldown is before any bonus.
	DashCooldown = 5 * StepRate / 2
)

const (
	dashSteps     = 10
	dashSpeed     = 13 * Pixel
	dashShield    = dashSteps + 10
	hurtShield    = StepRate / 2
	revivedShield = 2 * StepRate
	regenInterval = 5 * StepRate
)

// Hero is one slot's part of the state.
type Hero struct {
	Slot rules.Slot
	// Kind is an index into the catalog's Heroes.
	Kind uint8
	// Gone says that the player has left, and the hero with them.
	Gone bool
	// Benched says that the player is here, but no longer or not yet in the round.
	Benched bool
	// IsBot says that Bot plays this slot inside Step. Its memory decides what
	// happens next, so it is part of the state.
	IsBot bool
	Bot   Bot

	Pos Vec
	// Facing is the stick's last direction, and never zero.
	Facing Vec
	// Health is zero while the hero is down.
	Health, MaxHealth int32
	// Revival counts up to ReviveSteps, which grows with Falls.
	Revival, Falls int32
	// Dashing is what remains of a dash, DashIn the wait for the next, and
	// Shield the time for which nothing hurts.
	Dashing, DashIn, Shield Timer
	Kills                   uint32

	Bonus   Bonus
	Weapons [weaponsCarried]Weapon
	// Ranks counts the times that each of the catalog's Upgrades was taken.
	Ranks [maxKinds]uint8
	Offer Offer

	// These last through every attempt of the run.
	Loadout Loadout
	Deeds   Deeds
}

// InArena reports whether the hero is there to be seen, standing or down.
func (h *Hero) InArena() bool { return !h.Gone && !h.Benched }

// Standing reports whether the hero is in the fight.
func (h *Hero) Standing() bool { return h.InArena() && h.Health > 0 }

// Down reports whether the hero awaits a friend.
func (h *Hero) Down() bool { return h.InArena() && h.Health == 0 }

// ReviveSteps is how long a friend must stay. Each fall adds to it, or a team
// in a huddle could never lose.
func (h *Hero) ReviveSteps() int32 { return StepRate * min(2*h.Falls, 12) }

// DashWait is the time from one dash to the next, with the hero's bonus.
func (h *Hero) DashWait() Timer { return Timer(divided(DashCooldown, h.Bonus.Dash)) }

func (g *Game) resetHero(h *Hero) {
	kind := &g.Catalog.Heroes[h.Kind]
	*h = Hero{
		Slot: h.Slot, Kind: h.Kind, Gone: h.Gone, IsBot: h.IsBot, Bot: h.Bot, Loadout: h.Loadout, Deeds: h.Deeds,
		Pos:    arenaMiddle.Add(fixed.Polar(60*Pixel, spoke(int32(h.Slot), int32(len(g.Heroes))))),
		Facing: Vec{X: fixed.One},
		Health: kind.Health, MaxHealth: kind.Health,
		// Numbers go on from the last attempt, whose answers may be in flight.
		Offer: Offer{Number: h.Offer.Number},
	}
	h.Weapons[0] = Weapon{Kind: kind.weapon, Level: 1}
	h.gain(kind.Bonus)
	h.gain(Bonus{Health: VigorHealth * int32(h.Loadout.Vigor)})
}

// gain adds a bonus, and fills any health that it adds.
func (h *Hero) gain(bonus Bonus) {
	before := h.Bonus.Health
	h.Bonus.add(bonus)
	h.MaxHealth += h.Bonus.Health - before
	h.heal(h.Bonus.Health - before)
}

func (c *Catalog) heroSpeed(h *Hero) fixed.Num {
	return raised(perStep(c.Heroes[h.Kind].Speed), h.Bonus.Speed)
}

func (g *Game) moveHero(h *Hero, held Held, dash bool, out *rules.Events) {
	h.Dashing.countDown()
	h.DashIn.countDown()
	h.Shield.countDown()

	stick := held.vec()
	if stick != (Vec{}) && h.Dashing == 0 {
		h.Facing = stick
	}
	if dash && h.DashIn == 0 {
		h.Dashing = dashSteps
		h.DashIn = h.DashWait()
		h.Shield = max(h.Shield, dashShield)
		out.Emit(Dashed{h.Slot})
	}
	velocity := stick.Scale(g.Catalog.heroSpeed(h))
	if h.Dashing > 0 {
		velocity = h.Facing.Resize(dashSpeed)
	}
	h.Pos = g.Catalog.Map.move(h.Pos, h.Pos.Add(velocity), HeroRadius)
}

// advanceHero is all that happens to a hero with no input.
func (g *Game) advanceHero(h *Hero, out *rules.Events) {
	g.advanceOffer(h, out)
	if h.Down() {
		g.advanceRevival(h, out)
		return
	}
	h.Deeds.Stood++
	if g.Attempt.Time%regenInterval == 0 {
		h.heal(h.Bonus.Regen)
	}
	for i := range h.Weapons {
		if w := &h.Weapons[i]; w.Level > 0 {
			g.advanceWeapon(h, w)
		}
	}
	var worst int32
	for e := range g.enemiesTouching(h.Pos, HeroRadius) {
		if e.Mode != Rising {
			worst = max(worst, g.Catalog.kindOf(e).Damage)
		}
	}
	h.hurt(worst, out)
}

func (h *Hero) hurt(damage int32, out *rules.Events) {
	if damage == 0 || h.Shield > 0 {
		return
	}
	h.Health = max(0, h.Health-divided(damage, h.Bonus.Armor))
	h.Shield = hurtShield
	if h.Health == 0 {
		h.Dashing, h.Shield = 0, 0
		h.Falls++
		h.Deeds.Falls++
		out.Emit(Downed{Slot: h.Slot})
	}
}

func (h *Hero) heal(amount int32) {
	if h.Standing() {
		h.Health = min(h.Health+amount, h.MaxHealth)
	}
}

func (g *Game) advanceRevival(h *Hero, out *rules.Events) {
	if friend := g.NearestHero(h.Pos); friend == nil || !friend.Pos.Within(ReviveRadius, h.Pos) {
		// Progress drains slowly, so that a friend can dodge and come back.
		h.Revival = max(0, h.Revival-int32(g.Attempt.Time%2))
		return
	}
	h.Revival++
	if h.Revival == h.ReviveSteps() {
		h.Revival = 0
		h.Health, h.Shield = (h.MaxHealth+1)/2, revivedShield
		out.Emit(Revived{Slot: h.Slot})
	}
}

// NearestHero returns the nearest who is standing, or nil if nobody is.
func (g *Game) NearestHero(to Vec) *Hero {
	var nearest closest[Hero]
	for i := range g.Heroes {
		if h := &g.Heroes[i]; h.Standing() {
			nearest.consider(h, h.Pos.Sub(to))
		}
	}
	return nearest.found
}
