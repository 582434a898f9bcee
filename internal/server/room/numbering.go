package room

import (
	"math"
	"time"
)

const (
	// A room's ceiling starts at firstCeiling, and rises by one each ceilingStep.
	firstCeiling = 1 << 10
	ceilingStep  = 20 * time.Millisecond
)

// numbering keeps a room's member ids and terms unique through restarts, with
// nothing stored. None is ever above a ceiling that rises with the room's age, so
// a restored room that goes on from the ceiling is past all that it has not
// heard of.
type numbering struct {
	// zero is the hub's time at which the ceiling was zero.
	zero time.Duration
	// floor is the ceiling as the room was restored, or zero.
	floor uint32
}

func newNumbering(now, age time.Duration) numbering {
	return numbering{zero: now - age - firstCeiling*ceilingStep}
}

func (n numbering) ceiling(now time.Duration) uint32 {
	return uint32(min(max(0, (now-n.zero)/ceilingStep), math.MaxUint32-1))
}

// after returns the next number to give, and the time from which it may be given.
func (n numbering) after(last uint32) (next uint32, from time.Duration) {
	next = max(last, n.floor) + 1
	if next == math.MaxUint32 {
		return next, never
	}
	return next, n.zero + time.Duration(next)*ceilingStep
}

// allow raises the ceiling to a number that has been given, which it is under
// only if the wall clock was set back.
func (n *numbering) allow(given uint32, now time.Duration) {
	n.zero = min(n.zero, now-time.Duration(given)*ceilingStep)
}
