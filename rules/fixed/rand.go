package fixed

import "math/bits"

// Rand is a random generator, SplitMix64, whose whole state is this number. As a
// field of a game's state it is saved, hashed and copied like any other. Seed it
// by conversion: Rand(setup.Seed). Any seed is good, and the period is 2⁶⁴.
//
// Its draws are unbiased. Every player can foresee them, so it keeps no secrets.
type Rand uint64

// Uint64 returns 64 random bits. It makes *Rand a source for math/rand/v2, as in
// rand.New(&g.Rand).Shuffle.
func (r *Rand) Uint64() uint64 {
	*r += 0x9e3779b97f4a7c15
	z := uint64(*r)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Below returns an index from 0 to n-1, or 0 if n is not positive.
func (r *Rand) Below(n int) int { return int(r.below(uint64(max(n, 0)))) }

// Between returns a whole number from least to most, both included, or least if
// most is smaller.
func (r *Rand) Between(least, most int32) int32 {
	return least + int32(r.below(gap(Num(least), Num(max(least, most)))+1))
}

// Uniform returns a number that is at least least and below limit, or least if
// there is none.
func (r *Rand) Uniform(least, limit Num) Num {
	return least + Num(r.below(gap(least, max(least, limit))))
}

// below is Lemire's method: it draws again in the few cases that would favour
// some results.
func (r *Rand) below(n uint64) uint64 {
	for {
		if result, rest := bits.Mul64(r.Uint64(), n); rest >= n || rest >= -n%n {
			return result
		}
	}
}
