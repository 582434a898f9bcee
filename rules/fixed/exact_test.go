package fixed_test

import (
	"math/big"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "github.com/coopkit/coopkit/internal/seeded"
	"github.com/coopkit/coopkit/rules/fixed"
)

// This file is the reference: real arithmetic by math/big, counted in billionths.

const precision = 320

var (
	edges = []fixed.Num{0, 1, -1, 2, fixed.One / 2, -fixed.One / 2, fixed.One, -fixed.One, fixed.Max, fixed.Max - 1, fixed.Min, fixed.Min + 1}
	nums  = rapid.OneOf(rapid.SampledFrom(edges), rapid.Custom(func(t *rapid.T) fixed.Num {
		return anyNum(new(fixed.Rand(rapid.Uint64().Draw(t, "seed"))))
	}))
	// pi is by Machin's formula.
	pi = sub(mul(whole(16), arctangent(quo(whole(1), whole(5)))), mul(whole(4), arctangent(quo(whole(1), whole(239)))))
)

// anyNum draws every size of number equally often.
func anyNum(r *fixed.Rand) fixed.Num { return fixed.Num(r.Uint64()) >> r.Below(64) }

func anyVec(r *fixed.Rand) fixed.Vec { return fixed.Vec{X: anyNum(r), Y: anyNum(r)} }

func blank() *big.Float              { return new(big.Float).SetPrec(precision) }
func whole(n fixed.Num) *big.Float   { return blank().SetInt64(int64(n)) }
func add(a, b *big.Float) *big.Float { return blank().Add(a, b) }
func sub(a, b *big.Float) *big.Float { return blank().Sub(a, b) }
func mul(a, b *big.Float) *big.Float { return blank().Mul(a, b) }
func quo(a, b *big.Float) *big.Float { return blank().Quo(a, b) }
func root(a *big.Float) *big.Float   { return blank().Sqrt(a) }

func product(a, b fixed.Num) *big.Float { return mul(whole(a), whole(b)) }

func length(v fixed.Vec) *big.Float { return root(add(product(v.X, v.X), product(v.Y, v.Y))) }

// nearest rounds halves away from zero, and saturates.
func nearest(x *big.Float) fixed.Num {
	n, _ := add(x, big.NewFloat(float64(x.Sign())/2)).Int64()
	return fixed.Num(n)
}

func distance(got fixed.Num, want *big.Float) float64 {
	d, _ := blank().Abs(sub(whole(got), want)).Float64()
	return d
}

// worst keeps the largest error seen, and fails on one past its bound.
type worst struct{ bound, seen float64 }

func (w *worst) check(t require.TestingT, got fixed.Num, want *big.Float, arguments ...any) {
	w.seen = max(w.seen, distance(got, want))
	require.LessOrEqual(t, w.seen, w.bound, "%v gave %v", arguments, got)
}

func negligible(term *big.Float) bool { return term.Sign() == 0 || term.MantExp(nil) < -120 }

func sinCos(degrees fixed.Num) (sin, cos *big.Float) {
	x := quo(mul(whole(degrees%(360*fixed.One)), pi), whole(180*fixed.One))
	sums := [4]*big.Float{blank(), blank(), blank(), blank()}
	for n, term := fixed.Num(0), whole(1); !negligible(term); n++ {
		sums[n%4].Add(sums[n%4], term)
		term = quo(mul(term, x), whole(n+1))
	}
	return sub(sums[1], sums[3]), sub(sums[0], sums[2])
}

// arctangent halves the angle three times, so that its series is short for any x.
func arctangent(x *big.Float) *big.Float {
	for range 3 {
		x = quo(x, add(whole(1), root(add(whole(1), mul(x, x)))))
	}
	sum, factor := blank(), mul(whole(-1), mul(x, x))
	for n := fixed.Num(1); !negligible(x); n, x = n+2, mul(x, factor) {
		sum = add(sum, quo(x, whole(n)))
	}
	return mul(sum, whole(8))
}

// angleOf needs an X that is not zero.
func angleOf(v fixed.Vec) *big.Float {
	angle := quo(mul(arctangent(quo(whole(v.Y), whole(v.X))), whole(180*fixed.One)), pi)
	switch {
	case v.X > 0:
		return angle
	case v.Y < 0:
		return sub(angle, whole(180*fixed.One))
	}
	return add(angle, whole(180*fixed.One))
}
