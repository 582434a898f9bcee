// Package sparks is the game's rules, which know nothing of Ebitengine. A rope joins
// the players, who sweep it over gold sparks and keep it off red ones.
package sparks

import (
	"errors"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/fixed"
)

// The field's size in pixels, and a run's length in steps.
const (
	Width    = 400
	Height   = 300
	StepRate = 60
	Steps    = 20 * StepRate
)

const (
	speed      = 3
	reach      = 5
	spawnEvery = 12
	redPenalty = 3
)

// Point is a place on the field.
type Point struct{ X, Y int32 }

// Player holds the rope.
type Player struct {
	At   Point
	Gone bool
}

// Spark falls from the top.
type Spark struct {
	At  Point
	Red bool
}

// Game is the state.
type Game struct {
	Rand      fixed.Rand
	StepsLeft int32
	Score     int32
	Players   []Player
	Sparks    []Spark
}

// Stick is what a player holds: -1, 0 or 1 each way.
type Stick struct{ X, Y int8 }

// Caught is the event of a spark that touched the rope.
type Caught Spark

var sticks = rules.Packed[Stick]().WithCheck(func(s Stick) error {
	if min(s.X, s.Y) < -1 || max(s.X, s.Y) > 1 {
		return errors.New("the stick is out of range")
	}
	return nil
})

// Rules are the game's rules.
type Rules struct{ rules.Defaults[Game] }

// Spec takes the parts of the resilient preset that need no code for players who come back.
func (Rules) Spec() rules.Spec {
	return rules.Spec{
		Name: "sparks", StepRate: StepRate, Held: sticks,
		Netcode: rules.AdaptiveDelay | rules.CarryOn | rules.Prediction,
	}
}

// New lines the players up.
func (Rules) New(s rules.Setup, _ *rules.Events) (*Game, error) {
	g := &Game{Rand: fixed.Rand(s.Seed), StepsLeft: Steps}
	for slot := range s.Players {
		x := Width * (slot + 1) / (len(s.Players) + 1)
		g.Players = append(g.Players, Player{At: Point{int32(x), Height * 2 / 3}})
	}
	return g, nil
}

// Step moves the players, and then the sparks.
func (Rules) Step(g *Game, in rules.PlayerInputs, out *rules.Events) {
	for _, left := range in.Left {
		g.Players[left.Slot].Gone = true
	}
	for slot, input := range in.Inputs {
		stick, at := sticks.Read(input.Held), &g.Players[slot].At
		at.X = min(max(at.X+speed*int32(stick.X), 0), Width)
		at.Y = min(max(at.Y+speed*int32(stick.Y), 0), Height)
	}
	if in.Step%spawnEvery == 0 {
		g.Sparks = append(g.Sparks, Spark{At: Point{X: g.Rand.Between(0, Width)}, Red: g.Rand.Below(4) == 0})
	}
	falling := g.Sparks[:0]
	for _, spark := range g.Sparks {
		spark.At.Y++
		if g.ropeTouches(spark.At) {
			g.catch(spark, out)
		} else if spark.At.Y < Height {
			falling = append(falling, spark)
		}
	}
	g.Sparks = falling
	g.StepsLeft--
	if g.StepsLeft == 0 {
		out.Emit(rules.Ended{Outcome: "time"})
	}
}

// Rope yields the ends of each stretch of the rope. A player who is alone holds both.
func (g *Game) Rope(yield func(from, to Point) bool) {
	var last *Player
	for i := range g.Players {
		p := &g.Players[i]
		if p.Gone {
			continue
		}
		if last == nil {
			last = p
		}
		if !yield(last.At, p.At) {
			return
		}
		last = p
	}
}

func (g *Game) catch(spark Spark, out *rules.Events) {
	if spark.Red {
		g.Score -= redPenalty
	} else {
		g.Score++
	}
	out.Emit(Caught(spark))
}

func (g *Game) ropeTouches(p Point) bool {
	for from, to := range g.Rope {
		// Integers give every machine the same nearest point.
		dx, dy := to.X-from.X, to.Y-from.Y
		length := max(dx*dx+dy*dy, 1)
		along := min(max((p.X-from.X)*dx+(p.Y-from.Y)*dy, 0), length)
		x, y := from.X+dx*along/length-p.X, from.Y+dy*along/length-p.Y
		if x*x+y*y <= reach*reach {
			return true
		}
	}
	return false
}
