package fixed

import "math/bits"

// Vec is a point or a direction in a plane. Its methods work in 128 bits, so
// only their results have to fit.
type Vec struct{ X, Y Num }

// Polar returns the vector of a length at an angle from the X axis toward the Y axis.
//
// It is as accurate as [Vec.Rotate].
func Polar(length, degrees Num) Vec { return Vec{X: length}.Rotate(degrees) }

// Add returns v + w.
func (v Vec) Add(w Vec) Vec { return Vec{v.X + w.X, v.Y + w.Y} }

// Sub returns v - w.
func (v Vec) Sub(w Vec) Vec { return Vec{v.X - w.X, v.Y - w.Y} }

// Scale returns v × k.
func (v Vec) Scale(k Num) Vec { return Vec{v.X.Mul(k), v.Y.Mul(k)} }

// Dot returns the dot product.
func (v Vec) Dot(w Vec) Num { return product(v.X, w.X).plus(product(v.Y, w.Y)).overOne() }

// Cross returns v.X × w.Y - v.Y × w.X, which is positive if w lies at a greater
// angle than v, by less than half a turn.
func (v Vec) Cross(w Vec) Num { return product(v.X, w.Y).minus(product(v.Y, w.X)).overOne() }

// Len returns the length.
func (v Vec) Len() Num { return signed(v.squared().root(), false) }

// Within reports whether v is at most a distance from w. It is exact, and much
// quicker than [Vec.Len].
func (v Vec) Within(distance Num, w Vec) bool {
	x, y := gap(v.X, w.X), gap(v.Y, w.Y)
	if distance < 0 || max(x, y) > uint64(distance) {
		return false
	}
	return !square(x).plus(square(y)).above(square(uint64(distance)))
}

// Resize returns the vector of a length in v's direction, each part to within a
// billionth for lengths up to 2e9. The zero vector stays zero.
func (v Vec) Resize(length Num) Vec {
	// A short vector's length would lose digits to rounding, so stretch it first.
	shift := headroom(v.X.magnitude() | v.Y.magnitude())
	v = Vec{v.X << shift, v.Y << shift}
	old := v.squared().root()
	x, xNegative := product(v.X, length).split()
	y, yNegative := product(v.Y, length).split()
	return Vec{x.quotient(old, xNegative), y.quotient(old, yNegative)}
}

// Limit returns v, resized if it is longer than a length. A negative length
// counts as 0.
//
// It is as accurate as [Vec.Resize].
func (v Vec) Limit(length Num) Vec {
	if v.Within(length, Vec{}) {
		return v
	}
	return v.Resize(max(length, 0))
}

// Rotate turns v from the X axis toward the Y axis, each part to within a
// billionth for lengths up to 1e8. Quarter turns are exact.
func (v Vec) Rotate(degrees Num) Vec {
	sin, cos := sine(degrees), cosine(degrees)
	return Vec{
		product(v.X, cos).minus(product(v.Y, sin)).over(unit),
		product(v.X, sin).plus(product(v.Y, cos)).over(unit),
	}
}

func (v Vec) squared() wide { return square(v.X.magnitude()).plus(square(v.Y.magnitude())) }

// gap is the distance between two numbers, which may be past Max.
func gap(a, b Num) uint64 { return uint64(max(a, b) - min(a, b)) }

// headroom is how far a magnitude can shift left and still fit a Num.
func headroom(magnitude uint64) int { return max(bits.LeadingZeros64(magnitude)-1, 0) }
