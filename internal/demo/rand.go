package demo

// Rand is a SplitMix64 generator. It is a plain number, so the state saves,
// hashes and copies it like any other field.
type Rand uint64

func (r *Rand) next() uint64 {
	*r += 0x9e3779b97f4a7c15
	z := uint64(*r)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// below returns a number from 0 to n-1.
func (r *Rand) below(n int32) int32 { return int32(r.next() >> 32 * uint64(n) >> 32) }

func (r *Rand) between(least, most int32) int32 { return least + r.below(most-least+1) }

func (r *Rand) angle() Angle { return Angle(r.next()) }
