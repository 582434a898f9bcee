//go:build !js

package load

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// Trial says how long rooms are to endure, and how busy they are meanwhile. The
// lifetime and the reign are means: each is drawn from half to one and a half of it.
type Trial struct {
	// Connections are in rooms of four, classic and resilient in turn.
	Connections int
	// Length runs from when all rooms are open. Settle is how long they then have to be whole.
	Length, Settle time.Duration
	// Lifetime is how long a room lasts, and Reign how long a resilient room's host stays.
	Lifetime, Reign time.Duration
	// OfferGap is the time from an answer to a guest's next offer.
	OfferGap time.Duration
	// ReportEvery is the time between reports of progress.
	ReportEvery time.Duration
}

// endurance is a trial under way.
type endurance struct {
	Trial

	target *Target
	ledger *ledger
	// over is closed when the rooms are to show that they are whole, and close.
	over chan struct{}
}

// Endure keeps rooms busy with members that reconnect as coop's do, while someone
// else causes faults. It reports when all rooms are open, and regularly from then on.
// The end of ctx cuts the length short, but not the settling. An error says that the
// trial never began.
func (t *Target) Endure(ctx context.Context, trial Trial, report func(Tally)) (Outcome, error) {
	if t.PeerJS {
		return Outcome{}, errNoRooms
	}
	if err := checkConnections(trial.Connections); err != nil {
		return Outcome{}, err
	}
	e := &endurance{Trial: trial, target: t, ledger: new(ledger), over: make(chan struct{})}
	life, abort := context.WithCancel(context.WithoutCancel(ctx))
	var places sync.WaitGroup
	defer places.Wait()
	defer abort()
	err := each(ctx, trial.Connections/roomSize, openers, func(ctx context.Context, i int) error {
		opened := make(chan struct{})
		places.Go(func() { e.keepPlace(life, i%2 == 1, sync.OnceFunc(func() { close(opened) })) })
		select {
		case <-opened:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(patience):
			return errors.Join(fmt.Errorf("a room did not open in %v", patience), e.ledger.lastFailure())
		}
	})
	if err != nil {
		return Outcome{}, err
	}
	report(e.ledger.begin())
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = sleep(ctx, trial.Length) // over either way
		close(e.over)
		places.Wait()
	}()
	for reports := time.Tick(trial.ReportEvery); ; {
		select {
		case <-reports:
			report(e.ledger.tally())
		case <-done:
			return e.ledger.outcome(), nil
		}
	}
}

// keepPlace runs one room after another until the trial is over.
func (e *endurance) keepPlace(ctx context.Context, resilient bool, opened func()) {
	for ctx.Err() == nil {
		newParty(e, resilient, opened).run(ctx)
		select {
		case <-e.over:
			return
		default:
		}
	}
}
