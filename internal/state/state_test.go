package state_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/internal/diff"
	"github.com/coopkit/coopkit/internal/golden"
	"github.com/coopkit/coopkit/internal/state"
	"github.com/coopkit/coopkit/rules/fixed"
)

type building interface{ upkeep() int }

type farm struct {
	crops  []int16
	farmer *settler
}

type road struct{ length uint }

func (*farm) upkeep() int { return 1 }
func (road) upkeep() int  { return 0 }

type settler struct {
	name   string
	awake  bool
	at     fixed.Vec
	friend *settler
	home   *colony
	route  []int `coop:"-"`
}

type colony struct {
	mu        sync.Mutex
	settlers  []*settler
	mayor     *settler
	buildings map[[2]int8]building
	stock     map[string][]float32
	dice      *rand.Rand
	debt      *big.Int
	founded   time.Time
	peers     map[netip.Addr]struct{}
	none      []byte
	empty     []byte
	ground    [3]struct {
		wet    bool
		height int32
	}
}

var colonyTypes = []any{road{}, &farm{}, &rand.PCG{}}

func newColony() *colony {
	c := &colony{
		stock: map[string][]float32{"wood": {1.5, -2}, "a name of over eight bytes": nil, "a name of over nine": {}},
		dice:  rand.New(rand.NewPCG(1, 2)), debt: big.NewInt(-77), founded: time.Unix(1e9, 5).UTC(),
		peers: map[netip.Addr]struct{}{netip.IPv6Loopback(): {}}, none: nil, empty: []byte{},
	}
	ann := &settler{name: "Ann\xff", awake: true, at: fixed.Vec{X: 3 * fixed.One / 2}, home: c}
	bob := &settler{name: "Bob", friend: ann, home: c}
	ann.friend = bob
	c.settlers, c.mayor = []*settler{ann, nil, bob}, bob
	c.buildings = map[[2]int8]building{{-1, 2}: &farm{[]int16{4, -5}, ann}, {3, 4}: road{9}, {0, 0}: nil}
	c.ground[1].wet, c.ground[2].height = true, -6
	return c
}

func funcsOf[G any](t require.TestingT, listed ...any) *state.Funcs[G] {
	f, err := state.For[G](listed)
	require.NoError(t, err)
	return f
}

func save[G any](t require.TestingT, f *state.Funcs[G], g *G) []byte {
	data, err := f.Save(g)
	require.NoError(t, err)
	return data
}

// twins returns a copy of g, and g loaded.
func twins[G any](t require.TestingT, f *state.Funcs[G], g *G) []*G {
	copied := new(G)
	require.NoError(t, f.Copy(copied, g))
	loaded, err := f.Load(save(t, f, g))
	require.NoError(t, err)
	return []*G{copied, loaded}
}

func TestPointersStaySharedAndCyclic(t *testing.T) {
	f, original := funcsOf[colony](t, colonyTypes...), newColony()
	original.mayor.route = []int{1}
	original.mu.Lock()
	for _, c := range twins(t, f, original) {
		require.True(t, reflect.DeepEqual(newColony(), c), "all is kept but the skipped field and the lock")
		ann, bob := c.settlers[0], c.settlers[2]
		assert.Same(t, bob, c.mayor)
		assert.Same(t, ann, bob.friend)
		assert.Same(t, c, ann.home)
		field := c.buildings[[2]int8{-1, 2}].(*farm)
		assert.Same(t, ann, field.farmer)

		ann.name, field.crops[0], c.stock["wood"][0], c.debt.Bits()[0] = "", 0, 0, 0
		c.dice.Uint64()
		clear(c.peers)
		assert.Equal(t, save(t, f, newColony()), save(t, f, original), "nothing is shared")
	}
}

// The tests of other machines run this one too.
func TestFormat1IsReadAndWritten(t *testing.T) {
	f := funcsOf[colony](t, colonyTypes...)
	today := save(t, f, newColony())
	stored := golden.Messages(t, "testdata/format1.hex", func() [][]byte { return [][]byte{today} })[0]
	assert.Equal(t, stored, today)
	loaded, err := f.Load(stored)
	require.NoError(t, err)
	assert.True(t, reflect.DeepEqual(newColony(), loaded))
	hash, err := funcsOf[colony](t, &rand.PCG{}, &farm{}, road{}, road{}).Hash(loaded)
	require.NoError(t, err)
	assert.Equal(t, "cf8c32e03c5a816e", fmt.Sprintf("%016x", hash))
}

func TestEveryNaNIsSavedAlike(t *testing.T) {
	type floats struct {
		short float32
		long  []float64
	}
	f := funcsOf[floats](t)
	a := floats{math.Float32frombits(0xffc00001), []float64{math.Float64frombits(0xfff8000000000000)}}
	b := floats{float32(math.NaN()), []float64{math.NaN()}}
	assert.Equal(t, save(t, f, &a), save(t, f, &b))
	assert.NotEqual(t, save(t, f, &floats{}), save(t, f, &floats{short: float32(math.Copysign(0, -1))}))
}

type link struct {
	next  *link
	value int
}

func chain(length int) *link {
	var first *link
	for i := range length {
		first = &link{first, i}
	}
	return first
}

func TestALongChainAddsNoDepth(t *testing.T) {
	f, original := funcsOf[link](t), chain(100_000)
	for _, twin := range twins(t, f, original) {
		assert.Equal(t, save(t, f, original), save(t, f, twin))
	}
}

func refusal[G any](listed ...any) error {
	_, err := state.For[G](listed)
	return err
}

func TestATypeIsRefusedByName(t *testing.T) {
	type unit struct{ Think func() }
	type world struct{ Units []*unit }
	for want, err := range map[string]error{
		"world.Units[].Think is a func":                    refusal[world](),
		"struct.c is a channel":                            refusal[struct{ c chan int }](),
		"struct.m has a pointer in its key":                refusal[struct{ m map[[1]*link]int }](),
		"struct.m has an interface in its key":             refusal[struct{ m map[struct{ a any }]int }](1),
		"struct.set is the content":                        refusal[struct{ set *content.Set }](),
		"struct.b is an interface, and State.Types lists":  refusal[struct{ b building }](farm{}),
		"struct.a.(state_test.world).Units[].Think is a f": refusal[struct{ a any }](world{}),
		"struct.m has a time in its key":                   refusal[struct{ m map[time.Time]int }](),
		"struct.once is a sync.Once":                       refusal[struct{ once sync.Once }](),
		"struct.mu is a sync.Mutex":                        refusal[struct{ mu *sync.Mutex }](),
		"State.Types has a nil":                            refusal[link](nil),
	} {
		assert.ErrorContains(t, err, want)
	}
}

func TestAValueIsRefusedByName(t *testing.T) {
	type tree struct{ kids []tree }
	type world struct {
		row      []link
		one      link
		selected *link
		count    *int
		held     building
		byFloat  map[float64]int
		tree     tree
	}
	f := funcsOf[world](t, road{})
	for want, spoil := range map[string]func(*world){
		"world.selected points into a slice or a struct":   func(w *world) { w.selected = &w.row[0] },
		"link.next points into":                            func(w *world) { w.row[1].next = &w.one },
		"world.count points into":                          func(w *world) { w.count = &w.selected.value },
		"holds a *state_test.farm, which State.Types does": func(w *world) { w.held = &farm{} },
		"world.byFloat has two keys that are saved alike":  func(w *world) { w.byFloat = map[float64]int{math.NaN(): 1, -math.NaN(): 2} },
		"contains itself":                                  func(w *world) { w.tree.kids[0] = w.tree },
	} {
		w := &world{row: make([]link, 2), selected: &link{}, count: new(1), tree: tree{make([]tree, 1)}}
		save(t, f, w)
		spoil(w)
		_, err := f.Hash(w)
		assert.ErrorContains(t, err, want)
		if strings.Contains(want, "points into") {
			assert.ErrorContains(t, f.Copy(new(world), w), want)
		}
	}
}

func TestValuesOfNoSizeAreKept(t *testing.T) {
	type padded struct {
		A int8
		Z [0]int64
	}
	type hollow struct {
		Padded []padded
		Many   []struct{}
	}
	f := funcsOf[hollow](t)
	for _, twin := range twins(t, f, &hollow{[]padded{{A: 1}, {A: 2}}, make([]struct{}, 1<<30)}) {
		assert.Equal(t, []padded{{A: 1}, {A: 2}}, twin.Padded)
		assert.Len(t, twin.Many, 1<<30)
	}
}

func TestADifferenceIsNamedThroughPointers(t *testing.T) {
	f, odd := funcsOf[colony](t, colonyTypes...), newColony()
	odd.settlers[0].at.X *= 2
	odd.mayor.awake = true
	odd.buildings[[2]int8{-1, 2}].(*farm).crops[1] = 6
	odd.stock["ore"] = nil
	fields, more := diff.Saved(save(t, f, newColony()), save(t, f, odd), 8)
	assert.False(t, more)
	assert.Equal(t, []diff.Field{
		{Path: "stock.ore", A: "absent", B: "nil"},
		{Path: "settlers[0].at.X", A: `"1.5"`, B: `"3"`},
		{Path: "settlers[2].awake", A: "false", B: "true"},
		{Path: `buildings[[-1, 2]]["*state_test.farm"].crops[1]`, A: "-5", B: "6"},
	}, fields)

	links, long := funcsOf[link](t), chain(1000)
	sound := save(t, links, long)
	for l := long; l != nil; l = l.next {
		l.value = max(l.value, 1)
	}
	fields, _ = diff.Saved(sound, save(t, links, long), 8)
	require.Len(t, fields, 1)
	assert.Regexp(t, `^next(\.next)*\.\.\.value$`, fields[0].Path)
}

func TestOneMoreTargetIsOneDifference(t *testing.T) {
	type unit struct {
		hp     int32
		friend *unit
	}
	type army struct {
		scout *unit
		units []*unit
	}
	armyOf := func() *army {
		a := &army{units: []*unit{{hp: 1}, {hp: 2}, {hp: 3}}}
		a.units[0].friend = a.units[2]
		return a
	}
	f, odd := funcsOf[army](t), armyOf()
	odd.scout, odd.units[1].hp = &unit{friend: &unit{}}, 9
	fields, more := diff.Saved(save(t, f, armyOf()), save(t, f, odd), 8)
	assert.False(t, more)
	assert.Equal(t, []diff.Field{{Path: "scout", A: "nil", B: `"#2"`}, {Path: "units[1].hp", A: "2", B: "9"}}, fields)
}
