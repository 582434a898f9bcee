package bot

import (
	"context"
	"fmt"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/progress"
)

const saveTimeout = 10 * time.Second

// Earned is a finished run's reward, and the profile with it.
type Earned struct {
	progress.Payout
	Profile progress.Summary `json:"profile"`
	// Company are the other players who have a key.
	Company []progress.Other `json:"company"`
}

func (Earned) event() string { return "earned" }

func (l Earned) String() string {
	text := fmt.Sprintf("earned %d xp and %d coins", l.XP, l.Coins)
	if l.Challenge > 0 {
		text += fmt.Sprintf(", %d of them for the day's challenge", l.Challenge)
	}
	switch l.Status {
	case progress.Saved:
		text += " (saved)"
	case progress.PaidBefore:
		text = "this run has paid before"
	default:
		text += " (not saved)"
	}
	p := &l.Profile
	text += fmt.Sprintf(": rank %d, %d xp, %d coins; the challenge is %s", p.Rank, p.XP, p.Coins, p.Challenge.State)
	for _, other := range l.Company {
		text += fmt.Sprintf("; %s has the key %s", other.Name, other.Key)
	}
	return text
}

// bank pays for the run that has ended, and returns once that is durable.
func (p *player) bank() error {
	if p.Progress == nil {
		return nil
	}
	var line Earned
	p.client.View(func(f coop.Frame[demo.Game]) {
		p.Progress.Award(flow.Result{Ending: coop.Ending{Run: p.run, Slot: p.slot, State: f.Confirmed}})
		line.Company = p.Progress.Others(f.Keys, f.Local.Names)
	})
	// An interrupt does not cut this short, since the run is earned.
	ctx, cancel := context.WithTimeout(context.Background(), saveTimeout)
	defer cancel()
	err := p.Progress.Await(ctx)
	payout, paid := p.Progress.Payout(p.run)
	if !paid {
		return err
	}
	line.Payout, line.Profile = payout, p.Progress.Summary()
	p.Say(line)
	if err == nil && payout.Status == progress.NotKept {
		return fmt.Errorf("the profile refused the reward: %s", payout.Problem)
	}
	return err
}
