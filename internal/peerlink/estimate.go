package peerlink

import (
	"slices"
	"time"
)

const (
	// Rates are in bytes a second. The first fits an uplink of 1 Mbit/s.
	startRate = 96 << 10
	leastRate = 4 << 10
	mostRate  = 16 << 20
	// firstRoundTrip stands in until one has been measured.
	firstRoundTrip = 250 * time.Millisecond

	// clockError is how far an arrival may be off, since a clock is read once a tick.
	// So a rate means little over less than shortestSpan.
	clockError, shortestSpan = 3 * time.Millisecond, 40 * time.Millisecond
	maxSamples               = 128
	// crowdedAfter is how long bulk gives way to a queue that does not shorten.
	crowdedAfter = time.Second
)

// sample is a ping that was answered. Its times are on the sender's clock, the arrival's
// but for a constant.
type sample struct {
	sentAt, arrivedAt time.Duration
	// sent counts the bytes of bulk that went before it, and so arrived before it.
	sent uint32
}

// estimate is what pongs have shown of a path.
type estimate struct {
	rate      int64
	roundTrip time.Duration
	queue     queueDelay

	// last is the newest sample, or the start. Recent holds those of the last span, oldest first.
	last   sample
	recent []sample
	// offset is the first sample's transit, with the difference between the clocks.
	offset   stamp
	measured bool

	// starting has bulk go in trains, which find a wide path's rate in a few round trips.
	starting bool
	// The rate last leapt at settledAt. The last ping that met no queue was sent at calmAt.
	settledAt, calmAt time.Duration
	// pausedAt is when bulk was last held back for another reason than the queue.
	pausedAt time.Duration

	// The queue has been past the allowance since overAt, when it was overWait.
	overAt, overWait time.Duration
	// crowded says that it is somebody else's, to whom bulk would give way for ever.
	crowded bool
}

// newEstimate does without trains on a shared uplink, since each would find the whole of it.
func newEstimate(now time.Duration, shares int) estimate {
	return estimate{
		rate:      max(leastRate, startRate/int64(shares)),
		roundTrip: firstRoundTrip,
		last:      sample{sentAt: now},
		starting:  shares == 1,
		settledAt: now,
	}
}

func (e *estimate) bytesIn(d time.Duration) int64 { return e.rate * int64(d) / int64(time.Second) }

// settled reports whether the last sample was sent at the present rate, or near it.
func (e *estimate) settled() bool { return e.last.sentAt >= e.settledAt }

func (e *estimate) setRate(rate int64) { e.rate = min(max(rate, leastRate), mostRate) }

func rateOf(bytes uint32, took time.Duration) int64 {
	return int64(bytes) * int64(time.Second) / int64(took)
}

// makeWay is for a new transfer, whose first pings would else take this one's queue for distance.
func (e *estimate) makeWay(shares, newShares int, now time.Duration) {
	e.setRate(e.rate * int64(shares) / int64(newShares))
	e.recent = nil
	e.starting, e.settledAt = false, now
}

// add takes a pong, unless a later ping's has come.
func (e *estimate) add(pong Pong, now time.Duration) {
	roundTrip := stampOf(now).since(pong.sentAt)
	sentAt := now - roundTrip
	if roundTrip < 0 || pong.sentAt.since(stampOf(e.last.sentAt)) < 0 {
		return
	}
	if !e.measured {
		e.measured = true
		e.roundTrip, e.offset = roundTrip, pong.arrivedAt-pong.sentAt
		e.queue = queueDelay{periodAt: now}
	}
	transit := (pong.arrivedAt - e.offset).since(pong.sentAt)
	e.roundTrip += (roundTrip - e.roundTrip) / 8
	e.queue.add(transit, now)

	before := e.last
	e.last = sample{sentAt: sentAt, arrivedAt: sentAt + transit, sent: pong.sent}
	// If the first ping was lost, the least transit so far may be of one that waited.
	if e.starting && len(e.recent) >= 2 {
		e.followTrain(before, now)
	}
	e.followDeliveries()
	e.watchQueue(now)
}

// followTrain raises the rate to the least at which the bulk between two pings can have passed.
func (e *estimate) followTrain(before sample, now time.Duration) {
	took := e.last.sentAt - before.sentAt + e.queue.excess() + clockError
	if rate := rateOf(e.last.sent-before.sent, took); rate > e.rate+e.rate/8 {
		e.setRate(rate)
		e.settledAt = now
	}
	switch {
	case e.queue.busy():
		e.starting, e.settledAt = false, now
	case e.last.sentAt-e.settledAt > e.roundTrip/2+2*train:
		e.starting = false // trains at this rate have shown no better one
	}
}

// followDeliveries sets the rate to what has arrived of late.
func (e *estimate) followDeliveries() {
	busy := e.queue.busy()
	if !busy {
		e.calmAt = e.last.sentAt
	}
	// A short span lets the rate grow quickly. While there is a queue, a longer one is truer.
	span := max(shortestSpan, e.roundTrip*3/4)
	span = max(span, min(e.last.sentAt-e.calmAt, 2*span))
	first := e.remember(span)

	// Pings that arrive closer together than they left show a queue that drained, and no wider path.
	took := max(e.last.arrivedAt-first.arrivedAt, e.last.sentAt-first.sentAt)
	if took < shortestSpan {
		return
	}
	// With no queue, a low rate shows only that little was sent.
	limited := busy && e.settled() && first.sentAt >= e.pausedAt
	if rate := rateOf(e.last.sent-first.sent, took); rate > e.rate || limited {
		e.setRate(rate)
	}
}

// remember adds the last sample to the recent ones, and returns the one from a span before it.
func (e *estimate) remember(span time.Duration) sample {
	e.recent = append(e.recent, e.last)
	for len(e.recent) > maxSamples || len(e.recent) > 2 && e.last.sentAt-e.recent[1].sentAt >= span {
		e.recent = slices.Delete(e.recent, 0, 1)
	}
	return e.recent[0]
}

func (e *estimate) watchQueue(now time.Duration) {
	wait := e.queue.wait()
	shortened := wait < e.overWait-allowance
	if wait <= allowance+busyWait || e.overWait <= allowance+busyWait || shortened {
		e.overAt, e.overWait = now, wait
	}
	e.crowded = now-e.overAt >= crowdedAfter
}
