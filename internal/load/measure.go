//go:build !js

package load

import (
	"context"
	"errors"
	"sync/atomic"
	"time"
)

// around meters the server before and after some work.
func (t *Target) around(work func() error) (Usage, error) {
	before, err := t.Meter()
	if err != nil {
		return Usage{}, err
	}
	if err := work(); err != nil {
		return Usage{}, err
	}
	after, err := t.Meter()
	return Usage{CPU: after.CPU - before.CPU, Resident: after.Resident - before.Resident}, err
}

// Offers relays at least so many offers of 1 KiB among the connections, inFlight at
// a time, after a fifth as many to warm the server up. It returns how many it
// relayed, and the server's processor time for them.
func (t *Target) Offers(ctx context.Context, connections, offers, inFlight int) (relayed int, cpu time.Duration, err error) {
	rooms, err := t.open(ctx, connections)
	defer rooms.close()
	if err != nil {
		return 0, 0, err
	}
	relay := func(exchanges int) error {
		return each(ctx, exchanges, inFlight, func(ctx context.Context, i int) error { return rooms[i%len(rooms)].exchange(ctx) })
	}
	exchanges := (offers + offersPerExchange - 1) / offersPerExchange
	if err := relay(exchanges / 5); err != nil {
		return 0, 0, err
	}
	used, err := t.around(func() error { return relay(exchanges) })
	return exchanges * offersPerExchange, used.CPU, errors.Join(err, rooms.intact())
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
	return used.Resident, err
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
		usage, meterErr := t.Meter()
		if err = errors.Join(err, meterErr); err != nil {
			return err
		}
		report(Progress{usage, time.Since(c.began), c.opened.Load(), c.offers.Load(), c.lost.Load()})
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
