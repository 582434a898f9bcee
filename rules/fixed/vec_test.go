package fixed_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/coopkit/coopkit/rules/fixed"
)

func TestProductsAndLengthsAreCorrectlyRounded(t *testing.T) {
	r := fixed.Rand(5)
	eachPair(func(x, y fixed.Num) {
		v := fixed.Vec{X: x, Y: y}
		require.Equal(t, nearest(length(v)), v.Len(), v)
		for _, w := range []fixed.Vec{v, {X: y, Y: x}, anyVec(&r)} {
			require.Equal(t, nearest(quo(add(product(x, w.X), product(y, w.Y)), whole(one))), v.Dot(w), "%v %v", v, w)
			require.Equal(t, nearest(quo(sub(product(x, w.Y), product(y, w.X)), whole(one))), v.Cross(w), "%v %v", v, w)
			require.Equal(t, v, v.Add(w).Sub(w))
		}
	})
}

func TestWithinIsExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := fixed.Vec{X: nums.Draw(t, "x"), Y: nums.Draw(t, "y")}
		w := fixed.Vec{X: nums.Draw(t, "other x"), Y: nums.Draw(t, "other y")}
		x, y := sub(whole(v.X), whole(w.X)), sub(whole(v.Y), whole(w.Y))
		squared := add(mul(x, x), mul(y, y))
		near := nearest(root(squared))
		for _, d := range []fixed.Num{near - 1, near, near + 1, nums.Draw(t, "distance")} {
			require.Equal(t, d >= 0 && squared.Cmp(product(d, d)) <= 0, v.Within(d, w), d)
		}
	})
}

func TestResizeKeepsToItsError(t *testing.T) {
	r, errors := fixed.Rand(6), worst{bound: 1}
	eachPair(func(x, y fixed.Num) {
		if v, size := (fixed.Vec{X: x, Y: y}), anyNum(&r)%(2e9*one); v != (fixed.Vec{}) {
			got, old := v.Resize(size), length(v)
			errors.check(t, got.X, quo(product(x, size), old), v, size)
			errors.check(t, got.Y, quo(product(y, size), old), v, size)
		}
	})
	t.Log(errors.seen, "billionths")
	assert.Zero(t, fixed.Vec{}.Resize(one))
}

func TestRotateKeepsToItsError(t *testing.T) {
	r, errors := fixed.Rand(7), worst{bound: 1}
	for range 2000 {
		v, angle := anyVec(&r).Limit(1e8*one), r.Uniform(-720*one, 720*one)
		sin, cos := sinCos(angle)
		got := v.Rotate(angle)
		errors.check(t, got.X, sub(mul(whole(v.X), cos), mul(whole(v.Y), sin)), v, angle)
		errors.check(t, got.Y, add(mul(whole(v.X), sin), mul(whole(v.Y), cos)), v, angle)
		require.Equal(t, fixed.Vec{X: -v.Y, Y: v.X}, v.Rotate(90*one))
	}
	t.Log(errors.seen, "billionths")
	assert.Equal(t, fixed.Vec{Y: fixed.Max}, fixed.Vec{X: fixed.Max, Y: fixed.Max}.Rotate(45*one).Limit(fixed.Max))
}

func TestScaleAndLimit(t *testing.T) {
	v := fixed.Vec{X: 3 * one, Y: -4 * one}
	assert.Equal(t, v, v.Limit(5*one))
	assert.Equal(t, fixed.Vec{X: 3 * one / 2, Y: -2 * one}, v.Scale(one/2))
	assert.Equal(t, v.Scale(one/5), v.Limit(one))
	assert.Zero(t, v.Limit(-one))
}
