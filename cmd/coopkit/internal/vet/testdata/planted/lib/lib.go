package lib

import "cmp"

var (
	Level int32
	last  int32
	Costs = []int32{3, 1, 2}
)

func NextID() int32 {
	last++ // want lib.last.* > lib.NextID$
	return last
}

func Prices() []int32 { return Costs }

type Cell struct{ X, Y int32 }

func ByRow(a, b Cell) int { return cmp.Compare(a.Y, b.Y) }

func (c Cell) Compare(d Cell) int { return cmp.Or(ByRow(c, d), cmp.Compare(c.X, d.X)) }

func Clamp[T cmp.Ordered](x, low, high T) T {
	if x < low {
		return low
	}
	if x > high {
		return high
	}
	return x
}
