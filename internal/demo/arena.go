package demo

import "github.com/coopkit/coopkit/rules/fixed"

// Pixel is the unit of length.
const Pixel = fixed.One

// ArenaSize is the side of the square arena, whose corner is the origin.
const ArenaSize = 2048 * Pixel

const (
	degree   = fixed.One
	fullTurn = 360 * degree
)

// Vec is a position, or a distance moved in one step. Y grows downward.
type Vec = fixed.Vec

var arenaMiddle = Vec{X: ArenaSize / 2, Y: ArenaSize / 2}

// inArena returns the nearest position that is margin away from the walls.
func inArena(pos Vec, margin fixed.Num) Vec {
	return Vec{X: clamp(pos.X, margin, ArenaSize-margin), Y: clamp(pos.Y, margin, ArenaSize-margin)}
}

// spoke is the angle of the i-th of n things set evenly around a circle.
func spoke(i, n int32) fixed.Num { return fullTurn.MulDiv(fixed.Int(i), fixed.Int(n)) }

func anyAngle(r *fixed.Rand) fixed.Num { return r.Uniform(0, fullTurn) }

// closest keeps the nearest of what it is shown, and the first of a tie.
type closest[T any] struct {
	found   *T
	squared fixed.Num
}

func (c *closest[T]) consider(candidate *T, offset Vec) {
	if squared := offset.Dot(offset); c.found == nil || squared < c.squared {
		c.found, c.squared = candidate, squared
	}
}
