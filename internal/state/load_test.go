package state_test

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/diff"
	"github.com/coopkit/coopkit/internal/state"
)

func reload[New, Old any](t *testing.T, old *Old, listed ...any) (*New, error) {
	return funcsOf[New](t, listed...).Load(save(t, funcsOf[Old](t, colonyTypes...), old))
}

func TestALaterBuildLoadsByName(t *testing.T) {
	type oldUnit struct{ X, Y, Mana int32 }
	type oldWorld struct {
		Favourite *oldUnit
		Log       map[string][]string
		Units     []oldUnit
		Hero      *oldUnit
	}
	type unit struct{ Y, X, Armour int32 }
	type world struct {
		Hero  *unit
		Gold  int
		Units []unit
	}
	hero := &oldUnit{1, 2, 3}
	loaded, err := reload[world](t, &oldWorld{hero, map[string][]string{"a": {"b"}}, []oldUnit{{4, 5, 6}, {7, 8, 9}}, hero})
	require.NoError(t, err)
	assert.Equal(t, &world{Hero: &unit{Y: 2, X: 1}, Units: []unit{{Y: 5, X: 4}, {Y: 8, X: 7}}}, loaded)
}

func TestAChangedTypeIsNamed(t *testing.T) {
	type hero struct{ Name []byte }
	type party struct{ Hero *hero }
	_, err := reload[party](t, &struct{ Hero *struct{ Name string } }{})
	require.EqualError(t, err, "hero.Name was saved as string, and is now a slice")

	type larger struct{ Ground [4]int }
	_, err = reload[larger](t, &struct{ Ground [3]int }{})
	require.EqualError(t, err, "larger.Ground was saved as an array of 3, and is now one of 4")

	_, err = reload[struct{ buildings map[[2]int8]building }](t, newColony(), road{})
	assert.ErrorContains(t, err, `saved with a "*state_test.farm", which State.Types does not list`)
}

func TestDamageIsRefused(t *testing.T) {
	f := funcsOf[colony](t, colonyTypes...)
	saved := save(t, f, newColony())
	for size := range saved {
		_, err := f.Load(saved[:size])
		require.Error(t, err, size)
	}
	_, err := f.Load(append(saved, 0))
	require.ErrorContains(t, err, "damaged")
	saved[5]++
	_, err = f.Load(saved)
	assert.ErrorContains(t, err, "saved in format 2")
}

func TestABoolIsZeroOrOne(t *testing.T) {
	type lamp struct {
		Watts int32
		Lit   bool
	}
	type street struct{ lamps []lamp }
	f := funcsOf[street](t)
	for _, count := range []int{1, 3} {
		saved := save(t, f, &street{make([]lamp, count)})
		saved[len(saved)-1] = 2
		_, err := f.Load(saved)
		assert.ErrorContains(t, err, "damaged")
	}
}

func TestAFewBytesCannotAskForMuchMemory(t *testing.T) {
	type hollow struct{ Rows []struct{} }
	type full struct {
		Rows  []struct{ A [1024]byte }
		Cache [1 << 20]byte `coop:"-"`
	}
	saved := save(t, funcsOf[hollow](t), &hollow{})
	_, err := funcsOf[full](t).Load(binary.AppendUvarint(saved[:len(saved)-1], 1<<16))
	assert.ErrorContains(t, err, "more memory than its size")
}

func TestTheDeepestStateFitsEveryStack(t *testing.T) {
	type tree struct{ Kids map[int8]any }
	f, deep := funcsOf[tree](t, tree{}), tree{}
	for range 499 {
		deep = tree{map[int8]any{0: deep}}
	}
	saved := save(t, f, &deep)
	for _, twin := range twins(t, f, &deep) {
		assert.Equal(t, saved, save(t, f, twin))
	}
	_, err := f.Save(&tree{map[int8]any{0: deep}})
	assert.ErrorContains(t, err, "nest over 1000 deep")
}

func FuzzLoad(f *testing.F) {
	funcs := funcsOf[colony](f, colonyTypes...)
	sound := save(f, funcs, newColony())
	f.Add(sound)
	f.Add(save(f, funcsOf[link](f), chain(40)))
	f.Fuzz(func(t *testing.T, data []byte) {
		diff.Saved(sound, data, 4)
		diff.SavedStart(data, sound, len(sound)/2, 4)
		diff.Saved(data, append(bytes.Clone(data[:len(data)/2]), bytes.ToUpper(data[len(data)/2:])...), 4)
		loaded, err := funcs.Load(data)
		if err != nil {
			return
		}
		again, err := funcs.Save(loaded)
		if err != nil {
			return // a marshaler may refuse what its own unmarshaler took
		}
		for _, twin := range twins(t, funcs, loaded) {
			require.Equal(t, again, save(t, funcs, twin))
		}
		require.NoError(t, state.Compare(again, again, len(again), func(state.Difference) bool { return false }))
	})
}
