package peerlink

import "time"

const (
	// allowance is the queue that bulk may build at the bottleneck. Inputs wait in it too.
	allowance = 19 * time.Millisecond
	// drainTime is how long the queue is left empty, once in a baseLife.
	drainTime = 200 * time.Millisecond
	// These are the most that goes at once, as time at the path's rate: as a rule, and in a train.
	burst, train = 10 * time.Millisecond, 16 * time.Millisecond
	// One late call earns for lateCall. Where calls are always rare, each earns up to rareCall.
	lateCall, rareCall = 20 * time.Millisecond, 250 * time.Millisecond

	// MaxWindow is the most bytes that are unacknowledged. The other end's SCTP holds 1 MiB.
	MaxWindow = 768 << 10

	// A ping follows a packet, at most every pingSpacing. With no packet, the links that share
	// an uplink take turns of idlePing.
	pingSpacing, idlePing = 12 * time.Millisecond, 25 * time.Millisecond
	// forgetAfter is the pause after which the path may be another.
	forgetAfter = time.Second
)

// Pacer sends bulk as fast as a path delivers it, with a short queue. WebRTC's own
// congestion control fills the modem until it drops, and every guest's steps wait in there.
//
// Pings go among the bulk, and their arrivals give the path's rate and its queue. From the
// last, the pacer works out how much has left the queue since, and tops it up to the
// allowance. On a wider path that much more arrives in each round trip, so the rate grows.
// The zero value is ready.
type Pacer struct {
	path    estimate
	ceiling ceiling
	// shares is the number of links that sent bulk by the same uplink, at askedAt.
	shares             int
	startedAt, askedAt time.Duration
	// callGap is the recent time between calls, which a program with long frames makes long.
	callGap time.Duration
	// tokens spread the credit out. The last bulk was let go at allowedAt.
	tokens    int64
	allowedAt time.Duration
	// sent counts bytes, and pinged is what it was at pingedAt.
	sent, pinged uint32
	pingedAt     time.Duration
}

// Active reports whether bulk has been offered of late.
func (p *Pacer) Active(now time.Duration) bool { return p.shares > 0 && now-p.askedAt < forgetAfter }

// Room returns how many bytes may go now, in whole packets, while so many links share the uplink.
func (p *Pacer) Room(now time.Duration, load Load, shares int) int {
	if !p.Active(now) || p.path.crowded {
		p.start(now, shares)
	}
	if shares > p.shares {
		p.path.makeWay(p.shares, shares, now)
	}
	p.shares = shares
	p.refill(now)
	if p.lags(load) || load.waiting || p.drains(now) {
		p.path.pausedAt = now
		return 0
	}
	room := min(p.credit(now), p.tokens)
	if p.path.starting && now != p.allowedAt && room < p.path.bytesIn(train) {
		return 0 // it saves up for a train
	}
	p.allowedAt = now
	room = min(room, int64(MaxWindow-load.unacknowledged), MaxFrame)
	return max(0, int(room)/FullPacket*FullPacket)
}

// Sent counts bytes of bulk.
func (p *Pacer) Sent(n int) {
	p.sent += uint32(n)
	p.tokens -= int64(n)
}

// RanDry says that there is no more bulk for now. What is delivered then says little of the path.
func (p *Pacer) RanDry(now time.Duration) { p.path.pausedAt = now }

func (p *Pacer) start(now time.Duration, shares int) {
	*p = Pacer{path: newEstimate(now, shares), shares: shares, startedAt: now, askedAt: now, allowedAt: now}
	p.tokens, p.ceiling.rate = FullPacket, mostRate
	p.pingedAt = now - forgetAfter
}

// lags reports whether acks are later than a few repeats would explain.
func (p *Pacer) lags(load Load) bool {
	if load.lag > 4*p.path.roundTrip+200*time.Millisecond {
		p.ceiling.lower(p.path.rate)
		return true
	}
	if load.lag < 2*p.path.roundTrip {
		p.ceiling.hit = false
	}
	return false
}

// drains lets a long transfer's queue empty now and then, or it would come to pass for
// distance. All links do so together, since they share the clock.
func (p *Pacer) drains(now time.Duration) bool {
	return now-p.startedAt >= baseLife && now%baseLife < drainTime
}

// refill earns tokens, at a quarter over the rate while the queue has room.
func (p *Pacer) refill(now time.Duration) {
	gap := min(now-p.askedAt, rareCall)
	if gap <= 0 {
		return
	}
	earned := min(gap, max(lateCall, 2*p.callGap))
	p.callGap += (gap - p.callGap) * gap / (gap + rareCall)
	allowed := p.ceiling.earn(earned)
	if p.path.settled() && p.path.queue.wait() <= allowance {
		earned += earned / 4
	}
	depth := max(earned, burst)
	if p.path.starting {
		depth = max(earned, train)
	}
	p.tokens = min(p.tokens+min(allowed, p.path.bytesIn(earned)), FullPacket+p.path.bytesIn(depth))
	p.askedAt = now
}

// credit returns the bytes that would bring the queue up to the allowance.
func (p *Pacer) credit(now time.Duration) int64 {
	// Past the time when the next pong was due, the path may have stopped.
	drained := min(now-p.path.last.sentAt, p.path.roundTrip*3/2+100*time.Millisecond)
	spare := allowance - p.path.queue.wait()
	// Rare calls send in bursts, and the rate would not grow if those had to fit the allowance.
	spare += max(0, p.callGap-burst/2)
	unseen := int64(p.sent - p.path.last.sent)
	credit := p.path.bytesIn(drained+spare) - unseen + int64(FullPacket/2/p.shares)
	// A longer queue than this is found to be somebody else's, and the pacer starts afresh.
	if unseen == 0 && spare >= -busyWait {
		return max(credit, FullPacket) // the path holds less than a packet
	}
	return credit
}

// Ping returns one if it is due. It goes before the bulk that Room has just allowed:
// pion would let it overtake any that went before it in the same tick.
func (p *Pacer) Ping(now time.Duration) (ping Ping, due bool) {
	wait := pingSpacing
	switch followsBulk := p.sent-p.pinged >= FullPacket/2; {
	case p.path.starting && (followsBulk || now == p.allowedAt):
		wait = time.Millisecond // one on each side of a train
	case !followsBulk:
		wait = idlePing * time.Duration(max(2, p.shares))
	}
	if now-p.pingedAt < wait {
		return Ping{}, false
	}
	p.pingedAt, p.pinged = now, p.sent
	return Ping{sentAt: stampOf(now), sent: p.sent}, true
}

// Pong takes an answer, unless it speaks of bulk that was never sent.
func (p *Pacer) Pong(pong Pong, now time.Duration) {
	if seen := p.path.last.sent; p.Active(now) && pong.sent-seen <= p.sent-seen {
		p.path.add(pong, now)
	}
}
