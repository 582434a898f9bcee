package state_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type routes struct{ all, a, b []int }

func newRoutes(n int) routes { return routes{[]int{n}, []int{n + 1}, []int{n + 2}} }

func TestACopyWritesOnlyIntoMemoryOfItsOwn(t *testing.T) {
	f, original, inContent := funcsOf[routes](t), newRoutes(10), []int{7}
	var view routes
	for range 4 {
		require.NoError(t, f.Copy(&view, &original))
		require.Equal(t, original, view)
		view.a, view.b = inContent, inContent // as a predicted step may
	}
	assert.Equal(t, []int{7}, inContent)
}

func TestStatesMayBeMovedByValue(t *testing.T) {
	f := funcsOf[routes](t)
	var now, before, kept routes
	for i := range 9 {
		now, before = before, now
		if i == 5 {
			kept, now = now, routes{}
		}
		require.NoError(t, f.Copy(&now, new(newRoutes(i))))
		require.NoError(t, f.Copy(&now, &now))
		require.Equal(t, newRoutes(i), now)
		if i > 0 {
			require.Equal(t, newRoutes(i-1), before)
		}
	}
	assert.Equal(t, newRoutes(3), kept)
}

func TestAppendingToACopyLeavesItsNeighbour(t *testing.T) {
	f, original := funcsOf[routes](t), routes{make([]int, 0, 4), []int{1}, []int{2}}
	var view routes
	for range 3 {
		require.NoError(t, f.Copy(&view, &original))
		view.all, view.a = append(view.all, 9), append(view.a, 9)
		assert.Equal(t, []int{2}, view.b)
		assert.Zero(t, original.all[:1][0])
	}
}

func warmAllocations[G any](t *testing.T, original *G) float64 {
	f, copied := funcsOf[G](t), new(G)
	step := func() { require.NoError(t, f.Copy(copied, original)) }
	for range 3 {
		step()
	}
	return testing.AllocsPerRun(10, step)
}

func TestAWarmCopyAllocatesNothing(t *testing.T) {
	assert.Zero(t, warmAllocations(t, newWorld(1)))
	assert.Zero(t, warmAllocations(t, newWeb(1)))
	assert.Zero(t, warmAllocations(t, &struct{ flat [4]int32 }{}))
	assert.Zero(t, warmAllocations(t, &struct{ empty []int32 }{}))
}
