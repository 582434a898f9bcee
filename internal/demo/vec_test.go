package demo

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestIntegerGeometryIsCloseToTheRealThing(t *testing.T) {
	const length = 1000 * Pixel
	for a := 0; a < fullTurn; a += 97 {
		v := polar(length, Angle(a))
		sin, cos := math.Sincos(2 * math.Pi * float64(a) / fullTurn)
		assert.InDelta(t, cos*length, v.X, 0.002*length)
		assert.InDelta(t, sin*length, v.Y, 0.002*length)
		assert.InEpsilon(t, math.Hypot(float64(v.X), float64(v.Y)), v.length(), 0.003)
	}
	assert.Zero(t, Vec{}.resized(Pixel))
}
