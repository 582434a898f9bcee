package demo

import (
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/fixed"
)

const (
	spawnDistance  = 460 * Pixel
	ambushDistance = 340 * Pixel
)

// crowd is the number of enemies, in percent of what a lone hero faces. It
// grows more slowly than the team, or 16 players could not see the floor.
// Enemies make up the rest in health.
func (g *Game) crowd() int32 { return 50 + 50*max(1, g.players()) }

func (g *Game) beginWave(index uint8, out *rules.Events) {
	g.Attempt.Wave, g.Attempt.WaveTime = index, 0
	wave := &g.Catalog.Waves[index]
	out.Emit(WaveBegan{Number: int32(index) + 1, Name: wave.Name, Boss: wave.Boss != ""})
}

func (g *Game) advanceWave(out *rules.Events) {
	a := &g.Attempt
	if wave := &g.Catalog.Waves[a.Wave]; wave.Boss == "" && a.WaveTime == rules.Step(wave.Seconds*StepRate) {
		g.beginWave(a.Wave+1, out)
	}
	wave, crowd := &g.Catalog.Waves[a.Wave], g.crowd()
	if a.WaveTime == 0 {
		g.openWave(wave, crowd)
	}
	for _, spawn := range wave.Spawns {
		for range dueOnStep(a.WaveTime, spawn.PerMinute*crowd/100) {
			g.spawn(spawn.enemy, beside(g.someHeroPos(), fixed.Polar(spawnDistance, anyAngle(&g.Rand))))
		}
	}
	a.WaveTime++
}

// openWave sets the ambushes, and brings on the boss.
func (g *Game) openWave(wave *Wave, crowd int32) {
	for _, spawn := range wave.Spawns {
		middle, turn, count := g.someHeroPos(), anyAngle(&g.Rand), spawn.Ambush*crowd/100
		for i := range count {
			g.spawn(spawn.enemy, beside(middle, fixed.Polar(ambushDistance, turn+spoke(i, count))))
		}
	}
	if wave.Boss != "" {
		health := g.Catalog.Enemies[wave.boss].Health * max(1, g.players())
		pos := beside(g.someHeroPos(), fixed.Polar(ambushDistance, anyAngle(&g.Rand)))
		g.Attempt.Boss = g.addEnemy(wave.boss, pos, health)
	}
}

// dueOnStep spreads a rate evenly over the steps, with no remainder to keep.
func dueOnStep(step rules.Step, perMinute int32) int64 {
	const minute = 60 * StepRate
	t, rate := int64(step), int64(perMinute)
	return (t+1)*rate/minute - t*rate/minute
}

func (g *Game) someHeroPos() Vec {
	h := &g.Heroes[g.Rand.Below(len(g.Heroes))]
	if standing := g.NearestHero(h.Pos); standing != nil {
		return standing.Pos
	}
	return h.Pos
}

// beside returns pos plus offset, mirrored where that would cross a wall, so
// that a hero in a corner gets as much warning as any.
func beside(pos, offset Vec) Vec {
	if x := pos.X + offset.X; x < 0 || x > ArenaSize {
		offset.X = -offset.X
	}
	if y := pos.Y + offset.Y; y < 0 || y > ArenaSize {
		offset.Y = -offset.Y
	}
	return pos.Add(offset)
}

func (g *Game) spawn(kind uint8, pos Vec) {
	if len(g.Enemies) >= maxEnemies {
		return
	}
	health := raised(g.Catalog.Enemies[kind].Health, g.Catalog.Waves[g.Attempt.Wave].ExtraHealth)
	g.addEnemy(kind, pos, mulDiv(health, 100*max(1, g.players()), g.crowd()))
}

func (g *Game) addEnemy(kind uint8, pos Vec, health int32) ID {
	id, radius := g.newID(), g.Catalog.Enemies[kind].Radius
	g.Enemies = append(g.Enemies, Enemy{
		ID: id, Kind: kind, Pos: g.Catalog.Map.move(pos, pos, radius), Radius: radius,
		Health: health, MaxHealth: health,
		Mode: Rising, ModeLeft: RisingSteps,
	})
	return id
}
