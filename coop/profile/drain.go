package profile

import (
	"context"
	"fmt"
	"time"

	"github.com/coopkit/coopkit/coop"
)

const (
	callTimeout = 30 * time.Second
	firstRetry  = 50 * time.Millisecond
	lastRetry   = 2 * time.Second
)

// drainer is a profile's one goroutine, which holds the lease and drains the outbox into the store.
type drainer struct {
	store   Store
	replica *replica
	spooler *spooler
	// lease has no fence while it is not held.
	lease Lease
	// passed is the fence of the last lease that was given up for the next writer's, or zero.
	passed Fence
	// takeOver is for the first lease alone. A writer that was superseded waits its turn, or
	// two would take over from each other for ever.
	takeOver     bool
	longestRetry time.Duration
}

func newDrainer(store Store, r *replica, s *spooler, player coop.PlayerKey, options Options) *drainer {
	writer, _ := r.sender()
	if s != nil && s.holder != (WriterID{}) {
		writer = s.holder
	}
	return &drainer{
		store: store, replica: r, spooler: s, lease: Lease{Player: player, Writer: writer}, takeOver: options.TakeOver,
		longestRetry: min(lastRetry, max(options.Checkpoint/2, time.Millisecond)),
	}
}

// run drains until ctx ends.
func (d *drainer) run(ctx context.Context) {
	defer close(d.replica.stopped)
	timer := time.NewTimer(0)
	defer timer.Stop()
	var retry time.Duration
	for {
		wake := d.replica.outbox.wake
		if retry > 0 {
			wake = nil // new writes do not hasten a store that fails
		}
		select {
		case <-ctx.Done():
			return
		case <-wake:
		case <-timer.C:
		}
		err := d.round(ctx)
		if ctx.Err() != nil {
			return
		}
		if isLeaseLost(err) {
			d.lease.Fence = 0
		}
		next := d.replica.report(err, time.Now())
		if err != nil {
			retry = min(max(2*retry, firstRetry), d.longestRetry)
			timer.Reset(retry)
			continue
		}
		retry = 0
		timer.Stop()
		if !next.IsZero() {
			timer.Reset(time.Until(next))
		}
	}
}

// round sends one batch, with the lease and the warming that it needs.
func (d *drainer) round(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if err := d.prepare(ctx); err != nil {
		return err
	}
	batch := d.replica.nextBatch(d.lease.Writer, time.Now())
	if len(batch) == 0 {
		return nil
	}
	if err := d.spooler.sync(ctx); err != nil {
		return err
	}
	verdicts, err := d.store.Apply(ctx, d.lease, batch)
	switch {
	case err != nil:
		return err
	case len(verdicts) != len(batch):
		return fmt.Errorf("the store gave %d verdicts on %d writes", len(verdicts), len(batch))
	case !d.replica.accept(batch, verdicts):
		return d.load(ctx, verdicts)
	}
	return nil
}

// prepare takes the lease and warms the replica, where either is needed.
func (d *drainer) prepare(ctx context.Context) error {
	if err := d.passOn(ctx); err != nil {
		return err
	}
	if d.lease.Fence == 0 {
		if err := d.spooler.noteHolder(ctx, d.lease.Writer); err != nil {
			return err
		}
		lease, err := d.store.Acquire(ctx, d.lease.Player, d.lease.Writer, d.takeOver)
		if err != nil {
			return err
		}
		d.lease.Fence, d.takeOver = lease.Fence, false
		if d.passed != 0 && lease.Fence != d.passed+1 {
			d.replica.refresh() // another writer has come between
		}
		d.passed = 0
	}
	if _, stale := d.replica.stale(); stale {
		return d.load(ctx, nil)
	}
	return nil
}

// passOn releases the writer of an earlier opening, once its writes are settled.
func (d *drainer) passOn(ctx context.Context) error {
	next, _ := d.replica.sender()
	if next == d.lease.Writer {
		return nil
	}
	// The store forgets a writer that is released, so its writes must never be sent again.
	if err := d.spooler.sync(ctx); err != nil {
		return err
	}
	if err := d.store.Release(ctx, d.lease); err != nil {
		return err
	}
	d.passed = d.lease.Fence
	d.lease.Writer, d.lease.Fence = next, 0
	return nil
}

// leave releases the lease of a drainer that has stopped. With a spool, whatever cannot be
// done now is left to the next opening.
func (d *drainer) leave(ctx context.Context) error {
	if d.spooler == nil {
		return release(ctx, d.store, d.lease.Player, d.lease.Writer)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
	defer cancel()
	if err := d.spooler.sync(ctx); err != nil {
		return fmt.Errorf("%w: %w", ErrUnsaved, err)
	}
	_, hasWrites := d.replica.sender()
	if hasWrites || d.lease.Fence == 0 {
		return nil
	}
	if d.store.Release(ctx, d.lease) == nil {
		_ = d.spooler.noteHolder(ctx, WriterID{}) // to release it again does no harm
	}
	return nil
}

func (d *drainer) load(ctx context.Context, verdicts []Verdict) error {
	asked, _ := d.replica.stale()
	snapshot, err := d.store.Load(ctx, d.lease, false)
	if err != nil {
		return err
	}
	return d.replica.reload(&snapshot, d.lease.Writer, asked, verdicts)
}
