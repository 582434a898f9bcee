package progress

import (
	"time"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/internal/demo"
)

const (
	dailyLockout = "daily"
	dailyCoins   = 50
	day          = 24 * time.Hour
	minute       = 60 * demo.StepRate
)

type daily struct {
	text string
	met  func(demo.Deeds) bool
}

var dailies = [...]daily{
	{"Slay 100 enemies in a run", func(d demo.Deeds) bool { return d.Slain >= 100 }},
	{"Fight for 2 minutes in a run", func(d demo.Deeds) bool { return d.Stood >= 2*minute }},
	{"Fight for a minute in a run, and fall once at most", func(d demo.Deeds) bool { return d.Stood >= minute && d.Falls <= 1 }},
}

// dailyOf goes by the day in UTC, so that friends have the same challenge.
func dailyOf(now time.Time) daily {
	return dailies[max(now.Unix(), 0)/int64(day/time.Second)%int64(len(dailies))]
}

func nextDay(now time.Time) time.Time { return now.Truncate(day).Add(day) }

// ChallengeState says whether the day's challenge can still be won.
type ChallengeState string

// The states of a challenge. Only an open one pays.
const (
	ChallengeNotLoaded ChallengeState = "notLoaded"
	ChallengeOpen      ChallengeState = "open"
	ChallengeDone      ChallengeState = "done"
)

// Challenge is the day's condition for a bonus.
type Challenge struct {
	Text  string         `json:"text"`
	Coins int64          `json:"coins"`
	State ChallengeState `json:"state"`
	// OpensAt is when one that is done opens again, in RFC 3339. Otherwise it is empty.
	OpensAt string `json:"opensAt"`
}

func challengeOf(open *profile.Profile, now time.Time) Challenge {
	c := Challenge{Text: dailyOf(now).text, Coins: dailyCoins, State: ChallengeNotLoaded}
	if open == nil {
		return c
	}
	switch lock, until := open.Lockout(dailyLockout); lock {
	case profile.NotLocked:
		c.State = ChallengeOpen
	case profile.Locked:
		c.State, c.OpensAt = ChallengeDone, until.UTC().Format(time.RFC3339)
	}
	return c
}
