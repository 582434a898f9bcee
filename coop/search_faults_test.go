package coop_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
)

func TestAMatchGoesOnWithoutAPlayerWhoDoesNotShowUp(t *testing.T) {
	for absent, who := range []string{"the chosen host", "a guest"} {
		t.Run(who, func(t *testing.T) {
			inBothPresets(t, func(t *testing.T, a *arena) {
				playlist := coop.Playlist{Players: 3, Bots: true}
				all := slices.Concat(a.party(1), a.party(1), a.party(1))
				a.search(playlist, all[:1], all[1:2])
				late := all[absent]
				late.Frozen = true
				a.search(playlist, all[2:])
				rest := slices.Delete(slices.Clone(all), absent, absent+1)
				assert.Less(t, a.playing(rest...), 12*time.Second)
				assert.True(t, rest[0].State().Players[2].Bot)

				late.Frozen = false
				a.Until("it is turned away", func() bool { return late.Failed().Matched })
				a.together(late)
			})
		})
	}
}

func TestAMatchWithTooFewSendsThemBackToTheirParties(t *testing.T) {
	inBothPresets(t, func(t *testing.T, a *arena) {
		playlist := coop.Playlist{Players: 3, MinPlayers: 3}
		solo, pair := a.party(1), a.party(2)
		a.search(playlist, solo)
		solo[0].Frozen = true
		a.search(playlist, pair)
		assert.Less(t, a.each("they are back", pair, func(p *player) bool { return len(eventsOf[coop.Returned](p)) > 0 }), 12*time.Second)
		for _, p := range pair {
			assert.Equal(t, coop.ReasonLeftOut, p.Failed().Reason)
			assert.Contains(t, p.Failed().Message, "too few")
		}
		a.together(pair...)
	})
}

func TestACancelThatCrossesTheMatchEndsTheSameForTheWholeParty(t *testing.T) {
	outcomes := map[bool]bool{}
	for wait := time.Duration(0); wait < 300*ms; wait += 24 * ms {
		a := newArena(t, 0)
		pair, solo := a.party(2), a.party(1)
		a.search(coop.Playlist{Players: 3}, solo, pair)
		a.Advance(wait)
		pair[0].CancelSearch()
		a.Advance(time.Second)
		matched := len(eventsOf[coop.Matched](solo[0])) > 0
		if outcomes[matched] = true; matched {
			a.playing(solo[0], pair[0], pair[1])
			assert.Empty(t, eventsOf[coop.SearchEnded](pair[0]))
		} else {
			a.searchEnds(coop.SearchCancelled, pair...)
		}
	}
	assert.Len(t, outcomes, 2)
}

func TestAStartThatCrossesTheMatchLeavesThePartyWhole(t *testing.T) {
	for wait := time.Duration(0); wait < 300*ms; wait += 24 * ms {
		a := newArena(t, 0)
		pair, solo := a.party(2), a.party(1)
		a.search(coop.Playlist{Players: 3}, solo, pair)
		a.Advance(wait)
		pair[0].Start()
		a.playing(pair...)
		if pair[0].Lobby().Matched {
			a.goBack(pair...)
			assert.Less(t, a.together(pair...), time.Second)
		}
	}
}

func TestASearchOutlivesThePartysHost(t *testing.T) {
	inBothPresets(t, func(_ *testing.T, a *arena) {
		pair, solo := a.party(2), a.party(1)
		playlist := coop.Playlist{Players: 3, Patience: 2 * time.Second}
		a.search(playlist, pair)
		pair[0].Leave()
		a.search(playlist, solo)
		a.playing(pair[1], solo[0])
	})
}

func TestASearchWaitsForAMemberWhoIsStillInAMatch(t *testing.T) {
	inBothPresets(t, func(t *testing.T, a *arena) {
		pair := a.party(2)
		a.search(duel, pair)
		a.playing(pair...)
		a.finish(pair...)
		pair[0].ReturnToParty()
		a.search(duel, pair)
		a.Advance(2 * time.Second)
		assert.True(t, pair[0].Lobby().Players[1].Playing)
		assert.Len(t, eventsOf[coop.Matched](pair[0]), 1)
		pair[1].ReturnToParty()
		a.Advance(time.Second)
		a.playing(pair...)
		assert.Len(t, eventsOf[coop.Matched](pair[1]), 2)
	})
}

func TestAPartyOutlivesAHostWhoLeavesInMidMatch(t *testing.T) {
	inBothPresets(t, func(t *testing.T, a *arena) {
		solo, trio := a.party(1), a.party(3)
		a.search(coop.Playlist{}, solo, trio)
		a.playing(slices.Concat(solo, trio)...)
		trio[0].Leave()
		a.Advance(time.Second)
		a.goBack(trio[2], trio[1])
		assert.Less(t, a.together(trio[1:]...), time.Second)
	})
}

func TestAMatchLoadsItsPlaylistsSettingsAndIsTornDownOnReturn(t *testing.T) {
	a := newArena(t, 0)
	var all []*player
	loaders := []*slowMatch{{ticks: 10}, {ticks: 2 * ticksASecond}}
	for _, loader := range loaders {
		all = append(all, a.Add(mapped{}, coop.Options{Match: loader}))
	}
	a.search(coop.Playlist{Players: 2, Settings: []byte("cave")}, all[:1], all[1:])
	assert.Greater(t, a.playing(all...), 2*time.Second)
	assert.Equal(t, "on cave", all[1].State().Settings)
	a.goBack(all...)
	assert.False(t, loaders[0].live || loaders[1].live)
}

func TestAPartyOutlivesAHostWhoCrashesInMidMatch(t *testing.T) {
	inBothPresets(t, func(t *testing.T, a *arena) {
		solo, trio := a.party(1), a.party(3)
		a.search(coop.Playlist{}, solo, trio)
		a.playing(slices.Concat(solo, trio)...)
		trio[0].Kill()
		a.goBack(trio[1:]...)
		took := a.each("another hosts the party", trio[1:], func(p *player) bool {
			host := p.Lobby().Players[0]
			return !p.Lobby().Matched && host.ID == trio[1].Lobby().Self && p.Lobby().Players[len(p.Lobby().Players)-1].Linked
		})
		assert.Less(t, took, a.limit(31*time.Second, time.Second))
	})
}

func TestAMatchIsNotStuckWithAHostWhoComesAndFreezes(t *testing.T) {
	inBothPresets(t, func(t *testing.T, a *arena) {
		solo, pair := a.party(1), a.party(2)
		a.search(coop.Playlist{Players: 3}, solo, pair)
		a.Until("the host has come", func() bool { return solo[0].Lobby().Matched })
		solo[0].Frozen = true
		took := a.each("they play or are back", pair, func(p *player) bool {
			return p.Phase() == coop.PhaseRunning || len(eventsOf[coop.Returned](p)) > 0
		})
		assert.Less(t, took, a.limit(26*time.Second, 8*time.Second))
	})
}

func TestAFailedMatchReturnsToTheParty(t *testing.T) {
	a := newArena(t, 0)
	solo, pair := a.party(1), a.party(2)
	a.search(coop.Playlist{Players: 3}, solo, pair)
	a.playing(solo[0], pair[0], pair[1])
	solo[0].Leave()
	a.together(pair...)
	assert.Equal(t, coop.ReasonHostLost, pair[1].Failed().Reason)
	assert.True(t, pair[1].Failed().Matched)
}

func TestThePartysTokenBringsARestartedProgramBackToItsMatch(t *testing.T) {
	a := newArena(t, rules.Resilient)
	solo, pair := a.party(1), a.party(2)
	a.search(coop.Playlist{Players: 3}, solo, pair)
	a.playing(solo[0], pair[0], pair[1])
	slot := pair[0].Debug().Slot
	pair[0].Kill()
	again := a.Add(a.rules, coop.Options{})
	again.Join("", coop.JoinOptions{Token: pair[0].Token()})
	a.playing(solo[0], again)
	assert.Equal(t, slot, again.Debug().Slot)
	a.goBack(again, pair[1])
	a.together(again, pair[1])
}

func TestASearchKeepsItsAgeThroughARestart(t *testing.T) {
	inBothPresets(t, func(t *testing.T, a *arena) {
		pair := a.party(2)
		a.search(coop.Playlist{Bots: true, Patience: 8 * time.Second}, pair)
		a.Advance(4 * time.Second)
		a.Network.RestartServer()
		assert.InDelta(t, 4.7, a.playing(pair...).Seconds(), 0.7)
		assert.Empty(t, eventsOf[coop.SearchEnded](pair[1]))
	})
}

func TestARestartAtAnyMomentOfMatchingIsSurvived(t *testing.T) {
	for wait := time.Duration(0); wait < 600*ms; wait += 36 * ms {
		t.Run(fmt.Sprint(wait), func(t *testing.T) {
			inBothPresets(t, func(t *testing.T, a *arena) {
				solo, pair := a.party(1), a.party(2)
				a.search(coop.Playlist{Players: 3}, solo)
				require.NoError(t, pair[0].Search(coop.SearchOptions{Playlist: coop.Playlist{Players: 3}}))
				a.Advance(wait)
				a.Network.RestartServer()
				assert.Less(t, a.playing(solo[0], pair[0], pair[1]), 8*time.Second)
				assert.Len(t, eventsOf[coop.Matched](pair[1]), 1)
				assert.Len(t, pair[1].State().Players, 3)
			})
		})
	}
}

func TestAPartyOutlivesALongOutageInMidMatch(t *testing.T) {
	inBothPresets(t, func(t *testing.T, a *arena) {
		solo, pair := a.party(1), a.party(2)
		a.search(coop.Playlist{Players: 3}, solo, pair)
		a.playing(solo[0], pair[0], pair[1])
		a.Network.SetServerDown(true)
		a.Advance(35 * time.Second)
		a.finish(solo[0], pair[0], pair[1])
		a.goBack(pair...)
		a.Network.SetServerDown(false)
		assert.Less(t, a.together(pair...), 8*time.Second)
		assert.Empty(t, eventsOf[coop.Failed](pair[1]))
	})
}

func TestASearchThatWasCancelledWithNoServerStaysCancelled(t *testing.T) {
	a := newArena(t, rules.Resilient)
	pair, solo := a.party(2), a.party(1)
	a.search(coop.Playlist{Players: 3}, pair)
	a.Advance(time.Second)
	a.Network.SetServerDown(true)
	a.Advance(100 * ms)
	a.search(coop.Playlist{Players: 3}, solo)
	pair[0].CancelSearch()
	assert.Less(t, a.searchEnds(coop.SearchCancelled, pair[0]), 100*ms)
	a.Network.SetServerDown(false)
	a.searchEnds(coop.SearchCancelled, pair[1])
	a.Advance(time.Second)
	assert.Empty(t, eventsOf[coop.Matched](solo[0]))
}
