package state_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/fixed"
	"github.com/coopkit/coopkit/testing/cooptest"
)

type tile struct {
	Kind, Owner uint8
	Wet         bool
	Ore         int32
}

type unit struct {
	ID       uint32
	HP       int16
	Job      uint8
	Pos, Vel fixed.Vec
	Path     []fixed.Vec
}

type site struct {
	Kind  uint8
	Pos   fixed.Vec
	Stock [4]int32
}

type world struct {
	Tiles []tile
	Units []unit
	Sites map[uint32]site
}

// newWorld has 65,536 tiles, 10,000 units and 2,000 buildings at a scale of 1.
func newWorld(scale int) *world {
	w := &world{make([]tile, 65_536*scale), make([]unit, 10_000*scale), map[uint32]site{}}
	for i := range w.Tiles {
		w.Tiles[i] = tile{Kind: uint8(i), Wet: i%7 == 0, Ore: int32(i)}
	}
	for i := range w.Units {
		at := fixed.Vec{X: fixed.Num(i) * 1_234_567, Y: fixed.One}
		w.Units[i] = unit{ID: uint32(i), HP: 100, Pos: at}
		for range i % 9 {
			w.Units[i].Path = append(w.Units[i].Path, at)
		}
	}
	for i := range 2_000 * scale {
		w.Sites[uint32(i)] = site{Kind: uint8(i)}
	}
	return w
}

func (u *unit) copyByHand(src *unit) {
	path := u.Path
	*u = *src
	u.Path = path[:0]
	u.Path = append(u.Path, src.Path...)
}

func (w *world) copyByHand(src *world) {
	w.Tiles = append(w.Tiles[:0], src.Tiles...)
	if w.Sites == nil {
		w.Units, w.Sites = make([]unit, len(src.Units)), map[uint32]site{}
	}
	for i := range src.Units {
		w.Units[i].copyByHand(&src.Units[i])
	}
	clear(w.Sites)
	maps.Copy(w.Sites, src.Sites)
}

// web is a world whose units are held by pointers, and point at each other and at buildings.
type web struct {
	tiles   []tile
	workers []*worker
	sites   map[uint32]*site
}

type worker struct {
	unit
	target *worker
	home   *site
}

func newWeb(scale int) *web {
	flat := newWorld(scale)
	w := &web{tiles: flat.Tiles, sites: map[uint32]*site{}}
	for id, s := range flat.Sites {
		w.sites[id] = &s
	}
	for i, u := range flat.Units {
		w.workers = append(w.workers, &worker{unit: u, home: w.sites[uint32(i%len(w.sites))]})
	}
	for i, u := range w.workers {
		u.target = w.workers[i*7919%len(w.workers)]
	}
	return w
}

// copyByHand finds a pointer's twin by an id, as only the game's author could.
func (w *web) copyByHand(src *web) {
	if w.sites == nil {
		*w = *newWeb(len(src.workers) / 10_000)
	}
	copy(w.tiles, src.tiles)
	for id, s := range src.sites {
		*w.sites[id] = *s
	}
	for i, u := range src.workers {
		twin := w.workers[i]
		twin.copyByHand(&u.unit)
		twin.target, twin.home = w.workers[u.target.ID], w.sites[uint32(i%len(w.sites))]
	}
}

func BenchmarkState(b *testing.B) {
	for _, scale := range []int{1, 10} {
		b.Run(fmt.Sprint("values/x", scale), func(b *testing.B) { measure(b, newWorld(scale), (*world).copyByHand) })
		b.Run(fmt.Sprint("pointers/x", scale), func(b *testing.B) { measure(b, newWeb(scale), (*web).copyByHand) })
	}
}

func measure[G any](b *testing.B, g *G, byHand func(dst, src *G)) {
	f, handmade, copied := funcsOf[G](b), new(G), new(G)
	saved := save(b, f, g)
	run := func(name string, work func() error) {
		b.Run(name, func(b *testing.B) {
			for range 3 {
				require.NoError(b, work())
			}
			b.ReportAllocs()
			// The two take turns, since a shared machine's speed changes from one second to the next.
			var ratios, hands []float64
			for b.Loop() {
				b.StopTimer()
				hand := warmTime(func() { byHand(handmade, g) })
				took := warmTime(func() { require.NoError(b, work()) })
				ratios, hands = append(ratios, float64(took)/float64(hand)), append(hands, hand.Seconds()*1000/2)
				b.StartTimer()
				require.NoError(b, work())
			}
			slices.Sort(ratios)
			slices.Sort(hands)
			b.ReportMetric(hands[len(hands)/2], "ms-by-hand")
			b.ReportMetric(ratios[len(ratios)/2], "copies-by-hand")
		})
	}
	run("Copy", func() error { return f.Copy(copied, g) })
	run("Hash", func() error { _, err := f.Hash(g); return err })
	run("Save", func() error { _, err := f.Save(g); return err })
	run("Load", func() error { _, err := f.Load(saved); return err })
}

// warmTime is that of two calls, after one that fills the cache.
func warmTime(work func()) time.Duration {
	work()
	began := time.Now()
	work()
	work()
	return time.Since(began)
}

// marching is a game on a world, whose units move on each step.
type marching struct{ rules.Defaults[world] }

func (marching) Spec() rules.Spec { return rules.Spec{Name: "marching", Netcode: rules.Resilient} }

func (marching) New(rules.Setup, *rules.Events) (*world, error) { return newWorld(1), nil }

func (marching) Step(w *world, in rules.PlayerInputs, _ *rules.Events) {
	for i := range w.Units {
		u := &w.Units[i]
		if len(u.Path) > 0 {
			u.Vel = u.Path[0].Sub(u.Pos).Add(fixed.Vec{X: fixed.One}).Scale(fixed.One / 64)
		}
		u.Pos = u.Pos.Add(u.Vel)
		w.Tiles[(i*31+int(in.Step))%len(w.Tiles)].Ore--
	}
}

var syncTest = flag.Bool("synctest", false, "run the sync test on the benchmark's world, to time it")

func TestTheSyncTestOfALargeWorld(t *testing.T) {
	if !*syncTest {
		t.Skip("it needs -synctest")
	}
	cooptest.SyncTest(t, marching{}, cooptest.SyncOptions{})
}
