package progress

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/career"
	"github.com/coopkit/coopkit/internal/demo"
)

const coins profile.Item = "coins"

const maxRank = 50

// awaitPoll is how often Await looks whether the store is away.
const awaitPoll = 100 * time.Millisecond

// Status says what has become of a run's reward.
type Status string

// The statuses of a payout.
const (
	Saving Status = "saving"
	Saved  Status = "saved"
	// PaidBefore is a run that the ledger has already, and that pays nothing now.
	PaidBefore Status = "paidBefore"
	NotKept    Status = "notKept"
)

// Payout is what a finished run has earned.
type Payout struct {
	XP    int64 `json:"xp"`
	Coins int64 `json:"coins"`
	// Challenge is the part of the coins that the day's challenge gave.
	Challenge   int64  `json:"challenge"`
	RanksGained int    `json:"ranksGained"`
	Status      Status `json:"status"`
	// Problem is why the profile refused it.
	Problem string `json:"problem"`
}

type payment struct {
	Payout
	run    coop.RunID
	ticket profile.Ticket
}

// worth goes by the hero's own deeds, so one who came late earns less.
func worth(deeds demo.Deeds, outcome string) Payout {
	seconds, slain := int64(deeds.Stood/demo.StepRate), int64(deeds.Slain)
	pay := Payout{XP: 20 + seconds + slain/2, Coins: 10 + seconds/10 + slain/50}
	if outcome == demo.Won {
		pay.XP, pay.Coins = pay.XP+100, pay.Coins+25
	}
	return pay
}

// xpFor returns the experience at which a rank begins.
func xpFor(rank int) int64 { return 50 * int64(rank) * int64(rank-1) }

func rankOf(xp int64) int {
	rank := 1
	for rank < maxRank && xp >= xpFor(rank+1) {
		rank++
	}
	return rank
}

// Rank implements [flow.Progression].
func (p *Progress) Rank() int {
	if open := p.Profile(); open != nil {
		return rankOf(open.Experience())
	}
	return 0
}

// Award pays for a run that has ended, once however often it is called. A spectator earns nothing.
func (p *Progress) Award(result flow.Result) (earnings flow.Earnings) {
	g, ok := result.State.(*demo.Game)
	if !ok || g.Outcome == "" || int(result.Slot) >= len(g.Heroes) {
		return earnings
	}
	deeds := g.Heroes[result.Slot].Deeds
	p.mu.Lock()
	defer p.mu.Unlock()
	paid := payment{Payout: worth(deeds, g.Outcome), run: result.Run}
	result.Run = payee(result.Ending, g.Outcome)
	switch {
	case p.profile == nil:
		paid.Status = NotKept
	case p.profile.Posted(profile.RunKey(result.Run)):
		paid.Payout = Payout{Status: PaidBefore}
	default:
		earnings = p.post(&paid, deeds, result)
	}
	p.latest, p.told = paid, time.Time{}
	return earnings
}

// payee returns the id that a reward is keyed by. A game is won or lost once, however often it is
// retried from a save. One of a fixed length can go on for more steps, which pay once for each save.
func payee(e coop.Ending, outcome string) coop.RunID {
	if outcome == demo.Finished {
		return cmp.Or(e.Resumed.ID(), e.Run)
	}
	return cmp.Or(e.Resumed.First, e.Run)
}

// post makes one row of the reward and the challenge's lockout, so a crash cannot part them.
func (p *Progress) post(paid *payment, deeds demo.Deeds, result flow.Result) flow.Earnings {
	var changes []profile.Change
	now := p.now()
	if lock, _ := p.profile.Lockout(dailyLockout); lock == profile.NotLocked && dailyOf(now).met(deeds) {
		paid.Challenge, paid.Coins = dailyCoins, paid.Coins+dailyCoins
		changes = append(changes, profile.Lock(dailyLockout, nextDay(now)))
	}
	earnings := career.New(p.profile, career.Rules{
		Rank: rankOf,
		Reward: func(flow.Result) career.Reward {
			return career.Reward{Experience: paid.XP, Changes: append(changes, profile.Earn(coins, paid.Coins))}
		},
		Posted: func(_ flow.Result, ticket profile.Ticket, err error) {
			paid.ticket, paid.Status = ticket, Saving
			if err != nil {
				paid.Status, paid.Problem = NotKept, err.Error()
			}
		},
	}).Award(result)
	paid.RanksGained = earnings.RankGained
	return earnings
}

// Payout returns what a run has earned, if it is the last that was awarded.
func (p *Progress) Payout(run coop.RunID) (Payout, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	paid := &p.latest
	if run == 0 || paid.run != run {
		return Payout{}, false
	}
	if paid.Status == Saving {
		switch settled, err := p.profile.Settled(paid.ticket); {
		case err != nil:
			paid.Status, paid.Problem = NotKept, err.Error()
		case settled:
			paid.Status = Saved
		}
	}
	return paid.Payout, true
}

// Await returns once the store has judged every write. If that is on a server which is away, it
// is enough that they wait on this machine's disk.
func (p *Progress) Await(ctx context.Context) error {
	open := p.Profile()
	if open == nil {
		return ErrNotKept
	}
	for {
		moment, cancel := context.WithTimeout(ctx, awaitPoll)
		err := open.Flush(moment)
		cancel()
		stats := open.Stats()
		onDisk := stats.Spooled > 0 && stats.Spooled == stats.Waiting
		givenUp := stats.Failing || stats.Superseded || ctx.Err() != nil
		switch {
		case !errors.Is(err, profile.ErrUnsaved):
			return err
		case onDisk && givenUp:
			return nil
		case ctx.Err() != nil || errors.Is(err, profile.ErrClosed):
			return err
		}
	}
}
