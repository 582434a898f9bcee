package demo

import "github.com/coopkit/coopkit/rules/fixed"

// amount is a count, such as of health, or a measure, such as a length.
type amount interface{ int32 | fixed.Num }

// mulDiv multiplies in 64 bits, so only the result has to fit.
func mulDiv[N amount](n N, num, den int32) N { return N(int64(n) * int64(num) / int64(den)) }

// raised returns n plus some percent of it.
func raised[N amount](n N, percent int32) N { return mulDiv(n, 100+percent, 100) }

// divided undoes raised: by 100 percent it halves n. The result is at least 1.
func divided(n, percent int32) int32 { return max(1, mulDiv(n, 100, 100+percent)) }

func clamp[N amount](n, least, most N) N { return min(max(n, least), most) }
