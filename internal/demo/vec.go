package demo

// Pixel is the length of one pixel. Positions are finer than pixels so that
// slow things can move a little on every step without floats.
const Pixel = 256

// ArenaSize is the side of the square arena, whose corner is the origin.
const ArenaSize = 2048 * Pixel

var arenaMiddle = Vec{ArenaSize / 2, ArenaSize / 2}

// Vec is a position, or a distance moved in one step. Y grows downward.
type Vec struct{ X, Y int32 }

func (v Vec) plus(w Vec) Vec  { return Vec{v.X + w.X, v.Y + w.Y} }
func (v Vec) minus(w Vec) Vec { return Vec{v.X - w.X, v.Y - w.Y} }

// times multiplies by the fraction num/den.
func (v Vec) times(num, den int32) Vec {
	return Vec{mulDiv(v.X, num, den), mulDiv(v.Y, num, den)}
}

func (v Vec) squared() int64 { return square(v.X) + square(v.Y) }

func (v Vec) within(distance int32, of Vec) bool {
	return v.minus(of).squared() <= square(distance)
}

// length is good to about 0.2%: an octagon's estimate, refined once by
// Newton's method.
func (v Vec) length() int32 {
	x, y := max(v.X, -v.X), max(v.Y, -v.Y)
	guess := int64(max(x, y)) + int64(min(x, y))*3/8
	if guess == 0 {
		return 0
	}
	return int32((guess + v.squared()/guess) / 2)
}

// resized keeps the direction. The zero vector has none, and stays zero.
func (v Vec) resized(length int32) Vec { return v.times(length, max(1, v.length())) }

func (v Vec) capped(length int32) Vec {
	if v.squared() <= square(length) {
		return v
	}
	return v.resized(length)
}

// inArena returns the nearest position that is margin away from the walls.
func (v Vec) inArena(margin int32) Vec {
	return Vec{clamp(v.X, margin, ArenaSize-margin), clamp(v.Y, margin, ArenaSize-margin)}
}

func (v Vec) turned(by Angle) Vec {
	sin, cos := by.sine(), (by + quarterTurn).sine()
	return Vec{
		int32((int64(v.X)*cos - int64(v.Y)*sin) / sineOne),
		int32((int64(v.X)*sin + int64(v.Y)*cos) / sineOne),
	}
}

func polar(length int32, angle Angle) Vec { return Vec{X: length}.turned(angle) }

// Angle wraps around exactly once in a full turn.
type Angle uint16

const (
	fullTurn    = 1 << 16
	halfTurn    = fullTurn / 2
	quarterTurn = fullTurn / 4
	degree      = fullTurn / 360
	sineOne     = 1 << 14
)

// spoke is the angle of the i-th of n things set evenly around a circle.
func spoke(i, n int32) Angle { return Angle(mulDiv(fullTurn, i, n)) }

// sine is Bhaskara's approximation, scaled by sineOne. math.Sin may round
// differently from one processor to the next.
func (a Angle) sine() int64 {
	x := int64(a % halfTurn)
	arch := x * (halfTurn - x)
	sine := 16 * arch * sineOne / (5*halfTurn*halfTurn - 4*arch)
	if a >= halfTurn {
		return -sine
	}
	return sine
}

// mulDiv multiplies in 64 bits, so only the result has to fit.
func mulDiv(n, num, den int32) int32 { return int32(int64(n) * int64(num) / int64(den)) }

// raised returns n plus some percent of it.
func raised(n, percent int32) int32 { return mulDiv(n, 100+percent, 100) }

// divided undoes raised: by 100 percent it halves n. The result is at least 1.
func divided(n, percent int32) int32 { return max(1, mulDiv(n, 100, 100+percent)) }

func square(n int32) int64 { return int64(n) * int64(n) }

func clamp(n, least, most int32) int32 { return min(max(n, least), most) }

// closest keeps the nearest of what it is shown, and the first of a tie.
type closest[T any] struct {
	found   *T
	squared int64
}

func (c *closest[T]) consider(candidate *T, offset Vec) {
	if squared := offset.squared(); c.found == nil || squared < c.squared {
		c.found, c.squared = candidate, squared
	}
}
