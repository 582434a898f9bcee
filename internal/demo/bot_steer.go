package demo

import (
	"cmp"
	"slices"

	"github.com/coopkit/coopkit/rules/fixed"
)

const (
	// botLag is the bot's guess at the steps before its input takes effect.
	botLag = 10
	// botStride is the steps for which it imagines holding a direction.
	botStride = 16
	botWays   = 16

	// A threat costs nothing at wariness, and touchCost on contact. Being one
	// pixel farther from the goal costs 1.
	wariness  = 56 * Pixel
	touchCost = 400
	wallRoom  = 160 * Pixel
	teamRoom  = 380 * Pixel
)

// outlook is what a bot expects of each way that it could go.
type outlook struct {
	// start is where the hero will be when new input takes effect.
	start  Vec
	stride fixed.Num
	ways   [botWays]way
	// peril is the danger at start, which only a dash can help.
	peril int32
}

type way struct {
	stick, end Vec
	cost       int32
}

// steer picks the way that best trades danger against nearing the goal.
func (b *Bot) steer(g *Game, h *Hero) (held Held, pressed uint32) {
	speed := g.Catalog.heroSpeed(h)
	o := outlook{start: h.Pos.Add(b.Held.vec().Scale(speed * botLag)), stride: speed * botStride}
	o.start = g.Catalog.Map.move(h.Pos, o.start, HeroRadius)
	goal, _ := g.Catalog.Map.waypoint(h.Pos, botGoal(g, h))
	// An unsteady hand keeps two bots from walking in step.
	wobble := anyAngle(&b.Rand)
	for i := range o.ways {
		stick := fixed.Polar(fixed.One, wobble+spoke(int32(i), botWays))
		end := o.start.Add(stick.Scale(o.stride))
		cost := end.Sub(goal).Len() + 2*end.Sub(inArena(end, wallRoom)).Len()
		if g.Catalog.Map.Blocks(end) {
			cost += touchCost * Pixel / 2
		}
		o.ways[i] = way{stick, end, int32(cost.Floor())}
	}
	o.fearThreats(g)

	best := slices.MinFunc(o.ways[:], func(a, b way) int { return cmp.Compare(a.cost, b.cost) })
	held = Held{int8((best.stick.X * StickMax).Round()), int8((best.stick.Y * StickMax).Round())}
	if h.Standing() && h.DashIn == 0 && o.peril >= touchCost {
		pressed = ButtonDash
	}
	return held, pressed
}

func (o *outlook) fearThreats(g *Game) {
	for i := range g.Enemies {
		e := &g.Enemies[i]
		velocity := e.Aim
		if e.Mode == Rising || e.Mode == Chasing {
			velocity = o.start.Sub(e.Pos).Resize(perStep(g.Catalog.kindOf(e).Speed))
		}
		o.fear(e.Pos, velocity, e.Radius)
	}
	for i := range g.Bullets {
		o.fear(g.Bullets[i].Pos, g.Bullets[i].Velocity, BulletRadius)
	}
}

// fear adds one threat to the cost of each way, as it will be halfway along
// and at the end.
func (o *outlook) fear(pos, velocity Vec, radius fixed.Num) {
	start := pos.Add(velocity.Scale(botLag * fixed.One))
	travel := velocity.Scale(botStride * fixed.One)
	if !start.Within(o.stride+travel.Len()+radius+HeroRadius+wariness, o.start) {
		return
	}
	o.peril += danger(start.Sub(o.start), radius)
	end := start.Add(travel)
	for i := range o.ways {
		w := &o.ways[i]
		atEnd := end.Sub(w.end)
		halfway := atEnd.Add(start.Sub(o.start)).Scale(fixed.One / 2)
		w.cost += (danger(halfway, radius) + danger(atEnd, radius)) / 2
	}
}

func danger(offset Vec, radius fixed.Num) int32 {
	reach := radius + HeroRadius + wariness
	if !offset.Within(reach, Vec{}) {
		return 0
	}
	depth := (reach - offset.Len()).Div(wariness)
	return int32((touchCost * depth.Mul(depth)).Floor())
}

// botGoal is where the bot would go if nothing were in the way.
func botGoal(g *Game, h *Hero) Vec {
	var fallen, friend closest[Hero]
	for i := range g.Heroes {
		if other := &g.Heroes[i]; other.Down() {
			fallen.consider(other, other.Pos.Sub(h.Pos))
		} else if other.Standing() && other.Slot != h.Slot {
			friend.consider(other, other.Pos.Sub(h.Pos))
		}
	}
	if fallen.found != nil {
		return fallen.found.Pos
	}
	if friend.found != nil && !friend.found.Pos.Within(teamRoom, h.Pos) {
		return friend.found.Pos
	}
	return nearestPrize(g, h)
}

// nearestPrize is a gem to collect or an enemy to fight.
func nearestPrize(g *Game, h *Hero) Vec {
	var prize closest[Vec]
	for i := range g.Gems {
		gem := &g.Gems[i]
		offset := gem.Pos.Sub(h.Pos)
		if gem.Heart && h.Health < h.MaxHealth/2 {
			offset = offset.Scale(fixed.One / 4)
		}
		if gem.Speed == 0 {
			prize.consider(&gem.Pos, offset)
		}
	}
	for i := range g.Enemies {
		e := &g.Enemies[i]
		if e.ID == g.Attempt.Boss && h.Health > h.MaxHealth/2 {
			return e.Pos
		}
		// Enemies come by themselves, so they seem farther than they are.
		prize.consider(&e.Pos, e.Pos.Sub(h.Pos).Scale(4*fixed.One))
	}
	if prize.found == nil {
		return arenaMiddle
	}
	return *prize.found
}
