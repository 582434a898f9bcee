package flow_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/testing/testgame"
)

func TestAPartyWalksTheWholeJourneyTwice(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		w := newWorld(t, r)
		party := w.party(3, flow.Options{Replay: func() string { return "last.replay" }})
		host, code := party[0], party[0].Snapshot().Room.Code
		w.bring(flow.StateParty, party)
		require.True(t, host.Deploy())
		w.finish(party...)
		require.True(t, host.Deploy())
		w.finish(party...)
		require.True(t, host.Request(flow.EventRematch))
		w.finish(party...)
		host.Request(flow.EventToLobby)
		w.requireTogether(party...)

		want := slices.Concat([]string{"party:party", "play:lobby"}, oneMatch, []string{"toLobby:lobby"}, oneMatch,
			[]string{"rematch:loading"}, oneMatch[2:], []string{"toLobby:lobby"})
		for _, p := range party {
			assert.Equal(t, want, p.trail())
			assert.Empty(t, p.faults())
			assert.Equal(t, 3, p.starts())
			assert.Equal(t, code, p.Snapshot().Room.Code)
			assert.Equal(t, 3, p.Snapshot().Rank)
			reports := newsOf[flow.Report](&p.screens)
			require.Len(t, reports, 3)
			for i, report := range reports {
				assert.Equal(t, host.bank.paid[i].Run, report.Run)
				assert.Equal(t, flow.Earnings{Experience: 100, RankGained: 1, Unlocks: []string{"hat"}}, report.Earnings)
				assert.Equal(t, "last.replay", report.Replay)
				assert.Len(t, report.State.(*testgame.Game).Players, 3)
			}
			assert.NotEqual(t, reports[0].Run, reports[1].Run)
		}
	})
}

func TestPlayingAloneIsTheSameJourney(t *testing.T) {
	w := newWorld(t, classic)
	p := w.add(flow.Options{Setup: flow.Setup{Room: coop.HostOptions{Offline: true}, Bots: 2, Search: &coop.SearchOptions{}}})
	require.True(t, p.Deploy())
	w.finish(p)
	assert.Equal(t, slices.Concat([]string{"ready:mainMenu", "play:lobby"}, oneMatch), p.trail())
	assert.Len(t, p.client.State().Players, 3)
	assert.Subset(t, p.Snapshot().Fallbacks, []flow.Service{flow.ServiceNetwork, flow.ServiceMatchmaking})
	p.Request(flow.EventToMenu)
	assert.Equal(t, coop.PhaseIdle, p.client.Phase())
}

func TestNoStepIsSimulatedBeforeTheCountdownEndsEvenInAHiddenTab(t *testing.T) {
	w := newWorld(t, classic)
	party := w.party(2, flow.Options{})
	party[0].client.Hidden = true
	w.bring(flow.StatePreMatch, party)
	w.Advance(2900 * time.Millisecond)
	for _, p := range party {
		assert.Nil(t, p.client.State())
	}
	w.Advance(500 * time.Millisecond)
	for _, p := range party {
		assert.NotZero(t, p.client.Stats().Step)
		assert.Equal(t, []flow.Countdown{
			{flow.StatePreMatch, 3, 3, "Starting in"}, {flow.StatePreMatch, 2, 3, "Starting in"}, {flow.StatePreMatch, 1, 3, "Starting in"},
		}, newsOf[flow.Countdown](&p.screens))
		progress := newsOf[flow.LoadProgress](&p.screens)
		assert.Equal(t, coop.LoadingPlayer{ID: 2, Name: "Guest 2", Progress: 1, Ready: true}, progress[len(progress)-1].Players[1])
	}
}

func TestASnapshotHasAllThatAScreenDraws(t *testing.T) {
	w := newWorld(t, classic)
	party := w.party(2, flow.Options{
		Setup:     flow.Setup{Room: coop.HostOptions{Name: "Ada", Settings: []byte("cave"), Loadout: []byte("axe")}},
		GuestsMay: []flow.Event{flow.EventSearch, flow.EventLeave},
		Describe:  func(settings []byte) (string, string) { return "survival", string(settings) },
	})
	host, guest := party[0].Snapshot(), party[1].Snapshot()
	assert.Equal(t, []byte("axe"), host.Loadout)
	assert.Equal(t, []flow.Event{"search", "party", "leave"}, host.Events)
	assert.Equal(t, "Ada", guest.Room.Players[0].Name)
	assert.Equal(t, flow.Snapshot{
		State: flow.StateLobby, Label: "Lobby", Screen: "lobby", Status: "2 of 4 players", Events: []flow.Event{"search", "leave"},
		Room: party[1].client.Lobby(), Self: 2, Host: 1, Connection: flow.ConnectionOnline, Mode: "survival", Map: "cave",
		Previous: flow.StateMainMenu, PartySize: 2, Humans: 2, Elapsed: guest.Elapsed, Fallbacks: []flow.Service{flow.ServiceLoadout},
	}, guest)
}

func TestAGuestMovesOthersOnlyIfTheHostAllows(t *testing.T) {
	w := newWorld(t, classic)
	party := w.party(3, flow.Options{GuestsMay: []flow.Event{flow.EventSearch, flow.EventAbort}})
	for range 100 {
		party[1].Request(flow.EventParty)
	}
	w.Advance(500 * time.Millisecond)
	assert.Empty(t, party[0].trail())
	assert.Equal(t, []flow.Notice{{Text: "Guest 2 asks for: party"}}, newsOf[flow.Notice](&party[0].screens))

	party[1].Deploy()
	w.reach(flow.StatePreMatch, party...)
	party[2].Request(flow.EventAbort)
	w.requireTogether(party...)
}

// landsAlone is where a guest ends up, from each state, once it has no host.
var landsAlone = map[flow.State]flow.State{
	"party": "party", "lobby": "lobby", "loading": "lobby", "preMatch": "lobby",
	"live": "afterAction", "postMatch": "afterAction", "afterAction": "afterAction",
}

func TestAGuestCanWalkAwayFromEveryState(t *testing.T) {
	for state, lands := range landsAlone {
		t.Run(string(state), func(t *testing.T) {
			w := newWorld(t, resilient)
			party := w.party(3, flow.Options{})
			w.bring(state, party)
			guest := party[2]
			require.True(t, guest.WalkAway())
			w.Advance(200 * time.Millisecond)
			assert.Equal(t, lands, guest.State())
			assert.Equal(t, state, party[0].State())
			assert.Len(t, party[0].Snapshot().Room.Players, 2)
			if state == flow.StateLive {
				guest.requireOneAbandonedReport(t)
				report := guest.Snapshot().Report
				assert.NotZero(t, report.Run)
				require.Len(t, report.Keys, 3)
				assert.Equal(t, party[0].Snapshot().Room.Players[1].Key, report.Keys[1])
				assert.NotZero(t, report.Keys[1])
			}
			require.True(t, guest.Deploy())
			w.finish(guest)
			assert.Len(t, guest.client.State().Players, 1)
			assert.Empty(t, guest.faults())
		})
	}
}

func TestDisbandingSendsAllToTheMenu(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		w := newWorld(t, r)
		party := w.party(3, flow.Options{})
		w.bring(flow.StateParty, party)
		party[0].Request(flow.EventDisband)
		w.reach(flow.StateMainMenu, party...)
		for _, p := range party {
			assert.Equal(t, []string{"party:party", "disband:mainMenu"}, p.trail())
			assert.Empty(t, p.faults())
		}
	})
}

func TestALateJoinerLoadsBeforeItIsLive(t *testing.T) {
	w := newWorld(t, resilient)
	party := w.party(2, flow.Options{})
	w.bring(flow.StateLive, party)
	late := w.add(flow.Options{})
	late.Join(string(party[0].Snapshot().Room.Code), coop.JoinOptions{})
	w.reach(flow.StateLoading, late)
	assert.Zero(t, late.starts())
	w.finish(late, party[0], party[1])
	require.Len(t, late.bank.paid, 1)
	assert.Equal(t, party[0].bank.paid[0].Run, late.bank.paid[0].Run)
}

type pack struct{ holds string }

func (p *pack) Loadout() []byte { return []byte(p.holds) }

func TestEachMatchTakesTheLoadoutOfItsTime(t *testing.T) {
	w := newWorld(t, classic)
	kit := &pack{"stick"}
	party := w.party(2, flow.Options{Services: flow.Services{Loadout: kit}})
	for _, next := range []string{"sword", "bow"} {
		party[0].Deploy()
		w.finish(party...)
		for _, p := range party[1].client.State().Players {
			assert.Equal(t, kit.holds, p.Loadout)
		}
		kit.holds = next
	}
}

func TestASpectatorFollowsTheJourneyAndEarnsNothing(t *testing.T) {
	w := newWorld(t, resilient)
	party := w.party(2, flow.Options{})
	watcher := w.add(flow.Options{})
	watcher.Join(string(party[0].Snapshot().Room.Code), coop.JoinOptions{Spectate: true})
	party[0].Deploy()
	w.finish(party[0], party[1], watcher)
	assert.Len(t, newsOf[flow.Report](&watcher.screens), 1)
	assert.Empty(t, watcher.bank.paid)
}
