package fixed_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/rules/fixed"
)

func TestSinAndCosKeepToTheirError(t *testing.T) {
	r, errors := fixed.Rand(3), worst{bound: 0.501}
	angles := append([]fixed.Num{45*one - 1, 45*one + 1}, edges...)
	for range 1000 {
		angles = append(angles, anyNum(&r), r.Uniform(-360*one, 360*one))
	}
	for _, angle := range angles {
		sin, cos := sinCos(angle)
		errors.check(t, fixed.Sin(angle), mul(sin, whole(one)), "Sin", angle)
		errors.check(t, fixed.Cos(angle), mul(cos, whole(one)), "Cos", angle)
	}
	t.Log(errors.seen, "billionths")
}

func TestAtan2KeepsToItsError(t *testing.T) {
	r, errors := fixed.Rand(4), worst{bound: 0.501}
	try := func(v fixed.Vec) {
		if v.X != 0 {
			errors.check(t, fixed.Atan2(v.Y, v.X), angleOf(v), v)
		}
	}
	for _, x := range edges {
		for _, y := range edges {
			try(fixed.Vec{X: x, Y: y})
		}
	}
	for range 700 {
		try(anyVec(&r))
		try(fixed.Polar(anyNum(&r), r.Uniform(0, 360*one)))
		try(fixed.Polar(1000*one, r.Uniform(22*one, 23*one))) // where the series is at its worst
	}
	t.Log(errors.seen, "billionths")
}

func TestRoundAnglesAreExact(t *testing.T) {
	for degrees, sine := range map[int32]fixed.Num{0: 0, 30: one / 2, 90: one, 150: one / 2, 180: 0, 270: -one, -30: -one / 2, 3690: one} {
		assert.Equal(t, sine, fixed.Sin(fixed.Int(degrees)))
		assert.Equal(t, sine, fixed.Cos(fixed.Int(degrees-90)))
	}
	for angle := -135 * one; angle <= 180*one; angle += 45 * one {
		v := fixed.Polar(one, angle)
		assert.Equal(t, angle, fixed.Atan2(v.Y, v.X))
	}
	assert.Zero(t, fixed.Atan2(0, 0))
}
