//go:build !js

package load

import (
	"context"
	"errors"
	"sync/atomic"
	"time"
)

// around meters the server before and after some work.
func (t *Target) around(work func() error) (Reading, error) {
	before, err := t.Meter()
	if err != nil {
		return Reading{}, err
	}
	if err := work(); err != nil {
		return Reading{}, err
	}
	after, err := t.Meter()
	if err != nil {
		return Reading{}, err
	}
	return after.since(before)
}

// OfferCost is what so many offers took.
type OfferCost struct {
	Offers int
	Used   Reading
	// Latency is from an offer's sending to its arrival.
	Latency Spread
}

// Offers relays at least so many offers of 1 KiB among the connections, inFlight at
// a time, after a fifth as many to warm the server up.
//
// Half of signald's time for an offer is system calls: a read, a write, and a read
// that finds nothing more. Under a tenth is garbage collection.
func (t *Target) Offers(ctx context.Context, connections, offers, inFlight int) (OfferCost, error) {
	rooms, err := t.open(ctx, connections)
	defer rooms.close()
	if err != nil {
		return OfferCost{}, err
	}
	relay := func(exchanges int) error {
		return each(ctx, exchanges, inFlight, func(ctx context.Context, i int) error { return rooms[i%len(rooms)].exchange(ctx) })
	}
	exchanges := (offers + offersPerExchange - 1) / offersPerExchange
	if err := relay(exchanges / 5); err != nil {
		return OfferCost{}, err
	}
	var latency samples
	for _, r := range rooms {
		r.timed = &latency
	}
	used, err := t.around(func() error { return relay(exchanges) })
	return OfferCost{exchanges * offersPerExchange, used, spreadOf(latency.times)}, errors.Join(err, rooms.intact())
}

// RoomCost is what it took to open and close rooms.
type RoomCost struct {
	Used Reading
	// Create and Join are from that message, on an open WebSocket, to the Welcome.
	Create, Join Spread
}

// Rooms opens and closes so many rooms of four on signald, inFlight at a time, after
// a fifth as many to warm it up.
func (t *Target) Rooms(ctx context.Context, rooms, inFlight int) (RoomCost, error) {
	var creates, joins samples
	cycle := func(ctx context.Context, _ int) error {
		r, err := t.openRoom(ctx)
		if err != nil {
			return err
		}
		defer r.close()
		creates.add(r.peers[0].admission)
		for _, guest := range r.peers[1:] {
			joins.add(guest.admission)
		}
		return crowd{r}.intact()
	}
	if err := each(ctx, rooms/5, inFlight, cycle); err != nil {
		return RoomCost{}, err
	}
	creates.times, joins.times = nil, nil
	used, err := t.around(func() error { return each(ctx, rooms, inFlight, cycle) })
	return RoomCost{used, spreadOf(creates.times), spreadOf(joins.times)}, err
}

// Idle opens rooms whose members trade offers once and then wait. It returns how
// much the server's resident memory has grown by the end of the wait.
func (t *Target) Idle(ctx context.Context, connections int, wait time.Duration) (grown int64, err error) {
	var rooms crowd
	defer func() { rooms.close() }()
	used, err := t.around(func() (err error) {
		if rooms, err = t.open(ctx, connections); err != nil {
			return err
		}
		err = each(ctx, len(rooms), openers, func(ctx context.Context, i int) error { return rooms[i].exchange(ctx) })
		if err != nil {
			return err
		}
		return errors.Join(sleep(ctx, wait), rooms.intact())
	})
	return used.Total().Resident, err
}

// Progress is a churn's totals so far.
type Progress struct {
	Usage

	Elapsed       time.Duration
	Rooms, Offers int64
	// Lost counts the rooms that did not open, or lost a connection or an offer.
	Lost int64
}

// Churn holds the connections in rooms, and for so long replaces each room once it is
// lifetime old. A room trades offers as it opens and again as it closes. It reports
// ten times, and returns the first loss.
func (t *Target) Churn(ctx context.Context, connections int, length, lifetime time.Duration, report func(Progress)) error {
	rooms, err := t.open(ctx, connections)
	defer rooms.close()
	if err != nil {
		return err
	}
	c := churn{target: t, rooms: rooms, began: time.Now(), gap: lifetime / time.Duration(len(rooms))}
	const reports = 10
	for tenth := range reports {
		first, last := int(length/c.gap)*tenth/reports, int(length/c.gap)*(tenth+1)/reports
		// A room is replaced once in a pass, so no two workers ever hold the same.
		for ; first < last && err == nil; first += len(rooms) {
			err = each(ctx, min(last-first, len(rooms)), openers, func(ctx context.Context, i int) error { return c.replace(ctx, first+i) })
		}
		reading, meterErr := t.Meter()
		if err = errors.Join(err, meterErr); err != nil {
			return err
		}
		report(Progress{reading.Total(), time.Since(c.began), c.opened.Load(), c.offers.Load(), c.lost.Load()})
	}
	if loss := c.firstLoss.Load(); loss != nil {
		return *loss
	}
	return rooms.intact()
}

type churn struct {
	target *Target
	rooms  crowd
	began  time.Time
	gap    time.Duration // between one replacement and the next

	opened, offers, lost atomic.Int64
	firstLoss            atomic.Pointer[error]
}

// replace makes the nth replacement, when it is due.
func (c *churn) replace(ctx context.Context, n int) error {
	if err := sleep(ctx, time.Until(c.began.Add(time.Duration(n+1)*c.gap))); err != nil {
		return err
	}
	place := &c.rooms[n%len(c.rooms)]
	if *place != nil {
		c.count((*place).exchange(ctx))
		(*place).close()
	}
	var err error
	if *place, err = c.target.openRoom(ctx); err == nil {
		c.opened.Add(1)
		err = (*place).exchange(ctx)
	}
	c.count(err)
	return nil
}

func (c *churn) count(exchange error) {
	if exchange == nil {
		c.offers.Add(offersPerExchange)
		return
	}
	c.lost.Add(1)
	c.firstLoss.CompareAndSwap(nil, &exchange)
}
