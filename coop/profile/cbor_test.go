package profile_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/coopkit/coopkit/coop/profile"
)

// oldItem and newItem are one type in two builds.
type oldItem struct {
	Name string
	Uses int
}

type newItem struct {
	Name       string
	Uses, Rune int
}

// afterAnotherBuild stores a value, lets a build with another type change it, and reads it back.
func afterAnotherBuild[Own, Other any](t require.TestingT, value Own, change func(Other) Other) Own {
	own, err := profile.CBOR[Own]()
	require.NoError(t, err)
	other, err := profile.CBOR[Other]()
	require.NoError(t, err)
	stored, err := own.Encode(value, nil)
	require.NoError(t, err)
	seen, err := other.Decode(stored)
	require.NoError(t, err)
	stored, err = other.Encode(change(seen), stored)
	require.NoError(t, err)
	_, err = other.Decode(stored)
	require.NoError(t, err)
	value, err = own.Decode(stored)
	require.NoError(t, err)
	return value
}

func TestAnOldBuildKeepsNewerFieldsInASlice(t *testing.T) {
	axe, bow, spare := newItem{"axe", 1, 7}, newItem{"bow", 1, 8}, newItem{"axe", 1, 9}
	for name, c := range map[string]struct {
		next []oldItem
		want []newItem
	}{
		"append":           {[]oldItem{{"axe", 1}, {"bow", 1}, {"axe", 1}, {"axe", 1}}, []newItem{axe, bow, spare, {"axe", 1, 0}}},
		"prepend":          {[]oldItem{{"cap", 1}, {"axe", 1}, {"bow", 1}, {"axe", 1}}, []newItem{{"cap", 1, 0}, axe, bow, spare}},
		"remove the first": {[]oldItem{{"bow", 1}, {"axe", 1}}, []newItem{bow, spare}},
		"sort":             {[]oldItem{{"axe", 1}, {"axe", 1}, {"bow", 1}}, []newItem{axe, spare, bow}},
		"use one":          {[]oldItem{{"axe", 1}, {"bow", 2}, {"axe", 1}}, []newItem{axe, {"bow", 2, 8}, spare}},
		"use and append":   {[]oldItem{{"axe", 2}, {"bow", 1}, {"axe", 1}, {"cap", 1}}, []newItem{{"axe", 2, 7}, bow, spare, {"cap", 1, 0}}},
		"remove and use":   {[]oldItem{{"bow", 2}, {"axe", 1}}, []newItem{{"bow", 2, 8}, spare}},
		"replace":          {[]oldItem{{"axe", 1}, {"cap", 1}, {"axe", 1}}, []newItem{axe, {"cap", 1, 0}, spare}},
		"drop and append":  {[]oldItem{{"bow", 1}, {"axe", 1}, {"axe", 5}}, []newItem{bow, spare, {"axe", 5, 0}}},
		"empty":            {[]oldItem{}, []newItem{}},
		"nil":              {nil, nil},
	} {
		got := afterAnotherBuild(t, []newItem{axe, bow, spare}, func([]oldItem) []oldItem { return c.next })
		assert.Equal(t, c.want, got, name)
	}
}

func TestUntouchedItemsKeepTheirFieldsHoweverTheRestChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var stored, want []newItem
		for i := range rapid.IntRange(1, 12).Draw(t, "stored") {
			stored = append(stored, newItem{"axe", i, 100 + i})
		}
		want = slices.Clone(stored[:rapid.IntRange(1, len(stored)).Draw(t, "kept")])
		for i := range rapid.IntRange(0, 5).Draw(t, "added") {
			want = append(want, newItem{"bow", i, 0})
		}
		want = rapid.Permutation(want).Draw(t, "order")
		require.Equal(t, want, afterAnotherBuild(t, stored, func([]oldItem) (next []oldItem) {
			for _, item := range want {
				next = append(next, oldItem{item.Name, item.Uses})
			}
			return next
		}))
	})
}

func TestAnOldBuildKeepsNewerFieldsAtAnyDepth(t *testing.T) {
	type bag[Item any] struct{ Items []Item }
	type hero[Item, Belt any] struct {
		Bags map[string][]bag[Item]
		Belt Belt
		Seen []bool
	}
	type (
		oldHero = hero[oldItem, [2]oldItem]
		newHero = hero[newItem, [3]newItem]
	)
	seen := make([]bool, 200_000) // more than the CBOR library reads by default
	stored := newHero{map[string][]bag[newItem]{"home": {{[]newItem{{"axe", 1, 7}}}}}, [3]newItem{{"a", 1, 1}, {"b", 1, 2}, {"c", 1, 3}}, seen}
	got := afterAnotherBuild(t, stored, func(h oldHero) oldHero {
		h.Bags["home"][0].Items = append(h.Bags["home"][0].Items, oldItem{"bow", 1})
		h.Belt[0].Uses++
		return h
	})
	assert.Equal(t, []newItem{{"axe", 1, 7}, {"bow", 1, 0}}, got.Bags["home"][0].Items)
	assert.Equal(t, [3]newItem{{"a", 2, 1}, {"b", 1, 2}, {"c", 1, 3}}, got.Belt)
}

func TestAMapsKeyMayGainAField(t *testing.T) {
	stored := map[newItem]int{{"axe", 1, 7}: 1, {"bow", 1, 8}: 2, {"cap", 1, 9}: 3}
	got := afterAnotherBuild(t, stored, func(map[oldItem]int) map[oldItem]int {
		return map[oldItem]int{{"axe", 1}: 1, {"bow", 1}: 5, {"net", 1}: 6}
	})
	assert.Equal(t, map[newItem]int{{"axe", 1, 7}: 1, {"bow", 1, 8}: 5, {"net", 1, 0}: 6}, got)

	back := afterAnotherBuild(t, map[oldItem]int{{"axe", 1}: 1, {"bow", 1}: 2}, func(map[newItem]int) map[newItem]int {
		return map[newItem]int{{"axe", 1, 0}: 4}
	})
	assert.Equal(t, map[oldItem]int{{"axe", 1}: 4}, back)
}

// FuzzCBOR requires that a value is read back as it was put, whatever it was put over.
func FuzzCBOR(f *testing.F) {
	type chest[Item comparable] struct {
		Items  []Item
		Counts map[Item][2]int
	}
	newer, err := profile.CBOR[chest[newItem]]()
	require.NoError(f, err)
	older, err := profile.CBOR[chest[oldItem]]()
	require.NoError(f, err)
	seed, err := newer.Encode(chest[newItem]{[]newItem{{"axe", 1, 7}, {"bow", 1, 8}}, map[newItem][2]int{{"axe", 1, 7}: {1, 2}}}, nil)
	require.NoError(f, err)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, stored []byte) {
		want := chest[oldItem]{[]oldItem{{"bow", 2}, {"axe", 1}}, map[oldItem][2]int{{"axe", 1}: {1, 3}}}
		stored, err := older.Encode(want, stored)
		if err != nil {
			return
		}
		got, err := older.Decode(stored)
		require.NoError(t, err)
		require.Equal(t, want, got)
	})
}
