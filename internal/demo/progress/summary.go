package progress

import "github.com/coopkit/coopkit/coop/profile"

// Summary is a profile as it is shown and printed.
type Summary struct {
	Key  string `json:"key"`
	XP   int64  `json:"xp"`
	Rank int    `json:"rank"`
	// RankXP is where the rank began, and NextRankXP where the next does, or zero.
	RankXP     int64     `json:"rankXp"`
	NextRankXP int64     `json:"nextRankXp"`
	Coins      int64     `json:"coins"`
	Runs       int64     `json:"runs"`
	Vigor      Upgrade   `json:"vigor"`
	Challenge  Challenge `json:"challenge"`
	Blocked    []Other   `json:"blocked"`
	Friends    []Other   `json:"friends"`
	// Crew is nil for a player who is in none. CrewProblem is why the last operation was refused.
	Crew        *Crew  `json:"crew,omitempty"`
	Invitations []Crew `json:"invitations,omitempty"`
	CrewProblem string `json:"crewProblem,omitempty"`
	// Kept says that a profile is open, and Saved that none of its writes waits.
	Kept  bool `json:"kept"`
	Saved bool `json:"saved"`
	// Problem is why either is false, if something is wrong.
	Problem string `json:"problem"`
}

// Summary returns the progress as it stands.
func (p *Progress) Summary() Summary {
	key := KeyText(p.Key())
	p.mu.Lock()
	defer p.mu.Unlock()
	p.followStore()
	open := p.profile
	s := Summary{Key: key, Vigor: upgradeOf(open), Challenge: challengeOf(open, p.now()), Blocked: []Other{}, Friends: []Other{}, Problem: p.problem}
	if open != nil {
		s.XP, s.Coins = open.Experience(), open.Balance(coins)
		s.Runs = open.Runs()
		s.Crew, s.Invitations = crewsOf(open)
		s.Kept, s.Saved = true, open.Stats().Waiting == 0
		for _, tie := range open.Ties() {
			if other := (Other{tie.Player.String(), tie.Name}); tie.Kind == profile.Blocked {
				s.Blocked = append(s.Blocked, other)
			} else {
				s.Friends = append(s.Friends, other)
			}
		}
	}
	if p.crewRefusal != nil {
		s.CrewProblem = p.crewRefusal.Error()
	}
	if p.failure != nil {
		s.Problem = p.failure.Error()
		if !open.Stats().Warm {
			s.Problem = "Your progress is not loaded, and what you earn waits here until it is (" + s.Problem + ")."
		}
	}
	s.Rank = rankOf(s.XP)
	s.RankXP = xpFor(s.Rank)
	if s.Rank < maxRank {
		s.NextRankXP = xpFor(s.Rank + 1)
	}
	return s
}

// Describe returns the key, rank, coins and runs of an export.
func Describe(export []byte) (Summary, error) {
	d, err := profile.DescribeExport(export)
	return Summary{Key: KeyText(d.Key), XP: d.Experience, Rank: rankOf(d.Experience), Coins: d.Balances[coins], Runs: d.Runs}, err
}
