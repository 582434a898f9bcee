package cooptest

import (
	"encoding/binary"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coopkit/coopkit/coop"
)

// link is one end of a link. Like a real one it finds its other end by an
// offer and an answer, which the client must relay through the room.
type link struct {
	end     *Endpoint
	address int
	id      uint64
	offer   bool
	other   *link
	// signal waits to be polled.
	signal []byte

	reliable, unreliable pipe
	// message backs the last event.
	message []byte
	// quietUntil is the soonest that a poll can find anything. Most come before it,
	// and take no lock.
	quietUntil atomic.Int64

	answered, opened, over, closed bool
	err                            error
}

var (
	errSignal   = errors.New("cooptest: a signal that is not this link's")
	errOverflow = errors.New("cooptest: too many unread reliable messages")
)

func (c *conn) NewLink(offer bool) coop.Link {
	n := c.end.net
	n.mu.Lock()
	defer n.mu.Unlock()
	n.lastID++
	n.open++
	l := &link{end: c.end, address: c.end.address, id: n.lastID, offer: offer}
	if offer {
		n.offers[l.id], l.signal = l, binary.LittleEndian.AppendUint64(nil, l.id)
	}
	c.links = append(slices.DeleteFunc(c.links, func(l *link) bool { return l.closed }), l)
	return l
}

func (l *link) Signal(data []byte) {
	n := l.end.net
	n.mu.Lock()
	defer n.mu.Unlock()
	if l.closed {
		return
	}
	defer l.noteDue()
	if len(data) != 8 || l.answered {
		l.err = errSignal
		return
	}
	id := binary.LittleEndian.Uint64(data)
	switch offerer := n.offers[id]; {
	case l.offer && l.other != nil && l.other.id == id:
		l.answered = true
		// The handshakes of a real link take a few round trips.
		c := n.between(l.end, l.other.end)
		l.reliable.push(n.reliableArrival(l.other.end.uplink(), c, 0)+4*c.Delay, packetOpen, nil)
		l.other.reliable.push(n.reliableArrival(l.end.uplink(), c, 0)+4*c.Delay, packetOpen, nil)
		l.other.noteDue()
	case l.offer:
		l.err = errSignal
	case offerer != nil:
		delete(n.offers, id)
		l.answered = true
		l.other, offerer.other = offerer, l
		l.signal = binary.LittleEndian.AppendUint64(nil, l.id)
	}
}

func (l *link) Send(ch coop.Channel, data []byte) {
	n := l.end.net
	n.mu.Lock()
	defer n.mu.Unlock()
	open := l.opened && !l.over && !l.closed && !l.other.closed
	if !open || len(data) > coop.MaxMessage {
		return
	}
	to := l.other
	c := n.between(l.end, to.end)
	switch {
	case ch == coop.Reliable && to.reliable.full():
		to.err = errOverflow
	case ch == coop.Reliable:
		to.reliable.push(n.reliableArrival(l.end.uplink(), c, len(data)), packetData, data)
	case l.reaches(to) && !to.unreliable.full():
		left, lost := n.unreliableDeparture(l.end.uplink(), c, len(data))
		if lost {
			break
		}
		to.unreliable.insert(left+n.transit(c), data)
		if n.chance(c.Duplication) {
			to.unreliable.insert(left+n.transit(c), data)
		}
	}
	to.noteDue()
}

// noteDue must follow whatever gives the link something to report.
func (l *link) noteDue() {
	var due time.Duration
	if l.err == nil && l.signal == nil {
		due = min(l.reliable.due(), l.unreliable.due())
	}
	l.quietUntil.Store(int64(due))
}

func (l *link) reaches(to *link) bool {
	haveUDP := !l.end.noUDP && !to.end.noUDP
	unmoved := l.address == l.end.address && to.address == to.end.address
	return haveUDP && unmoved && l.end.net.passes(route{l.end, to.end})
}

func (l *link) Poll() (coop.LinkEvent, bool) {
	n := l.end.net
	now := n.clock.Now()
	if now < time.Duration(l.quietUntil.Load()) {
		return coop.LinkEvent{}, false
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	defer l.noteDue()
	switch {
	case l.closed || l.over:
		return coop.LinkEvent{}, false
	case l.err != nil:
		return l.finish()
	case l.signal != nil:
		e := coop.LinkEvent{Kind: coop.LinkSignal, Data: l.signal}
		l.signal = nil
		return e, true
	case l.other == nil:
		return coop.LinkEvent{}, false
	}

	var p packet
	ok := false
	if l.opened {
		p, ok = l.unreliable.pop(now)
	}
	if !ok && l.other.reaches(l) && !l.stuck() {
		p, ok = l.reliable.pop(now)
	}
	switch {
	case !ok:
		return coop.LinkEvent{}, false
	case p.kind == packetOpen:
		l.opened = true
		return coop.LinkEvent{Kind: coop.LinkOpened}, true
	case p.kind == packetClose:
		return l.finish()
	}
	l.message = append(l.message[:0], p.data...)
	return coop.LinkEvent{Kind: coop.LinkMessage, Data: l.message}, true
}

// stuck reports whether the next reliable message is too large to pass. WebRTC
// repeats it in packets of the same size, for ever.
func (l *link) stuck() bool {
	waiting := l.reliable.packets
	return len(waiting) > 0 && !l.end.net.between(l.end, l.other.end).fits(len(waiting[0].data))
}

// finish returns the link's last event. The other end hears of a fault here
// when this one is closed.
func (l *link) finish() (coop.LinkEvent, bool) {
	l.over = true
	return coop.LinkEvent{Kind: coop.LinkClosed, Err: l.err}, true
}

func (l *link) Path() coop.Path { return coop.PathDirect }

func (l *link) Close() {
	l.end.net.mu.Lock()
	defer l.end.net.mu.Unlock()
	l.close()
}

func (l *link) close() {
	if l.closed {
		return
	}
	n := l.end.net
	l.closed = true
	n.open--
	delete(n.offers, l.id)
	if l.other != nil {
		at := n.reliableArrival(l.end.uplink(), n.between(l.end, l.other.end), 0)
		l.other.reliable.push(at, packetClose, nil)
		l.other.noteDue()
	}
}
