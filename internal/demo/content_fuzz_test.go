package demo

import (
	"errors"
	"maps"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/fixed"
)

// playThrough hurries bots through every wave of some content, and gives them
// the levels to try its weapons and upgrades.
func playThrough(t require.TestingT, set *content.Set, seed uint64, players int) {
	s := allBots(setup(t, seed, players))
	s.Content, s.Settings = set, Settings{Steps: minute}.Encode()
	tb := newTable(t, s)
	for wave := range tb.Catalog.Waves {
		tb.beginWave(uint8(wave), nil)
		for range 6 {
			tb.Attempt.XP += tb.XPNeeded()
			tb.play(1)
			for i := range tb.Heroes {
				if h := &tb.Heroes[i]; h.Offer.Open() {
					tb.takeOption(h, uint8(tb.Rand.Below(OfferSize)), false, nil)
				}
			}
		}
		tb.play(3)
		requireSound(t, tb.Game)
	}
	tb.play(RisingSteps)
	requireSound(t, tb.Game)
}

// numbersIn returns every number that content sets in a value.
func numbersIn(v reflect.Value) (numbers []reflect.Value) {
	switch v.Kind() {
	case reflect.Int32, reflect.Int64:
		if v.CanSet() {
			numbers = append(numbers, v)
		}
	case reflect.Pointer:
		return numbersIn(v.Elem())
	case reflect.Slice:
		for _, entry := range v.Seq2() {
			numbers = append(numbers, numbersIn(entry)...)
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			numbers = append(numbers, numbersIn(field)...)
		}
	}
	return numbers
}

// rangeOf learns from the check itself what a number may be, so that a bound
// which is loosened there is tried here.
func rangeOf(t *testing.T, c *Catalog, number reflect.Value) []int64 {
	value, unit := number.Int(), fixed.One
	if number.Type() == reflect.TypeFor[fixed.Num]() {
		unit = 1
	}
	number.SetInt(int64(fixed.Int(math.MaxInt32) / unit))
	err := c.resolve()
	number.SetInt(value)
	require.Error(t, err, "every number must have a bound")
	if bounds, ok := errors.AsType[rangeError](err); ok {
		return []int64{value, int64(bounds.least / unit), int64(bounds.most / unit)}
	}
	return []int64{value}
}

func TestContentAtItsBoundsPlays(t *testing.T) {
	t.Parallel()
	c := newTable(t, setup(t, 1, 1)).Catalog
	numbers := numbersIn(reflect.ValueOf(c))
	choices := make([]*rapid.Generator[int64], len(numbers))
	for i, number := range numbers {
		choices[i] = rapid.SampledFrom(rangeOf(t, c, number))
	}
	rapid.Check(t, func(t *rapid.T) {
		for i, number := range numbers {
			number.SetInt(choices[i].Draw(t, "number"))
		}
		for i := range OfferSize {
			c.Upgrades[i].Limit = 0
		}
		set, err := content.FromValues(map[string]any{
			"heroes": c.Heroes, "enemies": c.Enemies, "weapons": c.Weapons, "upgrades": c.Upgrades, "waves": c.Waves,
		})
		require.NoError(t, err)
		playThrough(t, set, rapid.Uint64Max(1000).Draw(t, "seed"), rapid.IntRange(1, rules.MaxSlots).Draw(t, "players"))
	})
}

func FuzzContentThatPassesPlays(f *testing.F) {
	files := builtInFiles(f)
	names := slices.Sorted(maps.Keys(files))
	for i, name := range names {
		canonical, err := content.Canonical(name, files[name])
		require.NoError(f, err)
		f.Add(uint8(i), canonical)
	}
	f.Fuzz(func(t *testing.T, document uint8, text []byte) {
		edited := maps.Clone(files)
		edited[names[int(document)%len(names)]] = text
		set, err := content.FromBytes(edited)
		if err == nil {
			require.NotEmpty(t, Rules{}.Picks(set))
			err = Check(set)
		}
		if err != nil {
			require.ErrorAs(t, err, new(*content.Error))
			return
		}
		playThrough(t, set, 1, 2)
	})
}
