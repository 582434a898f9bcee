package fixed_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/rules/fixed"
)

const one = fixed.One

// eachPair tries every pair of edges, and then pairs of all sizes.
func eachPair(try func(a, b fixed.Num)) {
	for _, a := range edges {
		for _, b := range edges {
			try(a, b)
		}
	}
	r := fixed.Rand(1)
	for range 5000 {
		try(anyNum(&r), anyNum(&r))
	}
}

func TestArithmeticIsCorrectlyRoundedOrSaturates(t *testing.T) {
	r := fixed.Rand(2)
	eachPair(func(a, b fixed.Num) {
		require.Equal(t, nearest(quo(product(a, b), whole(one))), a.Mul(b), "%v × %v", a, b)
		require.Equal(t, nearest(root(product(max(a, 0), one))), a.Sqrt(), "root of %v", a)
		require.Equal(t, nearest(blank().Abs(whole(a))), a.Abs())
		if c := anyNum(&r); b != 0 {
			require.Equal(t, nearest(quo(product(a, one), whole(b))), a.Div(b), "%v ÷ %v", a, b)
			require.Equal(t, nearest(quo(product(a, c), whole(b))), a.MulDiv(c, b), "%v × %v ÷ %v", a, c, b)
		}
	})
}

func TestWhatHasNoAnswerHasAStatedOne(t *testing.T) {
	assert.Equal(t, fixed.Max, fixed.Num(1).Div(0))
	assert.Equal(t, fixed.Min, fixed.Num(-1).Div(0))
	assert.Equal(t, fixed.Min, one.MulDiv(-one, 0))
	assert.Zero(t, fixed.Num(0).Div(0))
	assert.Zero(t, (-one).Sqrt())
}

func TestConversions(t *testing.T) {
	eachPair(func(n, _ fixed.Num) {
		require.Equal(t, new(big.Int).Div(big.NewInt(int64(n)), big.NewInt(1e9)).Int64(), n.Floor())
		require.EqualValues(t, nearest(quo(whole(n), whole(one))), n.Round())
		want, _ := big.NewRat(int64(n), 1e9).Float64()
		require.InDelta(t, want, n.Float(), math.Abs(want)/(1<<51))
	})
	assert.EqualValues(t, math.MinInt32, fixed.Int(math.MinInt32).Floor())
	assert.EqualValues(t, math.MaxInt32, fixed.Int(math.MaxInt32).Floor())
}
