// Package career puts a profile behind a flow's Progression and Loadout services. It stands
// apart so that a game without a flow links none.
package career

import (
	"errors"

	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/coop/profile"
)

// Rules are the game's. Each is optional, and is called as the flow's services are: it must
// not block.
type Rules struct {
	// Reward says what a match that was played to its end is worth. It only computes.
	Reward func(flow.Result) Reward
	// Rank returns the rank that so much experience gives.
	Rank func(experience int64) int
	// RankProgress returns how far so much experience has come toward the next rank, from 0 to 1.
	RankProgress func(experience int64) float64
	// Loadout returns what of the profile the next match needs.
	Loadout func(*profile.Profile) []byte
	// Posted is told of the ticket of a match's reward, or why it was not paid. It is not
	// called for a match that had paid before.
	Posted func(flow.Result, profile.Ticket, error)
}

// Reward is paid as one row of the ledger, which also counts the run.
type Reward struct {
	Experience int64
	Unlocks    []string
	// Changes are the rest: coins, items, counters, a lockout.
	Changes []profile.Change
}

// Career is a [flow.Progression] and a [flow.Loadout].
type Career struct {
	profile *profile.Profile
	rules   Rules
}

// New returns the career of a profile.
func New(p *profile.Profile, rules Rules) *Career { return &Career{p, rules} }

// Services returns the career as a flow's services. Without a rule for the loadout, that of
// the seat stays.
func (c *Career) Services() flow.Services {
	services := flow.Services{Progression: c}
	if c.rules.Loadout != nil {
		services.Loadout = c
	}
	return services
}

// Loadout is as in [flow.Loadout].
func (c *Career) Loadout() []byte {
	if c.rules.Loadout == nil {
		return nil
	}
	return c.rules.Loadout(c.profile)
}

// Rank is as in [flow.Progression].
func (c *Career) Rank() int {
	if c.rules.Rank == nil {
		return 0
	}
	return c.rules.Rank(c.profile.Experience())
}

// RankProgress is as in [flow.RankProgression].
func (c *Career) RankProgress() float64 {
	if c.rules.RankProgress == nil {
		return 0
	}
	return c.rules.RankProgress(c.profile.Experience())
}

// Award pays a match's reward under the key of its run. One that has paid before earns
// nothing. The earnings name only unlocks that are new.
//
// It posts only once, and only [Rules.Posted] learns why a reward was refused. A player who is cut
// off as the run ends is paid on its return.
func (c *Career) Award(result flow.Result) flow.Earnings {
	var reward Reward
	if c.rules.Reward != nil {
		reward = c.rules.Reward(result)
	}
	earnings := flow.Earnings{Experience: int(reward.Experience)}
	changes := append([]profile.Change{profile.CountRun(), profile.GainExperience(reward.Experience)}, reward.Changes...)
	for _, name := range reward.Unlocks {
		if !c.profile.Unlocked(name) {
			changes, earnings.Unlocks = append(changes, profile.Unlock(name)), append(earnings.Unlocks, name)
		}
	}
	rank := c.Rank()
	ticket, err := c.profile.Post(profile.RunKey(result.Run), changes...)
	if c.rules.Posted != nil && !errors.Is(err, profile.ErrDuplicate) {
		c.rules.Posted(result, ticket, err)
	}
	if err != nil {
		return flow.Earnings{}
	}
	earnings.RankGained = c.Rank() - rank
	return earnings
}
