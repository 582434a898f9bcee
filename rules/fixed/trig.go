package fixed

import "math/bits"

const (
	eighthTurn  = 45 * One
	quarterTurn = 90 * One
	halfTurn    = 180 * One
	fullTurn    = 360 * One
)

// The series work in binary fractions, far finer than a Num.
const (
	// unit is 1 in a sine or a cosine.
	unit = 1 << 62

	radiansPerBillionth = 0x99855222df329a85 // π ÷ 180e9 × 2⁹⁹
	billionthsPerRadian = 0xd571836b91512fb2 // 180e9 ÷ π × 2²⁸
	tanSixteenthTurn    = 0x6a09e667f3bcc909 // tan 22.5° × 2⁶⁴
)

// Taylor's coefficients, without their alternating signs.
var (
	sineTerms = [...]uint64{
		unit, unit / 6, unit / 120, unit / 5040, unit / 362880,
		unit / 39916800, unit / 6227020800, unit / 1307674368000, unit / 355687428096000,
	}
	cosineTerms = [...]uint64{
		unit, unit / 2, unit / 24, unit / 720, unit / 40320,
		unit / 3628800, unit / 479001600, unit / 87178291200, unit / 20922789888000,
	}
	arctangentTerms = [...]uint64{
		unit, unit / 3, unit / 5, unit / 7, unit / 9, unit / 11, unit / 13, unit / 15,
		unit / 17, unit / 19, unit / 21, unit / 23, unit / 25, unit / 27, unit / 29, unit / 31,
	}
)

// Sin returns the sine of an angle in degrees, to within 0.501 billionths for
// any angle. Where the sine is 0, ±0.5 or ±1 it is exact.
func Sin(degrees Num) Num { return product(sine(degrees), One).over(unit) }

// Cos returns the cosine of an angle in degrees, as closely as [Sin].
func Cos(degrees Num) Num { return product(cosine(degrees), One).over(unit) }

// Atan2 returns the angle from the X axis to the point (x, y), from -180 to 180
// degrees, to within 0.501 billionths of a degree. Multiples of 45 are exact,
// and Atan2(0, 0) is 0.
func Atan2(y, x Num) Num {
	var angle Num
	if rise, run := y.magnitude(), x.magnitude(); rise <= run {
		angle = octantAngle(rise, run)
	} else {
		angle = quarterTurn - octantAngle(run, rise)
	}
	if x < 0 {
		angle = halfTurn - angle
	}
	if y < 0 {
		return -angle
	}
	return angle
}

// sine is scaled by unit.
func sine(degrees Num) Num {
	angle, sign := degrees%fullTurn, Num(1)
	if angle < 0 {
		angle += fullTurn
	}
	if angle >= halfTurn {
		angle, sign = angle-halfTurn, -1
	}
	angle = min(angle, halfTurn-angle)
	if angle > eighthTurn {
		return sign * Num(series(radians(quarterTurn-angle), cosineTerms[:]))
	}
	x := radians(angle)
	return sign * Num(times(x, series(x, sineTerms[:])))
}

func cosine(degrees Num) Num { return sine(degrees%fullTurn + quarterTurn) }

// radians converts up to an eighth of a turn, and scales by 2⁶⁴.
func radians(degrees Num) uint64 { return times(uint64(degrees)<<28, radiansPerBillionth) << 1 }

// octantAngle needs a rise that is at most the run.
func octantAngle(rise, run uint64) Num {
	switch {
	case rise == 0:
		return 0
	case rise == run:
		return eighthTurn
	case rise > times(run, tanSixteenthTurn):
		// The series is slow near the diagonal, so measure back from there.
		return eighthTurn - arctangent(run-rise, run+rise)
	}
	return arctangent(rise, run)
}

func arctangent(rise, run uint64) Num {
	slope, _ := bits.Div64(rise, 0, run)
	angle := times(slope, series(slope, arctangentTerms[:])) << 2
	return Num((times(angle, billionthsPerRadian) + 1<<27) >> 28)
}

// series returns terms[0] - terms[1]x² + terms[2]x⁴ and so on, for x scaled by 2⁶⁴.
func series(x uint64, terms []uint64) (sum uint64) {
	squared := times(x, x)
	for i := len(terms) - 1; i >= 0; i-- {
		sum = terms[i] - times(sum, squared)
	}
	return sum
}

// times multiplies n by a fraction that is scaled by 2⁶⁴.
func times(n, fraction uint64) uint64 {
	hi, _ := bits.Mul64(n, fraction)
	return hi
}
