package cooptest

import (
	"bytes"
	"math/rand/v2"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/signal"
)

// Starvation says how an overloaded processor treats a player. Each time is drawn anew,
// from half of its field to all of it. The zero value is a processor with time to spare.
type Starvation struct {
	// Gap is the time from one frame to the next, in which the player does nothing.
	Gap time.Duration
	// Lag is how long messages and the ticker's ticks wait while frames go ahead, as
	// in a page whose event loop is behind.
	Lag time.Duration
}

// Starve overloads the player's processor, until it is called with the zero value.
// Messages lag only on the table's own Rooms.
func (p *Player[G]) Starve(s Starvation) { p.clock.load.Starvation = s }

// load is the state of one player's starvation.
type load struct {
	Starvation
	random *rand.Rand
	// turnAt is when the player next runs, and tickedAt when its ticker last did.
	turnAt, tickedAt time.Duration
	// seenUpTo is the time up to which its event loop will by then have handed over what arrived.
	seenUpTo time.Duration
}

func (l *load) starved() bool { return l.Starvation != Starvation{} }

func (l *load) draw(most time.Duration) time.Duration {
	return most - time.Duration(l.random.Int64N(int64(max(0, most/2))+1))
}

func (l *load) tickDue(now time.Duration) bool { return now >= l.turnAt && l.seenUpTo >= l.tickedAt }

// takeTurn reports whether the player runs now, and if so draws its next turn.
func (l *load) takeTurn(now time.Duration) bool {
	if now < l.turnAt {
		return false
	}
	if l.tickDue(now) {
		l.tickedAt = now
	}
	l.turnAt = now + l.draw(max(l.Gap, FrameInterval))
	l.seenUpTo = max(l.seenUpTo, l.turnAt-l.draw(l.Lag))
	return true
}

// backlog holds what one source has for a player whose event loop is behind.
type backlog[T any] struct {
	clock   *playerClock
	waiting []arrival[T]
}

type arrival[T any] struct {
	at   time.Duration
	item T
}

func (b *backlog[T]) unused() bool { return b.clock.load.Lag == 0 && len(b.waiting) == 0 }

func (b *backlog[T]) push(item T) {
	b.waiting = append(b.waiting, arrival[T]{b.clock.Ticker.Now(), item})
}

func (b *backlog[T]) pop() (item T, ok bool) {
	load := &b.clock.load
	if len(b.waiting) == 0 || load.Lag > 0 && b.waiting[0].at > load.seenUpTo {
		return item, false
	}
	item, b.waiting = b.waiting[0].item, b.waiting[1:]
	return item, true
}

// laggingRooms puts a backlog before each of a player's connections and links.
type laggingRooms struct {
	*Endpoint
	clock *playerClock
}

func (r laggingRooms) Dial() coop.Conn {
	return &laggingConn{Conn: r.Endpoint.Dial(), backlog: backlog[signal.Message]{clock: r.clock}}
}

type laggingConn struct {
	coop.Conn
	backlog backlog[signal.Message]
}

func (c *laggingConn) Poll() (signal.Message, error) {
	if c.backlog.unused() {
		return c.Conn.Poll()
	}
	m, err := c.Conn.Poll()
	for ; m != nil; m, err = c.Conn.Poll() {
		c.backlog.push(m)
	}
	if len(c.backlog.waiting) == 0 {
		return nil, err // a connection repeats its error, so that can wait for its turn
	}
	m, _ = c.backlog.pop()
	return m, nil
}

func (c *laggingConn) NewLink(offer bool) coop.Link {
	return &laggingLink{Link: c.Conn.NewLink(offer), backlog: backlog[coop.LinkEvent]{clock: c.backlog.clock}}
}

type laggingLink struct {
	coop.Link
	backlog backlog[coop.LinkEvent]
}

func (l *laggingLink) Poll() (coop.LinkEvent, bool) {
	if l.backlog.unused() {
		return l.Link.Poll()
	}
	for e, ok := l.Link.Poll(); ok; e, ok = l.Link.Poll() {
		e.Data = bytes.Clone(e.Data)
		l.backlog.push(e)
	}
	return l.backlog.pop()
}
