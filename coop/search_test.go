package coop_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

func TestTwoClientsWithNoSeatFindEachOther(t *testing.T) {
	inBothPresets(t, func(t *testing.T, a *arena) {
		one, two := a.Add(a.rules, coop.Options{}), a.Add(a.rules, coop.Options{})
		a.search(coop.Playlist{Players: 2, Settings: []byte("caves")}, party{one}, party{two})
		assert.Less(t, a.playing(one, two), 2*time.Second)
		assert.Equal(t, "caves", two.State().Settings)
		assert.Equal(t, coop.Started{Run: latest[coop.Started](one).Run, Slot: 1, Slots: []rules.Slot{1}, Names: []string{"Host", "Guest 2"}, Keys: keysOf(nobody, nobody)}, latest[coop.Started](two))
		assert.True(t, two.Lobby().Matched)
		assert.Equal(t, 2, two.Lobby().MaxPlayers)
	})
}

func TestPartiesPlayTwiceAndStayTogether(t *testing.T) {
	inBothPresets(t, func(t *testing.T, a *arena) {
		first, second := a.party(2), a.party(2)
		code, all := first[0].Lobby().Code, slices.Concat(first, second)
		var seeds []uint64
		for range 2 {
			a.search(coop.Playlist{Players: 4, Teams: 2}, first, second)
			a.playing(all...)
			assert.Equal(t, []rules.Team{0, 0, 1, 1}, []rules.Team{teamOf(all[0]), teamOf(all[1]), teamOf(all[2]), teamOf(all[3])})
			seeds = append(seeds, all[0].State().Seed)
			a.finish(all...)
			a.goBack(first[0], first[1], second[1], second[0])
			assert.Less(t, a.together(first...)+a.together(second...), time.Second)
		}
		assert.NotEqual(t, seeds[0], seeds[1])
		assert.Equal(t, code, first[1].Lobby().Code)
		assert.Equal(t, coop.RoleHost, second[0].Lobby().Role)
		for _, p := range all {
			assert.Empty(t, eventsOf[coop.Failed](p))
			assert.LessOrEqual(t, len(eventsOf[coop.Seated](p)), 1, "the party's token is the only one")
		}
	})
}

func TestTheWholePartySeesTheTimeAndThePlayersFound(t *testing.T) {
	a := newArena(t, 0)
	pair, solo := a.party(2), a.party(1)
	playlist := coop.Playlist{Name: "four", Patience: time.Minute}
	a.search(playlist, pair)
	a.Advance(2200 * ms)
	a.search(playlist, solo)
	a.Advance(time.Second)
	at := func(seconds time.Duration, found int) coop.Searching {
		return coop.Searching{Playlist: "four", Waited: seconds * time.Second, Found: found, Players: 4}
	}
	for _, p := range pair {
		assert.Equal(t, []coop.Searching{at(0, 2), at(1, 2), at(2, 2), at(2, 3), at(3, 3)}, eventsOf[coop.Searching](p))
	}
	solo[0].Leave()
	a.Advance(500 * ms)
	assert.Equal(t, 2, latest[coop.Searching](pair[1]).Found)
}

func TestBotsFillEveryTeamAfterThePatience(t *testing.T) {
	a := newArena(t, 0)
	pair := a.party(2)
	a.search(coop.Playlist{Teams: 2, Bots: true, Patience: 3 * time.Second}, pair)
	assert.InDelta(t, 3.7, a.playing(pair...).Seconds(), 0.7)
	for slot, p := range pair[1].State().Players {
		assert.Equal(t, slot >= 2, p.Bot)
		assert.EqualValues(t, slot/2, p.Team)
	}
	assert.Len(t, pair[1].State().Players, 4)
}

func TestAnOpenSlotIsFilledOnItsTeam(t *testing.T) {
	a := newArena(t, rules.Resilient)
	playlist := coop.Playlist{Teams: 2, Patience: time.Second}
	pair, solo, late := a.party(2), a.party(1), a.party(1)
	a.search(playlist, pair, solo)
	a.playing(pair[0], pair[1], solo[0])
	a.search(playlist, late)
	a.playing(pair[0], late[0])
	assert.Equal(t, coop.Matched{Team: 1, Running: true}, latest[coop.Matched](late[0]))
	assert.EqualValues(t, 1, pair[1].State().Players[3].Team)
	assert.EqualValues(t, 1, late[0].State().Players[2].Team)

	t.Log("but not by the party that left it, nor once the run has ended")
	a.goBack(late...)
	a.search(playlist, late)
	a.Advance(2 * time.Second)
	a.finish(pair[0], pair[1], solo[0])
	other := a.party(1)
	a.search(playlist, other)
	a.playing(late[0], other[0])
	assert.False(t, latest[coop.Matched](other[0]).Running)
}

func TestBotsKeepTheirSlotsAndALeaversIsFilled(t *testing.T) {
	a := newArena(t, rules.Resilient)
	playlist := coop.Playlist{Bots: true, MinPlayers: 2, Patience: time.Second}
	pair, late := a.party(2), a.party(1)
	a.search(playlist, pair)
	a.playing(pair...)
	a.search(playlist, late)
	a.Advance(2 * time.Second)
	assert.Empty(t, eventsOf[coop.Matched](late[0]))
	pair[1].Leave()
	a.playing(pair[0], late[0])
}

func TestASearchThatComesToNothingLeavesThePartyInItsLobby(t *testing.T) {
	inBothPresets(t, func(t *testing.T, a *arena) {
		pair := a.party(2)
		a.search(coop.Playlist{}, pair)
		pair[1].CancelSearch()
		a.Advance(time.Second)
		assert.Empty(t, eventsOf[coop.SearchEnded](pair[0]), "a guest cannot cancel")
		pair[0].CancelSearch()
		a.searchEnds(coop.SearchCancelled, pair...)

		a.search(coop.Playlist{Timeout: 2 * time.Second}, pair)
		assert.InDelta(t, 2, a.searchEnds(coop.SearchTimeout, pair...).Seconds(), 0.1)

		a.search(coop.Playlist{Players: 2, Teams: 2}, pair)
		a.searchEnds(coop.SearchUnfillable, pair...)
		assert.Zero(t, a.together(pair...))

		a.search(coop.Playlist{}, pair)
		pair[0].Start()
		a.searchEnds(coop.SearchCancelled, pair...)
		a.playing(pair...)
	})
}

func TestASearchMayFollowACancelAtOnce(t *testing.T) {
	a := newArena(t, 0)
	one, two := a.party(1), a.party(1)
	a.search(coop.Playlist{Name: "other"}, one)
	one[0].CancelSearch()
	a.search(duel, one, two)
	a.playing(one[0], two[0])
	assert.Equal(t, coop.SearchCancelled, latest[coop.SearchEnded](one[0]).Reason)
}

func TestASearchWithNoServerIsDropped(t *testing.T) {
	a := newArena(t, 0)
	p := a.Add(a.rules, coop.Options{})
	p.Host(coop.HostOptions{Offline: true})
	a.search(duel, party{p})
	assert.Equal(t, signal.Unreachable, latest[coop.SearchEnded](p).Cause)
	a.searchEnds(coop.SearchDropped, p)
}

func TestOnlyEqualGamesMeet(t *testing.T) {
	a := newArena(t, 0)
	one, far := a.party(1), a.party(1)
	other := a.Add(variant{spec: func(s *rules.Spec) { s.Version = "other" }}, coop.Options{})
	a.search(duel, one, party{other})
	require.NoError(t, far[0].Search(coop.SearchOptions{Playlist: duel, Region: "mars"}))
	a.Advance(2 * time.Second)
	for _, p := range []*player{one[0], far[0], other} {
		assert.Equal(t, coop.Searching{Playlist: "duel", Waited: time.Second, Found: 1, Players: 2}, eventsOf[coop.Searching](p)[1])
		assert.Empty(t, eventsOf[coop.Matched](p))
	}
}

func TestAManualStartWaitsForTheHost(t *testing.T) {
	a := newArena(t, 0)
	one, two := a.party(1), a.party(1)
	a.search(coop.Playlist{Players: 2, ManualStart: true}, one, two)
	a.Until("all have shown up", func() bool { return one[0].Lobby().Matched && one[0].Lobby().CanStart })
	a.Advance(time.Second)
	assert.Equal(t, coop.PhaseLobby, two[0].Phase())
	one[0].Start()
	a.playing(one[0], two[0])
	seed := two[0].State().Seed

	a.finish(one[0], two[0])
	one[0].Rematch()
	a.Advance(time.Second)
	one[0].Start()
	a.playing(one[0], two[0])
	assert.NotEqual(t, seed, two[0].State().Seed)
}

func TestWrongSearchOptionsAreRefused(t *testing.T) {
	a := newArena(t, 0)
	p := a.Add(a.rules, coop.Options{})
	for want, options := range map[string]coop.SearchOptions{
		"Players must be from 2 to 4, not 5":    {Playlist: coop.Playlist{Players: 5}},
		"4 players do not make 3 even teams":    {Playlist: coop.Playlist{Teams: 3}},
		"MinPlayers must be from 2 to 4, not 1": {Playlist: coop.Playlist{MinPlayers: 1}},
		"Timeout must be from 1ms to 1h0m0s":    {Playlist: coop.Playlist{Timeout: -1}},
		"settings of 1025 bytes":                {Playlist: coop.Playlist{Settings: make([]byte, 1025)}},
		"Skill must be from 0 to 10000, not -1": {Skill: -1},
		"a region is at most 64 bytes of UTF-8": {Region: "\xff"},
	} {
		assert.ErrorContains(t, p.Search(options), want)
	}
	assert.Equal(t, coop.PhaseIdle, p.Phase())
}
