package lockstep

import (
	"time"

	"github.com/coopkit/coopkit/rules"
)

const (
	// queueWindow is the least time over which the least round trip shows a queue, and
	// queueSamples the fewest round trips.
	queueWindow  = 100 * time.Millisecond
	queueSamples = 3
	// queueLimit is the wait, past a link's jitter, that counts as a queue. Bulk keeps a shorter one.
	queueLimit = 30 * time.Millisecond
	// baseCreep is how far a window raises the base, so that a slightly longer path ceases to look like a queue.
	baseCreep = 200 * time.Microsecond
	// showTime is how long a change takes to show in round trips, once the queue before it has passed.
	showTime = 200 * time.Millisecond
	// drainNotice is the time that a queue gets to shorten. It must then do so by a twentieth of that time.
	drainNotice = 300 * time.Millisecond
	// A smaller batch is tried after quickTry, and single steps after slowTry. One that was tried
	// and has queued waits failedTry over the extra steps that this costs, and twice as long each
	// time, up to rarestTry.
	quickTry, slowTry    = time.Second, 8 * time.Second
	failedTry, rarestTry = 30 * time.Second, 4 * time.Minute
	// A large room starts with an extra step for so many links, and tries its way down. A queue
	// that overflows is hard to empty, since WebRTC repeats what is dropped.
	linksPerExtra = 5
	// maxExtra bounds a batch at any step rate.
	maxExtra = rules.MaxSlots
)

// batching is the host's word on how full a link's packets are.
type batching struct {
	// extra is the number of steps that a packet waits for, beyond the first.
	extra uint8
	// queueing says that the link has a queue, which a larger batch may yet empty.
	queueing bool
}

// down and up return the steps in a packet from the host, and the samples in one to it.
// Those cost the host's uplink only their acks, so they wait half as long.
func (b batching) down() int { return int(b.extra) + 1 }
func (b batching) up() int   { return int(b.extra)/2 + 1 }

// eased reports whether items now come sooner than they have been measured to.
func (b batching) eased(before batching) bool {
	return b.extra < before.extra || before.queueing && !b.queueing
}

// batcher is the run's congestion control. Headers and acks are most of what a run sends, so
// when the round trip shows a queue, it puts several steps in each packet.
type batcher struct {
	batching
	// base is the round trip with no queue of this run's, and path the least that there has been.
	base, path time.Duration
	known      bool
	// low is the least of so many round trips since windowAt, and lastLow that of the window before.
	low, lastLow, windowAt time.Duration
	samples                int
	// queue is what the last window has shown, and queuedAt when one last showed much.
	queue, queuedAt time.Duration

	// calm is the extra from before this queue.
	calm uint8
	// The round trips show the last change from shownAt. The queue was then peak.
	shownAt, peak time.Duration
	// trying says that the last change was to a smaller batch.
	trying bool
	// waits has, for each extra, the time until one less is tried again, or zero if that has not queued.
	waits [maxExtra + 1]time.Duration
}

// adaptBatch follows a guest's newest packet. A queue that every link shows is the host's
// uplink, and one answer to it keeps the links from crowding each other out.
func (h *Host) adaptBatch(g *remote) {
	if h.timing.mostExtra == 0 || g.link.samples == 0 || !h.begun {
		return
	}
	now, trip, jitter := h.clock.now, g.link.lastTrip, g.link.jitter
	own, shared := &g.batcher, &h.batcher
	own.note(now, trip)
	shared.note(now, max(0, trip-own.path))
	if shared.closeWindow(now) {
		shared.judge(now, jitter, min(len(h.remotes), rules.MaxSlots), h.timing.mostExtra)
	}
	own.base = max(own.base, own.path+shared.base) // what is distance for all is so for each
	if own.closeWindow(now) && now-shared.queuedAt >= drainNotice {
		own.judge(now, jitter, 1, h.timing.mostExtra)
	}

	before := g.batching
	g.batching = h.batchingOf(g)
	if g.batching.eased(before) {
		g.uplink.restart(now, g.batching.up())
	}
}

func (h *Host) batchingOf(g *remote) batching {
	own, shared := &g.batcher, &h.batcher
	return batching{max(own.extra, shared.extra, h.timing.leastExtra), own.queueing || shared.queueing}
}

// limit follows a change of pace.
func (b *batcher) limit(mostExtra uint8) {
	b.extra, b.calm = min(b.extra, mostExtra), min(b.calm, mostExtra)
	b.queueing = b.queueing && mostExtra > 0
}

// note takes a round trip.
func (b *batcher) note(now, trip time.Duration) {
	if !b.known {
		b.known, b.base, b.path = true, trip, trip
		b.windowAt, b.shownAt = now, now
	}
	if b.samples == 0 || trip < b.low {
		b.low = trip
	}
	b.samples++
}

// closeWindow measures the queue, if there are round trips enough.
func (b *batcher) closeWindow(now time.Duration) (closed bool) {
	if b.samples < queueSamples || now-b.windowAt < queueWindow {
		return false
	}
	b.samples, b.windowAt = 0, now
	// Two windows must agree, since a clock that stood still gives one round trip that is too short.
	least := max(b.low, b.lastLow)
	b.base, b.path = min(least, b.base+baseCreep), min(least, b.path+baseCreep/10)
	b.lastLow, b.queue = b.low, b.low-b.base
	if b.queue >= queueLimit/2 {
		b.queuedAt = now
	}
	return true
}

// judge acts on the queue of so many links. The more there are, the more of it can be their own doing.
func (b *batcher) judge(now, jitter time.Duration, links int, mostExtra uint8) {
	limit := queueLimit + 3*jitter/time.Duration(links)
	most, patience := min(mostExtra, uint8(links)+1), time.Duration(links)*drainNotice
	queue, since := b.queue, now-b.shownAt
	growing := queue >= b.peak+limit
	draining := since < drainNotice && !growing || queue < b.peak-since/20
	switch {
	case b.queueing && since < 0:
		b.peak = queue
	case queue < limit/2:
		b.queueing, b.calm = false, b.extra
		if b.low-b.path < limit { // a smaller batch would not show in a queue that others keep full
			b.try(now)
		}
	case b.queueing && draining, !b.queueing && queue < limit:
	case b.extra >= most && b.queueing && since < patience: // what was dropped is still being repeated
	case b.extra >= most: // this is distance, or somebody else's queue
		b.batching, b.base = batching{extra: b.calm}, b.low
		b.trying = false
	case b.queueing && (growing || queue >= 3*limit):
		b.grow(now, min(most, 2*b.extra+1))
	default:
		b.grow(now, b.extra+1)
	}
}

func (b *batcher) try(now time.Duration) {
	since := now - b.shownAt
	if b.trying && since >= 2*quickTry {
		b.trying, b.waits[b.extra+1] = false, 0 // the link has room for it again
	}
	if b.extra > 0 && since >= max(quickTry, b.waits[b.extra]) {
		b.extra--
		b.trying, b.shownAt = true, now
	}
}

func (b *batcher) grow(now time.Duration, extra uint8) {
	switch wait := &b.waits[extra]; {
	case b.trying:
		b.calm = extra
		*wait = min(rarestTry, max(failedTry/time.Duration(extra), 2*(*wait)))
	case extra == 1:
		*wait = max(slowTry, *wait)
	}
	b.batching, b.trying = batching{extra: extra, queueing: true}, false
	b.shownAt, b.peak = now+b.queue+showTime, b.queue
}
