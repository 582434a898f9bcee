package demo

import (
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/fixed"
)

const (
	magnetRadius = 80 * Pixel
	magnetPull   = Pixel / 2
	heartHealth  = 20
	maxLevel     = 99
	// maxXP keeps sums of experience far from overflowing.
	maxXP = 1_000_000
)

// Gem is loot on the floor.
type Gem struct {
	ID  ID
	Pos Vec
	// XP goes to the whole team. A Heart also heals whoever picks it up.
	XP    int32
	Heart bool
	// Speed is zero until a magnet catches the gem, and then only grows.
	Speed fixed.Num
}

func (g *Game) dropLoot(e *Enemy) {
	kind := g.Catalog.kindOf(e)
	heart := g.Rand.Between(0, 99) < kind.HeartChance
	if len(g.Gems) < maxGems {
		g.Gems = append(g.Gems, Gem{ID: g.newID(), Pos: e.Pos, XP: kind.XP, Heart: heart})
		return
	}
	// On a full floor the nearest gem grows instead, so nothing is lost.
	var nearest closest[Gem]
	for i := range g.Gems {
		nearest.consider(&g.Gems[i], g.Gems[i].Pos.Sub(e.Pos))
	}
	gem := nearest.found
	gem.XP, gem.Heart = min(gem.XP+kind.XP, maxXP), gem.Heart || heart
}

func (g *Game) moveGems() {
	g.Gems = sweep(g.Gems, func(gem *Gem) bool {
		h := g.NearestHero(gem.Pos)
		if h == nil || gem.Speed == 0 && !gem.Pos.Within(raised(magnetRadius, h.Bonus.Magnet), h.Pos) {
			return true
		}
		gem.Speed += magnetPull
		gem.Pos = gem.Pos.Add(h.Pos.Sub(gem.Pos).Limit(gem.Speed))
		if !gem.Pos.Within(HeroRadius, h.Pos) {
			return true
		}
		g.Attempt.XP = min(g.Attempt.XP+gem.XP, maxXP)
		if gem.Heart {
			h.heal(heartHealth)
		}
		return false
	})
}

// XPNeeded is what the next level costs. It grows with the crowd, so teams of
// any size level up at about the same pace.
func (g *Game) XPNeeded() int32 {
	level := g.Attempt.Level
	return (2 + 5*level + level*level*3/4) * g.crowd() / 100
}

// gainLevel gains at most one. Any more follow on the next steps.
func (g *Game) gainLevel(out *rules.Events) {
	a := &g.Attempt
	if a.XP < g.XPNeeded() || a.Level == maxLevel {
		return
	}
	a.XP -= g.XPNeeded()
	a.Level++
	out.Emit(LevelReached{a.Level})
	for i := range g.Heroes {
		h := &g.Heroes[i]
		h.Offer.Queued++
		if !h.Gone {
			g.openOffer(h, out)
		}
	}
}
