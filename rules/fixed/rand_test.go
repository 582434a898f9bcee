package fixed_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/rules/fixed"
)

var _ rand.Source = new(fixed.Rand)

func TestDrawsAreEven(t *testing.T) {
	r := fixed.Rand(8)
	// Without a second draw, a range of 3 × 2⁶² would favour every third number.
	const third = 1 << 62
	for name, draw := range map[string]func() int{
		"Below":         func() int { return r.Below(3) },
		"Between":       func() int { return int(r.Between(-1, 1) + 1) },
		"all int32s":    func() int { return int((int64(r.Between(math.MinInt32, math.MaxInt32)) + 1<<31) * 3 >> 32) },
		"Uniform":       func() int { return int(r.Uniform(-one, 2*one).Floor() + 1) },
		"a great range": func() int { return int(uint64(r.Uniform(fixed.Min, third)-fixed.Min) % 3) },
	} {
		counts := make([]int, 3)
		for range 30_000 {
			counts[draw()]++
		}
		assert.InDeltaSlice(t, []int{10_000, 10_000, 10_000}, counts, 300, name)
	}
}

func TestAnEmptyRangeGivesItsStart(t *testing.T) {
	r := fixed.Rand(9)
	for _, n := range []int{1, 0, -5} {
		require.Zero(t, r.Below(n))
		require.EqualValues(t, 1, r.Between(1, int32(n)))
		require.Equal(t, one, r.Uniform(one, fixed.Int(int32(n))))
	}
}
