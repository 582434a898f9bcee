package progress

import (
	"crypto/ed25519"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/profiletest"
)

// heroic meets the challenge of every day.
var heroic = demo.Deeds{Stood: 2 * minute, Slain: 100}

func open(t *testing.T, store profile.Store) *Progress {
	kept, err := profile.Open(t.Context(), store, profile.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, kept.Close()) })
	p := New(time.Now)
	p.Use(kept)
	return p
}

func finish(p *Progress, run coop.RunID, deeds demo.Deeds) Payout {
	p.Award(flow.Result{Ending: coop.Ending{Run: run, State: &demo.Game{Outcome: demo.Finished, Heroes: []demo.Hero{{Deeds: deeds}}}}})
	synctest.Wait()
	payout, _ := p.Payout(run)
	return payout
}

func TestARunPaysOnceEvenAfterARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := profiletest.NewStore()
		p := open(t, store)
		assert.Equal(t, Payout{XP: 190, Coins: 74, Challenge: 50, RanksGained: 1, Status: Saved}, finish(p, 1, heroic))
		before := p.Summary()
		require.NoError(t, p.Profile().Close())

		p = open(t, store)
		assert.Equal(t, Payout{Status: PaidBefore}, finish(p, 1, heroic))
		assert.Equal(t, before, p.Summary())
		assert.Equal(t, []int64{190, 74, 1, 100, 300}, []int64{before.XP, before.Coins, before.Runs, before.RankXP, before.NextRankXP})
	})
}

func TestASpectatorAndARunWithoutAnEndEarnNothing(t *testing.T) {
	p := open(t, profiletest.NewStore())
	heroes := []demo.Hero{{Deeds: heroic}}
	p.Award(flow.Result{Ending: coop.Ending{Run: 1, Slot: rules.NoSlot, State: &demo.Game{Outcome: demo.Won, Heroes: heroes}}})
	p.Award(flow.Result{Ending: coop.Ending{Run: 1, State: &demo.Game{Heroes: heroes}}})
	_, paid := p.Payout(1)
	assert.False(t, paid)
	assert.Zero(t, p.Summary().Runs)
}

func TestTheChallengePaysOnceADay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, texts := open(t, profiletest.NewStore()), map[string]bool{}
		for i, opensAt := range []string{"2000-01-02T00:00:00Z", "2000-01-03T00:00:00Z", "2000-01-04T00:00:00Z"} {
			run := coop.RunID(10 * (i + 1))
			assert.Zero(t, finish(p, run, demo.Deeds{Stood: minute - 1, Slain: 99}).Challenge)
			assert.Equal(t, ChallengeOpen, p.Summary().Challenge.State)
			time.Sleep(time.Hour)
			assert.EqualValues(t, 50, finish(p, run+1, heroic).Challenge)

			time.Sleep(23*time.Hour - time.Second)
			assert.Zero(t, finish(p, run+2, heroic).Challenge)
			challenge := p.Summary().Challenge
			assert.Equal(t, Challenge{challenge.Text, 50, ChallengeDone, opensAt}, challenge)
			texts[challenge.Text] = true

			assert.True(t, p.Changed())
			assert.False(t, p.Changed())
			time.Sleep(time.Second)
			assert.True(t, p.Changed(), "the day has turned")
		}
		assert.Len(t, texts, 3)
	})
}

func TestAChallengeThatIsNotLoadedIsNotOpen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := profiletest.NewStore()
		store.SetFaults(profiletest.Always(profiletest.Stall))
		cold, err := profile.Open(t.Context(), store, profile.Options{Secret: profile.NewSecret(), Background: true})
		require.NoError(t, err)
		p := New(time.Now)
		p.Use(cold)
		assert.Equal(t, ChallengeNotLoaded, p.Summary().Challenge.State)
		assert.Equal(t, Payout{XP: 190, Coins: 24, Status: Saving}, finish(p, 1, heroic))
		store.SetFaults(nil)
		assert.NoError(t, cold.Close())
	})
}

func TestAFailingStoreIsToldUntilTheRewardIsSaved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := profiletest.NewStore()
		p := open(t, store)
		store.SetFaults(profiletest.Always(profiletest.FailBefore))
		assert.Equal(t, Saving, finish(p, 1, demo.Deeds{}).Status)
		assert.False(t, p.Summary().Saved)
		assert.Contains(t, p.Summary().Problem, profiletest.ErrInjected.Error())

		store.SetFaults(nil)
		require.NoError(t, p.Await(t.Context()))
		payout, _ := p.Payout(1)
		assert.Equal(t, Saved, payout.Status)
		assert.Empty(t, p.Summary().Problem)
	})
}

func TestVigorIsBoughtUpToItsLastLevel(t *testing.T) {
	p := open(t, profiletest.NewStore())
	assert.ErrorIs(t, p.Buy(), profile.ErrInsufficient)
	_, err := p.Profile().Post("gift", profile.Earn(coins, 551), profile.GainExperience(math.MaxInt64))
	require.NoError(t, err)
	for level := range uint8(demo.MaxVigor) {
		assert.Equal(t, demo.Loadout{Vigor: level}.Encode(), p.Loadout())
		require.NoError(t, p.Buy())
	}
	assert.ErrorIs(t, p.Buy(), ErrSoldOut)
	s := p.Summary()
	assert.Equal(t, []int64{1, demo.MaxVigor, 0, maxRank, 0}, []int64{s.Coins, s.Vigor.Level, s.Vigor.Price, int64(s.Rank), s.NextRankXP})
}

func TestABlockTurnsAwayItsKeyAndThoseWithoutOne(t *testing.T) {
	p, other := open(t, profiletest.NewStore()), profile.NewSecret().Key()
	require.NoError(t, p.Block(other, "Mal\x1b\nlory"))
	assert.Error(t, p.Block(p.Key(), ""))
	assert.ErrorIs(t, p.Admit(coop.Applicant{Key: other}), ErrBlocked)
	assert.NoError(t, p.Admit(coop.Applicant{Key: p.Key()}))
	assert.ErrorIs(t, p.Admit(coop.Applicant{}), profile.ErrNoKey)
	assert.NotContains(t, p.Summary().Blocked[0].Name, "\x1b")
	assert.Equal(t, []Other{{other.String(), "c"}}, p.Others([]coop.PlayerKey{p.Key(), {}, other, other}, []string{"a", "b", "c", "d"}))

	require.NoError(t, p.Unblock(other))
	assert.Error(t, p.Unblock(other))
	assert.NoError(t, p.Admit(coop.Applicant{Key: other}))
	assert.NoError(t, p.Admit(coop.Applicant{}))
}

func TestWithoutAProfileThePlayerKeepsItsKeyAndNothingElse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, secret := New(time.Now), profile.NewSecret()
		assert.Zero(t, p.Key())
		p.GoWithout(secret, "another tab")
		key := p.Key()
		assert.True(t, ed25519.Verify(key[:], []byte("nonce"), p.Sign([]byte("nonce"))))
		assert.Equal(t, Payout{XP: 190, Coins: 24, Status: NotKept}, finish(p, 1, heroic))
		assert.ErrorIs(t, p.Buy(), ErrNotKept)
		s := p.Summary()
		assert.Equal(t, []any{false, "another tab", ChallengeNotLoaded}, []any{s.Kept, s.Problem, s.Challenge.State})
	})
}

func TestARetryFromASavePaysOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := open(t, profiletest.NewStore())
		end := func(run coop.RunID, outcome string, save coop.Resumed) Status {
			state := &demo.Game{Outcome: outcome, Heroes: []demo.Hero{{Deeds: heroic}}}
			p.Award(flow.Result{Ending: coop.Ending{Run: run, Resumed: save, State: state}})
			synctest.Wait()
			payout, _ := p.Payout(run)
			return payout.Status
		}
		assert.Equal(t, Saved, end(1, demo.Lost, coop.Resumed{}))
		assert.Equal(t, PaidBefore, end(2, demo.Won, coop.Resumed{Run: 1, Step: 100, First: 1}))
		assert.Equal(t, PaidBefore, end(3, demo.Won, coop.Resumed{Run: 2, Step: 200, First: 1}))

		assert.Equal(t, Saved, end(4, demo.Finished, coop.Resumed{Run: 1, Step: 100, First: 1}))
		assert.Equal(t, PaidBefore, end(5, demo.Finished, coop.Resumed{Run: 1, Step: 100, First: 1}))
		assert.Equal(t, Saved, end(6, demo.Finished, coop.Resumed{Run: 4, Step: 200, First: 1}))
	})
}
