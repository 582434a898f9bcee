package game

import (
	"container/list"
	"maps"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/coopkit/coopkit/cmd/coopkit/internal/vet/testdata/game/helper"
	"github.com/coopkit/coopkit/rules"
)

type Game struct {
	helper.Base
	Scores map[string]int
	Turns  []angle
}

type angle float64

func (a *angle) UnmarshalText([]byte) error {
	*a = angle(math.Sin(1)) // want by game.Rules.New > game.angle.UnmarshalText$
	return nil
}

type Rules struct {
	rules.Defaults[Game]
	hook, draw func()
	now        func() time.Time
	mover      mover
	plugins    list.List
}

func Make() *Rules {
	return &Rules{
		hook:  func() { _ = time.Now() }, // want by game.Rules.Step > a func in game.Make$
		draw:  func() { _ = time.Now() },
		now:   time.Now,
		mover: walker{},
	}
}

func (*Rules) Spec() rules.Spec { return rules.Spec{Name: time.Now().String()} }

func (*Rules) New(s rules.Setup, _ *rules.Events) (*Game, error) {
	_ = time.Now() // want by game.Rules.New$
	return new(Game), s.Content.Decode("level", new(Game))
}

func (*Rules) State() rules.State[Game] { return rules.State[Game]{Hash: hash} }

func hash(*Game) rules.Hash { return rules.Hash(time.Now().Unix()) } // want by game.Rules.State > game.hash$

func (r *Rules) Step(g *Game, _ rules.PlayerInputs, _ *rules.Events) {
	near()
	r.hook()
	r.now() // want time.Now .* by game.Rules.Step$
	r.mover.move()
	r.plugins.Front().Value.(plugin).run()
	spells["fire"]()
	helper.Each(actor{})
	promoted := g.Promoted
	promoted()
	sort.Sort(byChance{})
	slices.SortFunc([]int{}, func(a, b int) int { return time.Now().Second() }) // want by game.Rules.Step > a func in game.Rules.Step$
	for range ticks {
		_ = time.Now() // want by game.Rules.Step$
	}
	each(func() {})
	_, _ = sines[0], logs[0]
	_ = rows["first"][0]
	waivers(g)
}

func near() { helper.Far(); near() }

func ticks(yield func() bool) { _, _ = time.Now(), yield() } // want > game.ticks$

func each(visit func()) { eachOnce(visit) }

func eachOnce(visit func()) { visit() }

// Draw shares an iterator and a helper with Step.
func Draw() {
	for range ticks {
		_ = time.Now()
	}
	each(func() { _ = time.Now() })
}

type (
	mover    interface{ move() }
	plugin   interface{ run() }
	walker   struct{}
	cursor   struct{}
	Loader   struct{}
	actor    struct{}
	extra    struct{}
	byChance struct{ sort.IntSlice }
)

var Pointer mover = cursor{}

func (walker) move()                { _ = time.Now() } // want > game.walker.move$
func (cursor) move()                { _ = time.Now() }
func (Loader) run()                 { _ = time.Now() } // want > game.Loader.run$
func (actor) Act()                  { _ = time.Now() } // want > helper.Each > game.actor.Act$
func (extra) Act()                  { _ = time.Now() }
func (byChance) Less(int, int) bool { return time.Now().IsZero() } // want > game.byChance.Less$

var (
	spells = map[string]func(){}
	sines  = tabulate()
	logs   [1]float64
	rows   = map[string][]float64{"first": {0}}
	began  = time.Now()
)

func tabulate() []float64 { return []float64{math.Sin(1)} } // want > var game.sines > game.tabulate$

func register(name string, cast func()) { spells[name] = cast }

func fire() { _ = time.Now() } // want by game.Rules.Step > game.fire$

func init() { register("fire", fire) }

func init() { logs[0] = math.Log(2) } // want > var game.logs > game.init$

func init() { rows["first"][0] = math.Exp(2) } // want > var game.rows > game.init$

func waivers(g *Game) {
	_ = time.Now() //coopkit:allow only logged
	_ = time.Now() // want game.waivers$
	//coopkit:allow only logged
	helper.Logged()
	profile()
	//coopkit:allow the order is only printed
	for name := range maps.Keys(g.Scores) {
		println(name, time.Now().Unix()) // want time.Now
	}
}

//coopkit:allow the state never sees it
func profile() {
	_ = time.Now()
	helper.Logged()
}

// Generic is a game of which there is no instance.
type Generic[G any] struct{ rules.Defaults[G] }

func (Generic[G]) Spec() rules.Spec                           { return rules.Spec{} }
func (Generic[G]) New(rules.Setup, *rules.Events) (*G, error) { return new(G), nil }
func (Generic[G]) Step(*G, rules.PlayerInputs, *rules.Events) { _ = time.Now() } // want by game.Generic.Step$

// Almost lacks the other methods of a game.
type Almost struct{}

func (Almost) Step(*Game, rules.PlayerInputs, *rules.Events) { _ = time.Now() }
