package save_test

import (
	"encoding/hex"
	"math"
	"math/big"
	"math/rand/v2"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/coopkit/coopkit/internal/save"
	_ "github.com/coopkit/coopkit/internal/seeded"
	"github.com/coopkit/coopkit/rules"
)

type Point struct {
	X int32 `json:"x"`
	Y int32 `json:"y"`
}

type Base struct{ HP int }

type Unit struct {
	Base
	HP    int   // shadows Base.HP
	Items []int `json:"items,omitempty"`
}

type Twins struct {
	A int `cbor:"same"`
	B int `cbor:"same"`
}

type World struct {
	Name   string
	Bytes  []byte
	Grid   [2][3]uint8
	Float  float64
	Units  []Unit
	Pair   [2]Unit
	ByName map[string][]Unit
	ByCell map[Point]int64
	Twins  Twins
}

func roundTrip[T any](t require.TestingT, v T) T {
	saver, err := save.For[T]()
	require.NoError(t, err)
	data, err := saver.Save(&v)
	require.NoError(t, err)
	back, err := saver.Load(data)
	require.NoError(t, err)
	again, err := saver.Save(back)
	require.NoError(t, err)
	require.Equal(t, data, again, "equal values save as equal bytes")
	return *back
}

func TestAnyValueComesBackExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		world := rapid.Make[World]().Draw(t, "world")
		require.Equal(t, world, roundTrip(t, world))
	})
}

func TestEdgesComeBackExactly(t *testing.T) {
	world := World{
		Name:   "\xff not UTF-8",
		Units:  []Unit{{Base: Base{1}, HP: 2, Items: []int{}}, {}},
		ByName: map[string][]Unit{"nil": nil, "empty": {}},
		Float:  math.Copysign(0, -1),
		Twins:  Twins{1, 2},
	}
	back := roundTrip(t, world)
	assert.Equal(t, world, back)
	assert.True(t, math.Signbit(back.Float))
}

func TestOddTagsLoseNothing(t *testing.T) {
	type Unnumbered struct {
		A int `cbor:",keyasint"`
	}
	type Padded struct {
		A int `cbor:"1,keyasint"`
		B int `cbor:"01,keyasint"`
	}
	assert.Equal(t, Unnumbered{1}, roundTrip(t, Unnumbered{1}))
	assert.Equal(t, Padded{1, 2}, roundTrip(t, Padded{1, 2}))
}

func saved[T any](t *testing.T, v T) string {
	saver, err := save.For[T]()
	require.NoError(t, err)
	data, err := saver.Save(&v)
	require.NoError(t, err)
	return hex.EncodeToString(data)
}

func TestTheKitsNewFieldsLeaveAStatesBytesAlone(t *testing.T) {
	type oldPlayer struct {
		Slot, Team     int
		Pick           string
		Loadout        []byte
		Bot, Returning bool
	}
	type before struct {
		Player oldPlayer `json:"p"`
	}
	type now struct {
		Player rules.Player `json:"p"`
	}
	assert.Equal(t, saved(t, before{}), saved(t, now{}))
	newer := now{rules.Player{Key: rules.Key{1}, LocalIndex: 2}}
	assert.Equal(t, newer, roundTrip(t, newer))
}

func TestSizeHasNoLimit(t *testing.T) {
	long := struct{ Cells []int16 }{make([]int16, 200_000)}
	assert.Equal(t, long, roundTrip(t, long))

	type Tree struct {
		Kids  []Tree
		Cache *int `coop:"-"`
	}
	var deep Tree
	for range 100 {
		deep = Tree{Kids: []Tree{deep}}
	}
	assert.Equal(t, deep, roundTrip(t, deep))
}

func TestSkippedFieldsAreLeftOutAtAnyDepth(t *testing.T) {
	type Enemy struct {
		HP   int
		kind *string `coop:"-"`
	}
	type Game struct {
		Waves map[int][]Enemy
		Hook  func() `coop:"-"`
	}
	back := roundTrip(t, Game{Waves: map[int][]Enemy{1: {{HP: 3, kind: new("bat")}}}, Hook: func() {}})
	assert.Equal(t, Game{Waves: map[int][]Enemy{1: {{HP: 3}}}}, back)
}

func TestTypesWithTheirOwnMarshalerPass(t *testing.T) {
	type Game struct {
		rand.PCG // its marshaler must not stand for the whole struct
		Score    int
		Other    rand.PCG
		Big      big.Int
		Addr     netip.Addr
		When     time.Time
	}
	game := Game{
		PCG: *rand.NewPCG(1, 2), Score: 7, Other: *rand.NewPCG(3, 4),
		Big:  *new(big.Int).Lsh(big.NewInt(1), 100),
		Addr: netip.MustParseAddr("127.0.0.1"), When: time.Date(12000, 1, 2, 3, 4, 5, 6, time.FixedZone("", 3601)),
	}
	assert.Equal(t, game, roundTrip(t, game))
}

type writeOnly int

func (writeOnly) MarshalText() ([]byte, error) { return nil, nil }

func refusal[T any]() error {
	_, err := save.For[T]()
	return err
}

func TestRefusalsNameTheField(t *testing.T) {
	type hero struct{ hp int } //nolint:unused // only its type is looked at
	type Unexported struct{ Heroes []hero }
	type Pointer struct{ ByID map[int]*Point }
	type Interface struct{ Thing any }
	type Func struct{ Hook func() }
	type Chan struct{ Done chan int }
	type HiddenJSON struct {
		Seed int `json:"-"`
	}
	type HiddenCBOR struct {
		Seed int `cbor:"-"`
	}
	type OneWay struct{ Kind writeOnly }
	type Shared struct{ Rand *rand.PCG }
	type Keyed struct{ Seen map[Twins]bool }
	for want, err := range map[string]error{
		"Unexported.Heroes[].hp is unexported":                                           refusal[Unexported](),
		"Pointer.ByID[] is a pointer":                                                    refusal[Pointer](),
		"Interface.Thing is an interface":                                                refusal[Interface](),
		"Shared.Rand is a pointer":                                                       refusal[Shared](),
		"Func.Hook is a func":                                                            refusal[Func](),
		"Chan.Done is a channel":                                                         refusal[Chan](),
		"HiddenJSON.Seed is hidden by its tag":                                           refusal[HiddenJSON](),
		"HiddenCBOR.Seed is hidden by its tag":                                           refusal[HiddenCBOR](),
		"OneWay.Kind has only one of MarshalText and UnmarshalText":                      refusal[OneWay](),
		"Keyed.Seen has keys that hold a time, or an embedded, skipped or omitted field": refusal[Keyed](),
	} {
		assert.EqualError(t, err, want)
	}
}

func TestBytesAreTheSameEverywhere(t *testing.T) {
	type Game struct {
		Map map[string]int
		NaN float64
	}
	saver, err := save.For[Game]()
	require.NoError(t, err)
	data, err := saver.Save(&Game{Map: map[string]int{"b": 2, "a": 1}, NaN: math.Float64frombits(0xfff8000000000001)})
	require.NoError(t, err)
	assert.Equal(t, "a2634d6170a2616101616202634e614ef97e00", hex.EncodeToString(data))
}

func FuzzLoad(f *testing.F) {
	saver, err := save.For[World]()
	require.NoError(f, err)
	for seed := range 8 {
		data, err := saver.Save(new(rapid.Make[World]().Example(seed)))
		require.NoError(f, err)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if world, err := saver.Load(data); err == nil {
			roundTrip(t, *world)
		}
	})
}
