package vet

import (
	"go/token"
	"go/types"
	"math"
)

// interval holds all that a number may be. It is empty if low is above high.
type interval struct {
	low, high float64
	// gap is how far it stays from 0, even if its bounds are on both sides of that.
	gap float64
	// nan says that it may also be NaN.
	nan bool
}

var (
	noNumber  = interval{low: math.Inf(1), high: math.Inf(-1), gap: math.Inf(1)}
	anyNumber = interval{low: math.Inf(-1), high: math.Inf(1)}
)

func between(low, high float64) interval { return interval{low: low, high: high} }

// intervalOfType takes a float for a number: a NaN counts only where it is seen to arise.
// The top of a 64-bit integer is rounded up, as its conversion to a float is.
func intervalOfType(t types.Type) interval {
	if !isBasic(t, types.IsInteger) {
		return anyNumber
	}
	count := math.Ldexp(1, 8*int(sizes.Sizeof(t)))
	if isBasic(t, types.IsUnsigned) {
		return between(0, count-1)
	}
	return between(-count/2, count/2-1)
}

func (a interval) isEmpty() bool { return a.low > a.high }

// smallest is the least size of the number.
func (a interval) smallest() float64 { return max(a.gap, a.low, -a.high) }

func (a interval) mayBeZero() bool { return a.smallest() == 0 }

func (a interval) within(b interval) bool { return a.isEmpty() || a.low >= b.low && a.high <= b.high }

// fits reports whether an integer type holds every number, once its fraction is cut off.
func (a interval) fits(t types.Type) bool {
	room := intervalOfType(t)
	return a.isEmpty() || math.Trunc(a.low) >= room.low && a.high < room.high+1
}

func (a interval) join(b interval) interval {
	return interval{min(a.low, b.low), max(a.high, b.high), min(a.smallest(), b.smallest()), a.nan || b.nan}
}

func (a interval) meet(b interval) interval {
	return interval{max(a.low, b.low), min(a.high, b.high), max(a.gap, b.gap), a.nan && b.nan}
}

// through applies a function that never falls.
func (a interval) through(f func(float64) float64) interval {
	return interval{low: f(a.low), high: f(a.high), nan: a.nan}
}

func (a interval) negated() interval { return interval{-a.high, -a.low, a.gap, a.nan} }

func (a interval) abs() interval {
	return interval{low: a.smallest(), high: max(a.high, -a.low), nan: a.nan}
}

func (a interval) least(b interval) interval {
	return interval{low: min(a.low, b.low), high: min(a.high, b.high), nan: a.nan || b.nan}
}

func (a interval) greatest(b interval) interval { return a.negated().least(b.negated()).negated() }

func (a interval) sqrt() interval {
	root := a.meet(between(0, math.Inf(1))).through(math.Sqrt)
	root.nan = a.nan || a.low < 0
	if a.high < 0 {
		root.high = 0
	}
	return root
}

func (a interval) over(b interval) interval {
	if b.mayBeZero() {
		quotient := anyNumber
		quotient.nan = a.nan || b.nan || a.mayBeZero()
		return quotient
	}
	quotient := noNumber
	positive := between(b.smallest(), math.Inf(1))
	for _, side := range []interval{b.meet(positive), b.meet(positive.negated())} {
		if !side.isEmpty() {
			quotient = quotient.join(a.corners(side, func(x, y float64) float64 { return x / y }))
		}
	}
	quotient.nan = a.nan || b.nan
	return quotient
}

// remainder has the sign of a, and is less than b.
func (a interval) remainder(b interval) interval {
	limit := b.abs().high
	return interval{low: min(0, max(a.low, -limit)), high: max(0, min(a.high, limit)), nan: a.nan || b.nan || b.mayBeZero()}
}

// corners applies an operator that has its extremes at the bounds of its operands.
func (a interval) corners(b interval, operate func(x, y float64) float64) interval {
	result := noNumber
	for _, x := range []float64{a.low, a.high} {
		for _, y := range []float64{b.low, b.high} {
			z := operate(x, y)
			if math.IsNaN(z) { // of an infinite bound, which no number reaches
				z = 0
			}
			result = result.join(between(z, z))
		}
	}
	return interval{low: result.low, high: result.high, nan: a.nan || b.nan}
}

// operate leaves rounding and overflow to its caller.
func (a interval) operate(operator token.Token, b interval) interval {
	if a.isEmpty() || b.isEmpty() {
		return noNumber
	}
	switch operator {
	case token.ADD:
		return a.corners(b, func(x, y float64) float64 { return x + y })
	case token.SUB:
		return a.operate(token.ADD, b.negated())
	case token.MUL:
		return a.corners(b, func(x, y float64) float64 { return x * y })
	case token.QUO:
		return a.over(b)
	case token.REM:
		return a.remainder(b)
	case token.AND:
		if b.low >= 0 {
			return between(0, b.high)
		}
	case token.SHR:
		return a.corners(b, func(x, y float64) float64 { return math.Floor(x / math.Exp2(y)) })
	}
	return anyNumber
}

// satisfying returns the numbers x for which "x operator b" may hold.
func satisfying(operator token.Token, b interval, whole bool) interval {
	below := func(limit float64) float64 {
		if whole {
			return limit - 1
		}
		return math.Nextafter(limit, math.Inf(-1))
	}
	x := anyNumber
	switch operator {
	case token.EQL:
		x = between(b.low, b.high)
	case token.NEQ:
		if b.low == 0 && b.high == 0 {
			x.gap = -below(0)
		}
	case token.LSS:
		x.high = below(b.high)
	case token.LEQ:
		x.high = b.high
	case token.GTR:
		x.low = -below(-b.low)
	case token.GEQ:
		x.low = b.low
	}
	return x
}
