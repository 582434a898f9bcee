// Package fixed gives a simulation fractions, vectors, trigonometry and random
// numbers that are the same, bit for bit, on every machine and in every release.
//
// A [Num] is decimal, so 0.1 in a game's JSON content is exactly a tenth in its
// state, and reads as 0.1 in a desync report. Angles are Nums, in degrees.
//
// Results are rounded to the nearest billionth, and halves away from zero. One
// that does not fit becomes [Max] or [Min]. Only addition and subtraction wrap
// around, as Go's do. Values along the way have 128 bits, and never overflow.
// Nothing here panics, and no arithmetic allocates. The tests check each bound on
// an error against math/big.
package fixed

import "math"

// Num is a number with nine decimal places, held as a count of billionths.
//
// Use Go's operators to add, subtract, negate and compare Nums, and to multiply
// or divide one by a plain integer: 3*One/2 is the constant 1.5. The product or
// quotient of two Nums needs [Num.Mul] or [Num.Div]: a * b compiles, but is a
// billion times too large. Likewise 5 is five billionths, so write 5*One or [Int].
//
// The default Save and rules.Packed give a Num 8 bytes.
type Num int64

const (
	// One is the number 1. Num(1) is a billionth.
	One Num = 1e9
	// Max is 9,223,372,036.854775807.
	Max Num = math.MaxInt64
	// Min is a billionth below -Max.
	Min Num = math.MinInt64
)

// Int returns a whole number. Every int32 fits.
func Int(n int32) Num { return Num(n) * One }

// Mul returns n × m.
func (n Num) Mul(m Num) Num { return product(n, m).overOne() }

// Div returns n ÷ m. Dividing by zero gives [Max] or [Min] by the sign of n, and
// 0 ÷ 0 is 0.
func (n Num) Div(m Num) Num { return n.MulDiv(One, m) }

// MulDiv returns n × m ÷ by, rounded once. Only the result has to fit, and only
// the ratio of m to by counts, so MulDiv(2, 3) takes two thirds. Dividing by
// zero is as in [Num.Div].
func (n Num) MulDiv(m, by Num) Num { return product(n, m).over(by) }

// Sqrt returns the square root, or 0 if n is negative.
func (n Num) Sqrt() Num { return signed(product(max(n, 0), One).root(), false) }

// Abs returns n without its sign.
func (n Num) Abs() Num { return signed(n.magnitude(), false) }

// Floor returns the greatest whole number that is not above n.
func (n Num) Floor() int64 {
	if n%One < 0 {
		return int64(n/One) - 1
	}
	return int64(n / One)
}

// Round returns the nearest whole number.
func (n Num) Round() int64 { return int64(n/One + n%One/(One/2)) }

// Float returns n as a float, for drawing.
func (n Num) Float() float64 { return float64(n) / float64(One) }

func (n Num) magnitude() uint64 {
	if n < 0 {
		return -uint64(n)
	}
	return uint64(n)
}

// signed undoes magnitude, and saturates.
func signed(magnitude uint64, negative bool) Num {
	if negative {
		return Num(-min(magnitude, 1<<63))
	}
	return Num(min(magnitude, 1<<63-1))
}
