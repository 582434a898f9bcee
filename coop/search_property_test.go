package coop_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/testing/testgame"
)

// journey spells the events of matchmaking with a letter each.
func journey(p *player) (letters string) {
	for _, e := range p.Events {
		switch e := e.(type) {
		case coop.Searching:
			letters += "s"
		case coop.SearchEnded:
			letters += "e"
		case coop.Matched:
			letters += "M"
		case coop.Started:
			letters += "S"
		case coop.Returned:
			letters += "R"
		case coop.Failed:
			letters += map[bool]string{true: "f", false: "(the party failed: " + e.Message + ")"}[e.Matched]
		}
	}
	return letters
}

func TestWhateverHappensEveryPartyEndsUpTogether(t *testing.T) {
	playlist := coop.Playlist{Teams: 2, Bots: true, Patience: time.Second, Timeout: 5 * time.Second}
	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			inBothPresets(t, func(t *testing.T, a *arena) {
				random, parties := rand.New(rand.NewPCG(seed, 0)), []party{a.party(2), a.party(2), a.party(1), a.party(1)}
				all := slices.Concat(parties...)
				for range 60 {
					p := all[random.IntN(len(all))]
					switch n := random.IntN(20); {
					case n < 9:
						require.NoError(t, p.Search(coop.SearchOptions{Playlist: playlist}))
					case n < 11:
						p.CancelSearch()
					case n < 17:
						p.ReturnToParty()
					case n < 19:
						p.Press(testgame.ButtonFinish)
					default:
						a.Network.RestartServer()
					}
					a.Advance(time.Duration(random.IntN(1<<random.IntN(11))) * ms)
				}
				for range 30 {
					for _, p := range all {
						p.CancelSearch()
						p.ReturnToParty()
					}
					a.Advance(400 * ms)
				}
				for _, p := range all {
					require.Regexp(t, `^(s+e|s*M(Sf?|f)?R)*$`, journey(p))
				}
				for _, p := range parties {
					a.together(p...)
				}
			})
		})
	}
}
