package peerlink

import "time"

// baseLife is how long a least transit is believed, at most twice over. Routes
// change, and clocks drift.
const baseLife = 10 * time.Second

// busyWait is the queue which shows that the bottleneck sets the pace.
const busyWait = 7 * time.Millisecond

// queueDelay tells how long packets wait at a path's bottleneck, as LEDBAT does (RFC 6817):
// their transit now, less the least of late. The first transit counts as zero.
type queueDelay struct {
	transit time.Duration
	// base holds the least transit of this period, and of the one before.
	base     [2]time.Duration
	periodAt time.Duration
	// dip is the mean fall from one transit to the next. A queue drains slowly, so this
	// is jitter.
	dip time.Duration
}

func (q *queueDelay) add(transit, now time.Duration) {
	if now-q.periodAt >= baseLife {
		q.base, q.periodAt = [2]time.Duration{transit, q.base[0]}, now
	}
	q.base[0] = min(q.base[0], transit)
	q.dip += (max(0, q.transit-transit) - q.dip) / 16
	q.transit = transit
}

// excess returns how much the last transit was over the least.
func (q *queueDelay) excess() time.Duration { return q.transit - min(q.base[0], q.base[1]) }

// wait leaves out the jitter, which puts the mean transit three mean dips above the least.
func (q *queueDelay) wait() time.Duration { return max(0, q.excess()-3*q.dip) }

// busy reports whether there is a queue that jitter would not explain.
func (q *queueDelay) busy() bool { return q.wait() >= busyWait+q.dip }
