package fixed

import (
	"math"
	"math/bits"
)

// wide is a 128-bit integer in two's complement. It holds a product, or the sum
// of two, exactly, so that a result is rounded only once.
type wide struct{ hi, lo uint64 }

func product(a, b Num) wide {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	// Read as unsigned, a negative factor is 2⁶⁴ too large.
	return wide{hi - uint64(a>>63&b) - uint64(b>>63&a), lo}
}

func square(n uint64) wide {
	hi, lo := bits.Mul64(n, n)
	return wide{hi, lo}
}

func (w wide) plus(x wide) wide {
	lo, carry := bits.Add64(w.lo, x.lo, 0)
	return wide{w.hi + x.hi + carry, lo}
}

func (w wide) minus(x wide) wide {
	lo, borrow := bits.Sub64(w.lo, x.lo, 0)
	return wide{w.hi - x.hi - borrow, lo}
}

// above compares two that are not negative.
func (w wide) above(x wide) bool { return w.hi > x.hi || w.hi == x.hi && w.lo > x.lo }

// split returns the magnitude and the sign. Two products can reach 2¹²⁷ but not
// its negative, so that pattern counts as positive.
func (w wide) split() (magnitude wide, negative bool) {
	if w.above(wide{hi: 1 << 63}) {
		return wide{}.minus(w), true
	}
	return w, false
}

func (w wide) over(divisor Num) Num {
	w, negative := w.split()
	return w.quotient(divisor.magnitude(), negative != (divisor < 0))
}

// quotient divides magnitudes, and gives the result a sign.
func (w wide) quotient(divisor uint64, negative bool) Num {
	if w == (wide{}) {
		return 0
	}
	w = w.plus(wide{lo: divisor / 2}) // so that the division rounds
	if w.hi >= divisor {
		return signed(math.MaxUint64, negative)
	}
	quotient, _ := bits.Div64(w.hi, w.lo, divisor)
	return signed(quotient, negative)
}

// overOne is over(One) by constant divisions, which compile to multiplications.
// Only amd64 divides 128 bits in hardware.
func (w wide) overOne() Num {
	const one = uint64(One)
	w, negative := w.split()
	w = w.plus(wide{lo: one / 2})
	if w.hi >= one {
		return signed(math.MaxUint64, negative)
	}
	upper := w.hi<<32 | w.lo>>32
	lower := upper%one<<32 | w.lo&math.MaxUint32
	return signed(upper/one<<32|lower/one, negative)
}

// root returns the integer nearest to the square root of a magnitude. A float
// makes the first guess, and has no say in the result.
func (w wide) root() uint64 {
	hi := min(w.hi, 1<<63) // as in any sum of two squares, so the guess fits
	r := uint64(math.Sqrt(float64(float64(hi)*(1<<64)) + float64(w.lo)))
	if r > 1<<52 { // past a float's precision, so take one of Newton's steps
		quotient, _ := bits.Div64(w.hi, w.lo, r)
		r = r/2 + quotient/2
	}
	// r is the nearest when r² - r < w ≤ r² + r.
	for w.above(square(r).plus(wide{lo: r})) {
		r++
	}
	for r > 0 && !w.above(square(r).minus(wide{lo: r})) {
		r--
	}
	return r
}
