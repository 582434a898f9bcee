package scene

import (
	"cmp"
	"slices"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/fixed"
)

// AppendThings appends all that is in the arena, placed between the frame's two
// states.
func AppendThings(list List, f coop.Frame[demo.Game]) List {
	s := newStage(list, f)
	return s.things()
}

func newStage(list List, f coop.Frame[demo.Game]) stage {
	if f.Previous.Attempt.Number != f.Current.Attempt.Number || f.Current.Paused {
		f.Previous, f.Alpha = f.Current, 1
	}
	return stage{Frame: f, list: list}
}

func (s *stage) things() List {
	s.addObstacles()
	s.addWeapons(demo.AttackAura, s.addAura)
	s.addWarnings()
	s.addGems()
	s.addEnemies()
	s.addHeroes()
	s.addWeapons(demo.AttackOrbit, s.addBlades)
	s.addMissiles()
	s.addFlashes()
	return s.list
}

// stage is one frame's list in the making.
type stage struct {
	coop.Frame[demo.Game]
	list List
	// offsets move the heroes, by slot, and what they carry.
	offsets [rules.MaxSlots]Point
}

func (s *stage) add(item Item) { s.list = append(s.list, item) }

func (s *stage) between(from, to demo.Vec) Point {
	return PointOf(from).toward(PointOf(to), s.Alpha)
}

// before returns a hero as it was a step ago, or as it is if it has just come.
func (s *stage) before(h *demo.Hero) *demo.Hero { return cmp.Or(s.Previous.Hero(h.Slot), h) }

func (s *stage) heroAt(h *demo.Hero) Point {
	return s.between(s.before(h).Pos, h.Pos).plus(s.offsets[h.Slot])
}

func (s *stage) addWeapons(attack demo.Attack, add func(*demo.Hero, int)) {
	for i := range s.Current.Heroes {
		h := &s.Current.Heroes[i]
		for hand, w := range h.Weapons {
			if h.Standing() && w.Level > 0 && s.Current.Catalog.Weapons[w.Kind].Attack == attack {
				add(h, hand)
			}
		}
	}
}

func (s *stage) addAura(h *demo.Hero, hand int) {
	w := &h.Weapons[hand]
	s.add(Item{Shape: Aura, Kind: w.Kind, At: s.heroAt(h), Size: pixels(s.Current.Catalog.Reach(h, w))})
}

func (s *stage) addBlades(h *demo.Hero, hand int) {
	w, old := &h.Weapons[hand], s.before(h)
	blades := slices.Collect(s.Current.Blades(h, w))
	before := blades
	if old.Weapons[hand].Level == w.Level {
		before = slices.Collect(s.Previous.Blades(old, w))
	}
	for i, blade := range blades {
		at := s.between(before[i], blade).plus(s.offsets[h.Slot])
		arm := at.minus(s.heroAt(h))
		s.add(Item{Shape: Blade, Kind: w.Kind, At: at, Size: pixels(demo.BladeRadius), Angle: arm.angle(), Extra: arm.length()})
	}
}

func (s *stage) addWarnings() {
	for i := range s.Current.Enemies {
		if e := &s.Current.Enemies[i]; e.Mode == demo.WindingUp {
			charge := s.Current.Catalog.Enemies[e.Kind].Charge
			s.add(Item{
				Shape: Warning, Kind: e.Kind, At: PointOf(e.Pos), Size: pixels(e.Radius), Angle: PointOf(e.Aim).angle(),
				Amount: 1 - share(int32(e.ModeLeft), charge.WindUp*demo.StepRate/1000), Extra: pixels(charge.Range),
			})
		}
	}
}

func (s *stage) addGems() {
	before := gemsOf(s.Previous)
	for i := range s.Current.Gems {
		gem := &s.Current.Gems[i]
		old := cmp.Or(before.find(gem.ID), gem)
		item := Item{Shape: Gem, ID: gem.ID, At: s.between(old.Pos, gem.Pos), Amount: float64(gem.XP)}
		if gem.Heart {
			item.Shape = Heart
		}
		s.add(item)
	}
}

func (s *stage) addEnemies() {
	before := enemiesOf(s.Previous)
	var boss *Item
	for i := range s.Current.Enemies {
		e := &s.Current.Enemies[i]
		item := s.enemy(cmp.Or(before.find(e.ID), e), e)
		if item.Flags&Boss != 0 {
			boss = new(item)
		} else {
			s.add(item)
		}
	}
	if boss != nil { // last, so that its horde never hides it
		s.add(*boss)
	}
}

func (s *stage) enemy(old, e *demo.Enemy) Item {
	item := Item{
		Shape: Enemy, Kind: e.Kind, ID: e.ID, At: s.between(old.Pos, e.Pos), Size: pixels(e.Radius),
		Amount: share(e.Health, e.MaxHealth), Extra: 1,
		Flags: when(e.Hurt > 0, Hurt) | when(e.Chilled > 0, Chilled) |
			when(e.Mode == demo.Charging, Rushing) | when(e.ID == s.Current.Attempt.Boss, Boss),
	}
	switch e.Mode {
	case demo.WindingUp, demo.Charging:
		item.Angle = PointOf(e.Aim).angle()
	case demo.Rising:
		item.Extra = 1 - share(e.ModeLeft, demo.RisingSteps)
		fallthrough
	default:
		// It faces its prey and not its path, which jostling keeps turning.
		if prey := s.Current.NearestHero(e.Pos); prey != nil {
			item.Angle = PointOf(prey.Pos).minus(item.At).angle()
		}
	}
	return item
}

func (s *stage) addHeroes() {
	for i := range s.Current.Heroes {
		if h := &s.Current.Heroes[i]; h.InArena() && h.Slot != s.Local.Slot {
			s.add(s.hero(h))
		}
	}
	if own := s.Current.Hero(s.Local.Slot); own != nil && own.InArena() {
		s.add(s.hero(own))
	}
}

func (s *stage) hero(h *demo.Hero) Item {
	item := Item{
		Shape: Hero, Kind: h.Kind, ID: demo.ID(h.Slot), At: s.heroAt(h), Size: pixels(demo.HeroRadius),
		Angle: PointOf(h.Facing).angle(), Amount: share(h.Health, h.MaxHealth),
		Flags: when(h.Slot == s.Local.Slot || slices.Contains(s.Local.Slots, h.Slot), Own) | when(h.Pos != s.before(h).Pos, Moving) |
			when(h.Dashing > 0, Rushing) | when(h.Shield > 0, Shielded),
	}
	if h.Down() {
		item.Shape = Fallen
		item.Size, item.Amount = pixels(demo.ReviveRadius), share(h.Revival, h.ReviveSteps())
	}
	return item
}

func (s *stage) addMissiles() {
	// They fly straight, so where they were follows from where they are.
	missile := func(shape Shape, kind uint8, pos, velocity demo.Vec, radius fixed.Num) {
		s.add(Item{Shape: shape, Kind: kind, At: s.between(pos.Sub(velocity), pos), Size: pixels(radius), Angle: PointOf(velocity).angle()})
	}
	for i := range s.Current.Bolts {
		b := &s.Current.Bolts[i]
		missile(Bolt, b.Weapon, b.Pos, b.Velocity, demo.BoltRadius)
	}
	for _, b := range s.Current.Bullets {
		missile(Bullet, b.Enemy, b.Pos, b.Velocity, demo.BulletRadius)
	}
}

func (s *stage) addFlashes() {
	for _, f := range s.Current.Flashes {
		item := Item{
			Shape: Nova, Kind: f.Weapon, ID: f.ID, At: PointOf(f.From), Size: pixels(f.Radius),
			Amount: (float64(demo.FlashSteps-f.Left) + s.Alpha) / demo.FlashSteps,
		}
		if f.Radius == 0 {
			jump := PointOf(f.To).minus(item.At)
			item.Shape = Chain
			item.Size, item.Angle = jump.length(), jump.angle()
		}
		s.add(item)
	}
}

func (s *stage) addObstacles() {
	m := s.Current.Catalog.Map
	if m == nil {
		return
	}
	const half = demo.TileSize / 2
	for y := half; y < demo.ArenaSize; y += demo.TileSize {
		for x := half; x < demo.ArenaSize; x += demo.TileSize {
			if middle := (demo.Vec{X: x, Y: y}); m.Blocks(middle) {
				s.add(Item{Shape: Obstacle, At: PointOf(middle), Size: half.Float()})
			}
		}
	}
}
