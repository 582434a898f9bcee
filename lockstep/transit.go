package lockstep

import "time"

const (
	// transitSpan is how much of the past the estimate rests on.
	transitSpan = 5 * time.Second
	// outage is the hold-up beyond which an item is not jitter. Allowing for
	// one blackout would leave seconds of delay behind it.
	outage = 250 * time.Millisecond
	// outageTail is how long items go on being held up after an outage.
	outageTail = 500 * time.Millisecond
	// easing is how much delay is given back in a second.
	easing = 30 * time.Millisecond
	// restartHead is the allowance for jitter after a restart, beside a batch's time.
	restartHead = 10 * time.Millisecond
	// rare is the share of items that may come too late.
	rare = 0.01
)

// transitRule says how much of a direction's jitter to allow for.
type transitRule struct {
	// share of the items may take longer than the estimate. All but the rare do so by no
	// more than slack, which is in steps.
	share, slack float64
	// rise is how much the estimate may grow in a second, or 0 for any amount.
	rise time.Duration
}

var (
	// A late sample costs the player its input, so the lead rises at once.
	uplinkRule = transitRule{share: rare}
	// A step that is late by less than a step is hardly seen, and a buffer that grew at
	// once would be a pause of its own.
	downlinkRule = transitRule{share: 0.5, slack: 0.9, rise: 400 * time.Millisecond}
)

// transit estimates how long to allow for an item in one direction of a link.
// An item that is lost counts until its repeat arrives.
//
// Its times run from one peer's clock to the other's, so they hold the unknown
// difference of the two, which cancels out when they are used. That spares the
// peers any agreement on the time, and makes drift a slow change of transit.
type transit struct {
	rule transitRule
	step time.Duration
	// size is that of a full window, and batch the number of items that travel together.
	size, batch int
	// head is the allowance for jitter until there is a window to go by.
	head   time.Duration
	window ring[uint32, time.Duration]

	known bool
	last  time.Duration
	// lows are the least times of the present period and the one before.
	lows              [2]time.Duration
	periodAt, heardAt time.Duration
	// Items are left out of the window from disturbedAt until calmAt.
	disturbedAt, calmAt time.Duration

	// stale says that the target may have risen, or has stood for a period.
	stale            bool
	target, estimate time.Duration
	updatedAt        time.Duration
}

func newTransit(rule transitRule, step, head time.Duration) transit {
	t := transit{rule: rule, batch: 1, head: head}
	t.setStep(step)
	return t
}

func (t *transit) setStep(step time.Duration) { t.step, t.size = step, max(50, int(transitSpan/step)) }

// restart forgets the items that a queue or a larger batch has held up, and those still on their way.
func (t *transit) restart(now time.Duration, batch int) {
	t.window.first = t.window.next
	t.head, t.stale = time.Duration(batch)*t.step+restartHead, true
	t.disturb(now)
}

// note takes the time of something that is no item, as the difference of two
// stamps. It keeps the floor true while no items come.
func (t *transit) note(now time.Duration, stamps uint16) {
	if !t.known {
		t.known, t.last = true, time.Duration(stamps)*time.Millisecond
		t.lows = [2]time.Duration{t.last, t.last}
		t.periodAt, t.heardAt = now, now
		t.updatedAt, t.stale = now, true
	}
	t.last += between(stampOf(t.last), stamps)
	if now-t.heardAt > outage+t.step || t.last-t.floor() > outage {
		t.disturb(now)
	}
	if t.last < t.lows[1]-outage {
		// A clock has jumped, or a long queue has emptied. Either way the past
		// says nothing any more.
		t.window.first = t.window.next
		t.lows[1], t.stale = t.last, true
		t.disturb(now)
	}
	if now-t.periodAt >= outage {
		t.lows = [2]time.Duration{t.last, t.lows[0]}
		t.periodAt, t.stale = now, true
	}
	t.lows[0], t.heardAt = min(t.lows[0], t.last), now
	t.stale = t.stale || t.last > t.target
	if t.window.len() == 0 {
		t.estimate = t.floor() + t.head
	}
}

// add takes an item's time.
func (t *transit) add(now time.Duration, stamps uint16) {
	t.note(now, stamps)
	if t.disturbed(now) {
		return
	}
	for t.window.len() >= t.size {
		t.window.first++
	}
	*t.window.push() = t.last
}

// disturb starts or prolongs an outage. Trouble that goes on and on is how the
// link is, and is measured like anything else.
func (t *transit) disturb(now time.Duration) {
	if now >= t.calmAt {
		t.disturbedAt = now
	}
	t.calmAt = now + outageTail
}

func (t *transit) disturbed(now time.Duration) bool {
	return now < min(t.calmAt, t.disturbedAt+3*outageTail)
}

// floor is the recent time of an item that nothing held up.
func (t *transit) floor() time.Duration { return min(t.lows[0], t.lows[1]) }

// allowance is how much of the estimate is for jitter and loss.
func (t *transit) allowance() time.Duration { return max(0, t.estimate-t.floor()) }

// update moves the estimate toward what the window asks for.
func (t *transit) update(now time.Duration) {
	elapsed := now - t.updatedAt
	t.updatedAt = now
	if !t.known || t.disturbed(now) {
		return
	}
	if t.stale {
		t.stale, t.target = false, t.need()
	}
	switch {
	case t.estimate > t.target:
		t.estimate = max(t.target, t.estimate-perSecond(easing, elapsed))
	case t.rule.rise == 0:
		t.estimate = t.target
	default:
		t.estimate = max(t.floor(), min(t.target, t.estimate+perSecond(t.rule.rise, elapsed)))
	}
}

func perSecond(rate, elapsed time.Duration) time.Duration { return rate * elapsed / time.Second }

// need returns the time that the window asks for, by the rule.
func (t *transit) need() time.Duration {
	floor := t.floor()
	var excess histogram
	for n := t.window.first; n != t.window.next; n++ {
		if over := *t.window.at(n) - floor; over > 0 && over <= outage {
			excess[over/time.Millisecond]++
		}
	}
	items := float64(t.window.len())
	usual := excess.largest(int(items * t.rule.share / float64(t.batch)))
	worst := excess.largest(int(items * rare))
	return floor + max(usual, worst-time.Duration(t.rule.slack*float64(t.step)))
}

// histogram counts times by the millisecond.
type histogram [outage/time.Millisecond + 1]uint16

// largest returns the nth largest time, counting from 1, or zero if there are fewer.
func (h *histogram) largest(n int) time.Duration {
	n = max(1, n)
	for ms := len(h) - 1; ms > 0; ms-- {
		n -= int(h[ms])
		if n <= 0 {
			return time.Duration(ms) * time.Millisecond
		}
	}
	return 0
}
