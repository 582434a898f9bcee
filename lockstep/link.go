package lockstep

import "time"

// link paces the input packets to one peer and measures the round trip.
type link struct {
	sentAt, heardAt time.Duration
	spoke           bool

	// peerStamp is the newest stamp from the peer, and ownStamp the time here
	// when it came.
	peerStamp, ownStamp uint16
	stamped             bool

	roundTrip time.Duration
	// lows are the least round trips of this window of samples and the last.
	lows    [2]time.Duration
	samples int
}

const (
	samplesPerWindow = 64
	// longestRoundTrip keeps stamps that have wrapped around out of the mean.
	longestRoundTrip = silenceLimit
)

// due reports whether to send a packet now: one for each tick that has news,
// and otherwise only repeats and heartbeats.
func (l *link) due(now time.Duration, t timing, news, unacknowledged bool) bool {
	since := now - l.sentAt
	return news || !l.spoke || since >= heartbeat || unacknowledged && since >= t.repeat
}

// send returns the stamps of a packet that leaves now. The echo is the peer's
// stamp moved on by the time that it waited here.
func (l *link) send(c *clock) stamps {
	l.sentAt, l.spoke = c.now, true
	now := c.stamp()
	return stamps{sent: now, echo: l.peerStamp + (now - l.ownStamp), echoing: l.stamped}
}

func (l *link) receive(c *clock, s stamps) {
	now := c.stamp()
	reordered := l.stamped && int16(s.sent-l.peerStamp) <= 0 && now-l.ownStamp < 1000
	if reordered {
		return
	}
	l.peerStamp, l.ownStamp, l.stamped = s.sent, now, true
	// Rounding to milliseconds at both ends can give -1 on a fast link.
	sample := time.Duration(int16(now-s.echo)) * time.Millisecond
	if s.echoing && sample >= -time.Millisecond && sample < longestRoundTrip {
		l.measure(max(sample, time.Millisecond))
	}
}

func (l *link) measure(sample time.Duration) {
	switch {
	case l.samples == 0:
		l.roundTrip, l.lows = sample, [2]time.Duration{sample, sample}
	case l.samples%samplesPerWindow == 0:
		l.lows = [2]time.Duration{sample, l.lows[0]}
	}
	l.samples++
	l.lows[0] = min(l.lows[0], sample)
	l.roundTrip += (sample - l.roundTrip) / 16
}

// leastRoundTrip is the recent round trip without queues and hiccups.
func (l *link) leastRoundTrip() time.Duration { return min(l.lows[0], l.lows[1]) }
