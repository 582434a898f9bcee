package career_test

import (
	"context"
	"fmt"
	"log"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/career"
	"github.com/coopkit/coopkit/testing/profiletest"
	"github.com/coopkit/coopkit/testing/testgame"
)

var rules = career.Rules{
	Reward: func(r flow.Result) career.Reward {
		return career.Reward{
			Experience: 30 * int64(r.Steps), Unlocks: []string{"veteran"},
			Changes: []profile.Change{profile.Earn("coins", 10)},
		}
	},
	Rank: func(experience int64) int { return int(experience / 100) },
}

func Example() {
	p, err := profile.Open(context.Background(), profiletest.NewStore(), profile.Options{})
	if err != nil {
		log.Fatal(err)
	}
	c, err := coop.NewClient(testgame.Rules{Steps: 5}, coop.Options{Identity: p})
	if err != nil {
		log.Fatal(err)
	}
	f := flow.Install(c, flow.Options{Services: career.New(p, rules).Services(), PreMatch: -1, PostMatch: -1})
	f.Request(flow.EventReady)
	f.Deploy()

	for playing := true; playing; time.Sleep(time.Second / 60) {
		for range c.Update(coop.Controls{}) {
			// The run's events are still the game's.
		}
		for n := range f.News() {
			if report, ok := n.(flow.Report); ok {
				fmt.Printf("%+v\n", report.Earnings)
				playing = false
			}
		}
	}
	<-c.Leave()
	fmt.Println(p.Balance("coins"), p.Runs(), p.Close())
	// Output:
	// {Experience:150 RankGained:1 Unlocks:[veteran]}
	// 10 1 <nil>
}

func TestARunPaysOnceAcrossARestart(t *testing.T) {
	var posts []error
	rules := rules
	rules.Posted = func(_ flow.Result, _ profile.Ticket, err error) { posts = append(posts, err) }
	store := profiletest.NewStore()
	open := func() (*profile.Profile, *career.Career) {
		p, err := profile.Open(t.Context(), store, profile.Options{})
		require.NoError(t, err)
		return p, career.New(p, rules)
	}
	run := func(id coop.RunID) flow.Result { return flow.Result{Ending: coop.Ending{Run: id, Steps: 2}} }

	p, c := open()
	assert.Equal(t, flow.Earnings{Experience: 60, Unlocks: []string{"veteran"}}, c.Award(run(1)))
	assert.Zero(t, c.Award(run(1)))
	require.NoError(t, p.Close())

	p, c = open()
	assert.Zero(t, c.Award(run(1)))
	assert.Equal(t, flow.Earnings{Experience: 60, RankGained: 1}, c.Award(run(2)))
	require.NoError(t, p.Close())
	assert.Zero(t, c.Award(run(3)))
	assert.Equal(t, []error{nil, nil, profile.ErrClosed}, posts)
	assert.Equal(t, []int64{20, 120, 2}, []int64{p.Balance("coins"), p.Experience(), p.Runs()})
}

func TestEachRuleIsOptional(t *testing.T) {
	p, err := profile.Open(t.Context(), profiletest.NewStore(), profile.Options{})
	require.NoError(t, err)
	bare := career.New(p, career.Rules{})
	assert.Nil(t, bare.Services().Loadout)
	assert.Zero(t, bare.Award(flow.Result{Ending: coop.Ending{Run: 1}}))

	runs := func(p *profile.Profile) []byte { return []byte{byte(p.Runs())} }
	assert.Equal(t, []byte{1}, career.New(p, career.Rules{Loadout: runs}).Services().Loadout.Loadout())
	require.NoError(t, p.Close())
}
