package lockstep

import (
	"time"

	"github.com/coopkit/coopkit/rules"
)

// link paces the input packets to one peer, and measures what comes back.
type link struct {
	sentAt, heardAt time.Duration
	spoke           bool
	// owed says that there is news which the pace has held back.
	owed     bool
	sequence uint8

	// peerStamp is the newest stamp from the peer, and ownStamp the time here
	// when it came.
	peerStamp, ownStamp uint16
	stamped             bool

	roundTrip, lastTrip, jitter time.Duration
	// lows are the least round trips of this window of samples and the last.
	lows    [2]time.Duration
	samples int
	losses  lossMeter

	bytesSent, bytesReceived int64
}

const (
	samplesPerWindow = 64
	// longestRoundTrip keeps stamps that have wrapped around out of the mean.
	longestRoundTrip = SilenceLimit
	// backOff is the silence after which a peer gets only heartbeats. What it
	// has missed fills every packet, and would pile up in the transport.
	backOff = 500 * time.Millisecond
	// congestedTrip is the round trip that shows packets to be queueing, on the way or in
	// a starved peer. That peer gets fewer, so that the queue can drain.
	congestedTrip = time.Second
)

// due reports whether to send a packet now: one for each batch of news, and otherwise only
// repeats and heartbeats.
func (l *link) due(now time.Duration, t *timing, batch int, news, unacknowledged bool) bool {
	l.owed = l.owed || news
	since := now - l.sentAt
	silent := l.stamped && now-l.heardAt >= backOff
	congested := l.lastTrip >= congestedTrip
	// At a slow rate a heartbeat may go just before each step, and must not keep that waiting.
	tooSoon := since < t.step/2 && t.step < heartbeat
	heldBack := tooSoon || silent || congested
	repeat := time.Duration(batch)*t.step + t.step/2
	heartbeatDue := since >= heartbeat && (batch == 1 || since >= repeat)
	switch {
	case !l.spoke || heartbeatDue:
		return true
	case t.adaptive && heldBack:
		return false
	}
	repeatDue := unacknowledged && !congested && since >= repeat
	return l.owed || repeatDue
}

// dueWhileQuiet takes the place of due while the run is quiet.
func (l *link) dueWhileQuiet(now time.Duration) bool {
	l.owed = true // so that the packet that ends the quiet goes at once
	return now-l.sentAt >= quietBeat
}

// fillsBatch reports whether a batch has ended between two counts of steps.
func fillsBatch(before, after rules.Step, batch int) bool {
	return before/rules.Step(batch) != after/rules.Step(batch)
}

// send returns the stamps of a packet that leaves now. The echo is the peer's
// stamp moved on by the time that it waited here.
func (l *link) send(c *clock) stamps {
	l.sentAt = c.now
	l.spoke, l.owed = true, false
	l.sequence++
	now := c.stamp()
	return stamps{sent: now, sequence: l.sequence, echo: l.peerStamp + (now - l.ownStamp), echoing: l.stamped}
}

// receive reports whether the packet is the newest so far.
func (l *link) receive(c *clock, s stamps) (newest bool) {
	l.heardAt = c.now
	l.losses.count(s.sequence)
	now := c.stamp()
	if l.stamped {
		apart, waited := between(l.peerStamp, s.sent), between(l.ownStamp, now)
		if apart <= 0 && waited.Abs() < time.Second {
			return false
		}
		l.jitter += (min(outage, (waited-apart).Abs()) - l.jitter) / 16
	}
	l.peerStamp, l.ownStamp = s.sent, now
	l.stamped = true
	// Rounding to milliseconds at both ends can give -1 on a fast link.
	if sample := between(s.echo, now); s.echoing && sample >= -time.Millisecond && sample < longestRoundTrip {
		l.measure(max(sample, time.Millisecond))
	}
	return true
}

func (l *link) measure(sample time.Duration) {
	switch {
	case l.samples == 0:
		l.roundTrip, l.lows = sample, [2]time.Duration{sample, sample}
	case l.samples%samplesPerWindow == 0:
		l.lows = [2]time.Duration{sample, l.lows[0]}
	}
	l.samples++
	l.lastTrip = sample
	l.lows[0] = min(l.lows[0], sample)
	l.roundTrip += (sample - l.roundTrip) / 16
}

// leastRoundTrip is the recent round trip without queues and hiccups.
func (l *link) leastRoundTrip() time.Duration { return min(l.lows[0], l.lows[1]) }

// lossMeter finds the share of a peer's packets that never came.
type lossMeter struct {
	newest uint8
	// Bit i of missed says that packet newest-i has not come. A packet counts
	// when its bit leaves, so that one that is only late is not lost.
	missed uint32
	share  float64
}

func (m *lossMeter) count(sequence uint8) {
	if behind := m.newest - sequence; behind < 32 {
		m.missed &^= 1 << behind
		return
	}
	for ; m.newest != sequence; m.newest++ {
		m.share += (float64(m.missed>>31) - m.share) / 256
		m.missed = m.missed<<1 | 1
	}
	m.missed &^= 1
}
