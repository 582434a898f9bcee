package demo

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
	stride int32
	ways   [botWays]way
	// peril is the danger at start, which only a dash can help.
	peril int32
}

type way struct {
	stick, end Vec
	cost       int32
}

// steer picks the way that best trades danger against nearing the goal.
func (b *Bot) steer(g *Game, h *Hero) (held Held, dash bool) {
	speed := g.heroSpeed(h)
	o := outlook{start: h.Pos.plus(b.Held.vec().times(speed*botLag, StickMax)), stride: speed * botStride}
	// An unsteady hand keeps two bots from walking in step.
	goal, wobble := botGoal(g, h), b.Rand.angle()
	for i := range o.ways {
		stick := polar(StickMax, wobble+spoke(int32(i), botWays))
		end := o.start.plus(stick.times(o.stride, StickMax))
		cost := end.minus(goal).length() + 2*end.minus(end.inArena(wallRoom)).length()
		o.ways[i] = way{stick, end, cost / Pixel}
	}
	o.fearThreats(g)

	best := o.ways[0]
	for _, w := range o.ways[1:] {
		if w.cost < best.cost {
			best = w
		}
	}
	return Held{int8(best.stick.X), int8(best.stick.Y)}, h.Standing() && h.DashIn == 0 && o.peril >= touchCost
}

func (o *outlook) fearThreats(g *Game) {
	for i := range g.Enemies {
		e := &g.Enemies[i]
		velocity := e.Aim
		if e.Mode == Rising || e.Mode == Chasing {
			velocity = o.start.minus(e.Pos).resized(perStep(g.kindOf(e).Speed))
		}
		o.fear(e.Pos, velocity, e.Radius)
	}
	for i := range g.Bullets {
		o.fear(g.Bullets[i].Pos, g.Bullets[i].Velocity, BulletRadius)
	}
}

// fear adds one threat to the cost of each way, as it will be halfway along
// and at the end.
func (o *outlook) fear(pos, velocity Vec, radius int32) {
	start := pos.plus(velocity.times(botLag, 1))
	travel := velocity.times(botStride, 1)
	if !start.within(o.stride+travel.length()+radius+HeroRadius+wariness, o.start) {
		return
	}
	o.peril += danger(start.minus(o.start), radius)
	end := start.plus(travel)
	for i := range o.ways {
		w := &o.ways[i]
		atEnd := end.minus(w.end)
		halfway := atEnd.plus(start.minus(o.start)).times(1, 2)
		w.cost += (danger(halfway, radius) + danger(atEnd, radius)) / 2
	}
}

func danger(offset Vec, radius int32) int32 {
	reach := radius + HeroRadius + wariness
	if offset.squared() >= square(reach) {
		return 0
	}
	return int32(touchCost * square(reach-offset.length()) / square(wariness))
}

// botGoal is where the bot would go if nothing were in the way.
func botGoal(g *Game, h *Hero) Vec {
	var fallen, friend closest[Hero]
	for i := range g.Heroes {
		if other := &g.Heroes[i]; other.Down() {
			fallen.consider(other, other.Pos.minus(h.Pos))
		} else if other.Standing() && other.Slot != h.Slot {
			friend.consider(other, other.Pos.minus(h.Pos))
		}
	}
	if fallen.found != nil {
		return fallen.found.Pos
	}
	if friend.found != nil && friend.squared > square(teamRoom) {
		return friend.found.Pos
	}
	return nearestPrize(g, h)
}

// nearestPrize is a gem to collect or an enemy to fight.
func nearestPrize(g *Game, h *Hero) Vec {
	var prize closest[Vec]
	for i := range g.Gems {
		gem := &g.Gems[i]
		offset := gem.Pos.minus(h.Pos)
		if gem.Heart && h.Health < h.MaxHealth/2 {
			offset = offset.times(1, 4)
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
		prize.consider(&e.Pos, e.Pos.minus(h.Pos).times(4, 1))
	}
	if prize.found == nil {
		return arenaMiddle
	}
	return *prize.found
}
