package profile

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	callTimeout = 30 * time.Second
	firstRetry  = 50 * time.Millisecond
	lastRetry   = 2 * time.Second
)

// drain is the profile's one goroutine. It ends with Close.
func (p *Profile) drain(ctx context.Context) {
	defer close(p.stopped)
	timer := time.NewTimer(0)
	defer timer.Stop()
	for retry, wake := time.Duration(0), p.wake; ; {
		select {
		case <-ctx.Done():
			return
		case <-wake:
		case <-timer.C:
		}
		err := p.round(ctx)
		if ctx.Err() != nil {
			return
		}
		next := p.report(err)
		if err != nil {
			// New writes do not hasten a store that fails.
			retry = min(max(2*retry, firstRetry), lastRetry, max(p.options.Checkpoint/2, time.Millisecond))
			wake = nil
			timer.Reset(retry)
			continue
		}
		retry, wake = 0, p.wake
		if timer.Stop(); !next.IsZero() {
			timer.Reset(time.Until(next))
		}
	}
}

// round sends one batch, with the lease and the warming that it needs.
func (p *Profile) round(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if p.lease.Fence == 0 {
		if err := p.acquire(ctx); err != nil {
			return err
		}
	}
	p.mu.Lock()
	stale := p.asked > p.warmed
	p.mu.Unlock()
	if stale {
		if err := p.load(ctx, nil); err != nil {
			return err
		}
	}
	p.mu.Lock()
	if p.checkpointDue(time.Now()) {
		p.checkpoint()
	}
	batch := p.outbox.batch()
	p.mu.Unlock()
	if len(batch) == 0 {
		return nil
	}
	return p.send(ctx, batch)
}

func (p *Profile) acquire(ctx context.Context) error {
	// A writer that was superseded waits its turn, or two would take over for ever.
	lease, err := p.store.Acquire(ctx, p.key, p.writer, p.options.TakeOver && p.lease.Writer != p.writer)
	if err == nil {
		p.lease = lease
	}
	return err
}

func (p *Profile) send(ctx context.Context, batch []Write) error {
	verdicts, err := p.store.Apply(ctx, p.lease, batch)
	if err != nil {
		return err
	}
	if len(verdicts) != len(batch) {
		return fmt.Errorf("the store gave %d verdicts on %d writes", len(verdicts), len(batch))
	}
	contradicted := false
	for i, verdict := range verdicts {
		contradicted = contradicted || verdict != Applied && batch[i].Crew == nil
	}
	p.mu.Lock()
	if p.doubtful = p.doubtful || contradicted; !contradicted {
		p.settle(verdicts)
	}
	p.mu.Unlock()
	if contradicted {
		// The game hears of it only with the view put right.
		return p.load(ctx, verdicts)
	}
	return nil
}

// load replaces the view with the store's and what still waits, and in the same instant
// settles the verdicts.
func (p *Profile) load(ctx context.Context, verdicts []Verdict) error {
	p.mu.Lock()
	asked := p.asked
	p.mu.Unlock()
	snapshot, err := p.store.Load(ctx, p.lease, false)
	if err != nil {
		return err
	}
	v, err := newView(&snapshot)
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.settle(verdicts)
	for _, w := range p.outbox.writes {
		if w.Ticket > snapshot.Judged {
			v.replay(w)
		}
	}
	p.unsaved.replay(v)
	p.setAside.load(v)
	if p.superseded {
		p.raise(Event{Kind: LeaseRegained})
	}
	p.view, p.warm, p.warmed, p.superseded, p.doubtful = v, true, asked, false, false
	p.raise(Event{Kind: Warmed})
	return nil
}

func (p *Profile) recovered() {
	if p.stats.Failing {
		p.stats.Failing, p.failure = false, nil
		p.raise(Event{Kind: StoreRecovered})
	}
}

// report tells the game how a round went, and returns when the next is due, if ever.
func (p *Profile) report(err error) time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	lost := errors.Is(err, ErrSuperseded) || errors.Is(err, ErrInUse)
	if err == nil || lost {
		p.recovered()
	}
	switch {
	case lost:
		p.lease.Fence = 0
		if !p.superseded {
			p.superseded = true
			p.asked++
			p.stats.LeasesLost++
			p.raise(Event{Kind: LeaseLost, Err: err})
		}
	case err != nil:
		if p.stats.Failures++; !p.stats.Failing {
			p.stats.Failing = true
			p.raise(Event{Kind: StoreFailing, Err: err})
		}
	}
	if p.failure = err; len(p.outbox.writes) > 0 {
		return time.Now()
	}
	return p.unsaved.due
}
