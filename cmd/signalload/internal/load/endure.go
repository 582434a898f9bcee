//go:build !js

package load

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/coopkit/coopkit/rules"
)

// Trial says how long rooms are to endure, and how busy they are meanwhile. Its fields are
// the flags of signalload endure. A time "on average" is drawn from half to one and a half of it.
type Trial struct {
	Connections int           `default:"1000" placeholder:"N" help:"Connections, in rooms of four (default ${default})."`
	Length      time.Duration `default:"2m" placeholder:"TIME" help:"How long to go on once all rooms are open (default ${default}). An interrupt cuts it short."`
	Settle      time.Duration `default:"1m" placeholder:"TIME" help:"How long rooms then have to be whole (default ${default})."`
	Lifetime    time.Duration `default:"1m" placeholder:"TIME" help:"How long a room lasts, on average (default ${default})."`
	Reign       time.Duration `default:"15s" placeholder:"TIME" help:"How long a resilient room's host stays, on average (default ${default})."`
	OfferGap    time.Duration `default:"1s" placeholder:"TIME" help:"The time from an answer to a guest's next offer (default ${default})."`
	ReportEvery time.Duration `default:"5s" placeholder:"TIME" help:"The time between lines of progress (default ${default})."`
}

// endurance is a trial under way.
type endurance struct {
	Trial

	target *Target
	ledger *ledger
	// over ends when the rooms are to show that they are whole, and close. life ends if the trial is given up.
	over, life context.Context
}

// Endure keeps rooms busy with members that run the real signalling client, while someone
// else causes faults. It reports when all rooms are open, and regularly from then on.
// The end of ctx cuts the length short, but not the settling. An error says that the
// trial never began.
func (t *Target) Endure(ctx context.Context, trial Trial, report func(Outcome)) (Outcome, error) {
	if err := checkConnections(trial.Connections); err != nil {
		return Outcome{}, err
	}
	life, abort := context.WithCancel(context.WithoutCancel(ctx))
	over, end := context.WithCancel(life)
	e := &endurance{Trial: trial, target: t, ledger: new(ledger), over: over, life: life}
	var places sync.WaitGroup
	defer places.Wait()
	defer abort()
	defer end()
	err := each(ctx, trial.Connections/roomSize, openers, func(ctx context.Context, i int) error {
		waiting, opened := context.WithTimeout(ctx, patience)
		defer opened()
		netcode := []rules.Netcode{rules.Classic, rules.Resilient}[i%2]
		places.Go(func() {
			for over.Err() == nil {
				newParty(e, netcode, opened).run()
			}
		})
		<-waiting.Done()
		if errors.Is(waiting.Err(), context.DeadlineExceeded) {
			return errors.Join(fmt.Errorf("a room did not open in %v", patience), e.ledger.lastFailure())
		}
		return nil
	})
	if err != nil {
		return Outcome{}, err
	}
	e.ledger.update(func() { e.ledger.Began = time.Now() })
	report(e.ledger.soFar())
	go func() {
		_ = sleep(ctx, trial.Length) // over either way
		end()
		places.Wait()
		abort()
	}()
	for reports := time.Tick(trial.ReportEvery); ; {
		select {
		case <-reports:
			report(e.ledger.soFar())
		case <-life.Done():
			return e.ledger.outcome(), nil
		}
	}
}
