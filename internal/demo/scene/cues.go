package scene

import (
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/rules"
)

// Cues finds hits, deaths and the like by comparing each state with the last
// one that it saw, so that the simulation needs no event for them. Give it
// confirmed states, and no cue is ever taken back. The zero value is ready to
// use, for one run.
type Cues struct {
	seen demo.Game
	// dashers are those whose dash has yet to be cued.
	dashers [rules.MaxSlots]bool
}

// Hear takes an event that is fresh, predicted or not.
func (c *Cues) Hear(e rules.Event) {
	if dash, ok := e.(demo.Dashed); ok {
		c.dashers[dash.Slot] = true
	}
}

// AppendHeard appends the cues of the events since the last call, where a state that is drawn has their heroes.
func (c *Cues) AppendHeard(list List, drawn *demo.Game, own rules.Slot) List {
	for i := range drawn.Heroes {
		if h := &drawn.Heroes[i]; c.dashers[i] {
			list = append(list, Item{Shape: Dashed, Kind: h.Kind, Flags: when(h.Slot == own, Own), At: PointOf(h.Pos)})
		}
	}
	clear(c.dashers[:])
	return list
}

// freshSteps is the longest gap between two states that still gives cues. What
// a hidden tab missed would otherwise all go off at once.
const freshSteps = demo.StepRate / 4

// Append appends the cues since the last call.
func (c *Cues) Append(list List, g *demo.Game, own rules.Slot) List {
	sameAttempt := g.Attempt.Number == c.seen.Attempt.Number
	if sameAttempt && g.Steps == c.seen.Steps {
		return list
	}
	if sameAttempt && g.Steps-c.seen.Steps <= freshSteps {
		list = c.appendEnemies(list, g)
		list = c.appendGems(list, g)
		list = c.appendHeroes(list, g, own)
		list = c.appendAttacks(list, g)
	}
	demo.Rules{}.State().Copy(&c.seen, g)
	return list
}

func (c *Cues) appendEnemies(list List, g *demo.Game) List {
	now := enemiesOf(g)
	for i := range c.seen.Enemies {
		old := &c.seen.Enemies[i]
		cue := Item{Kind: old.Kind, At: PointOf(old.Pos), Size: pixels(old.Radius), Flags: when(old.ID == g.Attempt.Boss, Boss)}
		switch e := now.find(old.ID); {
		case e == nil:
			cue.Shape = Slain
		case e.Health < old.Health:
			cue.Shape, cue.Amount = Struck, float64(old.Health-e.Health)
		default:
			continue
		}
		list = append(list, cue)
	}
	return list
}

func (c *Cues) appendGems(list List, g *demo.Game) List {
	now := gemsOf(g)
	for _, old := range c.seen.Gems {
		if now.find(old.ID) == nil {
			list = append(list, Item{Shape: Collected, At: PointOf(old.Pos), Amount: float64(old.XP)})
		}
	}
	return list
}

func (c *Cues) appendHeroes(list List, g *demo.Game, own rules.Slot) List {
	for i := range g.Heroes {
		old, h := c.seen.Hero(rules.Slot(i)), &g.Heroes[i]
		if old == nil {
			continue // it has only just come
		}
		add := func(shape Shape, amount int32) {
			list = append(list, Item{Shape: shape, Kind: h.Kind, Flags: when(h.Slot == own, Own), At: PointOf(h.Pos), Amount: float64(amount)})
		}
		switch {
		case h.Health < old.Health:
			add(Wounded, old.Health-h.Health)
		case h.Health > old.Health:
			add(Healed, h.Health-old.Health)
		}
	}
	return list
}

// appendAttacks goes by IDs, which only grow: what is past the last one is new.
func (c *Cues) appendAttacks(list List, g *demo.Game) List {
	add := func(id demo.ID, shape Shape, kind uint8, pos demo.Vec) {
		if id > c.seen.LastID {
			list = append(list, Item{Shape: shape, Kind: kind, At: PointOf(pos)})
		}
	}
	for i := range g.Bolts {
		add(g.Bolts[i].ID, Fired, g.Bolts[i].Weapon, g.Bolts[i].Pos)
	}
	for _, f := range g.Flashes {
		add(f.ID, Fired, f.Weapon, f.To)
	}
	for _, b := range g.Bullets {
		add(b.ID, Spat, b.Enemy, b.Pos)
	}
	return list
}
