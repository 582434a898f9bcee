package main

import (
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/fixed"
	"github.com/coopkit/coopkit/web/page"
)

const (
	width, height = 800, 450
	seconds       = 60
	penRadius     = 45
	bark          = 1 << 0 // a button has a bit of its own
)

// Game is the whole state. Every player's machine computes the same one, so it has fixed-point numbers and its own dice.
type Game struct {
	Dogs      [4]Dog
	Sheep     [14]Sheep
	Pen       fixed.Vec
	Score     int32
	StepsLeft int32
	Dice      fixed.Rand
}

// Dog is a player. Barking counts down the steps of its last bark.
type Dog struct {
	At      fixed.Vec
	Here    bool
	Barking int32
}

// Sheep run from dogs.
type Sheep struct{ At, Speed fixed.Vec }

// Stick is what a player holds: -1, 0 or 1 each way.
type Stick struct{ X, Y int8 }

var sticks = rules.Packed[Stick]()

// Rules are those of a sheepdog trial: pen as many sheep as you can in a minute, together.
type Rules struct{ rules.Defaults[Game] }

// Spec describes the game. Resilient brings prediction, late joining and a new host when one is lost.
func (Rules) Spec() rules.Spec {
	return rules.Spec{Name: "starter", Version: "1", MinPlayers: 1, MaxPlayers: 4, Netcode: rules.Resilient, Held: sticks, Message: page.Chat}
}

// New makes the state of step 0.
func (Rules) New(setup rules.Setup, _ *rules.Events) (*Game, error) {
	g := &Game{Dice: fixed.Rand(setup.Seed), StepsLeft: seconds * 60}
	g.Pen = vec(g.Dice.Between(200, width-200), height/2)
	for i := range g.Sheep {
		g.Sheep[i] = g.newSheep()
	}
	for _, p := range setup.Players {
		g.Dogs[p.Slot] = Dog{At: g.Pen.Add(g.anyWay(fixed.Int(30))), Here: true}
	}
	return g, nil
}

// Step runs 60 times a second. It may use only g and in: no clock, no global randomness, no ranging over a map.
func (Rules) Step(g *Game, in rules.PlayerInputs, out *rules.Events) {
	for _, left := range in.Left {
		g.Dogs[left.Slot].Here = false
	}
	for _, p := range in.Joined {
		g.Dogs[p.Slot] = Dog{At: g.Pen, Here: true}
	}
	for slot, input := range in.Inputs {
		dog, stick := &g.Dogs[slot], sticks.Read(input.Held)
		dog.At = onField(dog.At.Add(vec(int32(stick.X), int32(stick.Y)).Resize(fixed.Int(4))), 0)
		dog.Barking = max(0, dog.Barking-1)
		if input.Pressed&bark != 0 && dog.Barking == 0 {
			dog.Barking = 30
		}
	}
	for i := range g.Sheep {
		g.moveSheep(&g.Sheep[i])
	}
	g.StepsLeft--
	if g.StepsLeft == 0 {
		out.Emit(rules.Ended{Outcome: "time"})
	}
}

func (g *Game) moveSheep(s *Sheep) {
	s.Speed = s.Speed.Scale(fixed.One * 94 / 100).Add(g.anyWay(fixed.One / 8))
	for _, dog := range g.Dogs {
		if dog.Here && s.At.Within(fixed.Int(70+4*dog.Barking), dog.At) {
			s.Speed = s.Speed.Add(s.At.Sub(dog.At).Resize(fixed.One / 4))
		}
	}
	s.At = onField(s.At.Add(s.Speed), 30) // a dog can always get behind it
	if s.At.Within(fixed.Int(penRadius), g.Pen) {
		*s = g.newSheep()
		g.Score++
	}
}

func (g *Game) newSheep() Sheep {
	return Sheep{At: onField(g.Pen.Add(g.anyWay(fixed.Int(g.Dice.Between(150, 400)))), 30)}
}

func (g *Game) anyWay(n fixed.Num) fixed.Vec {
	return fixed.Polar(n, fixed.Int(g.Dice.Between(0, 359)))
}

func onField(v fixed.Vec, margin int32) fixed.Vec {
	least, most := vec(margin, margin), vec(width-margin, height-margin)
	return fixed.Vec{X: min(max(v.X, least.X), most.X), Y: min(max(v.Y, least.Y), most.Y)}
}

func vec(x, y int32) fixed.Vec { return fixed.Vec{X: fixed.Int(x), Y: fixed.Int(y)} }
