package flow_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/testing/testgame"
)

func (w *world) requireWaiting(guest, host *player) {
	w.t.Helper()
	w.Advance(30 * time.Second)
	s := guest.Snapshot()
	require.Empty(w.t, guest.faults())
	require.Equal(w.t, flow.StateLobby, s.State)
	assert.Equal(w.t, host.Snapshot().Room.Code, s.Room.Code)
	assert.Equal(w.t, flow.ConnectionOnline, s.Connection)
	assert.Equal(w.t, "Waiting for the party to finish its match", s.Status)
}

func TestAGuestWhoLeavesAMatchWaitsInItsPartysLobby(t *testing.T) {
	for state, request := range map[flow.State]flow.Event{flow.StateLoading: "abort", flow.StatePreMatch: "abort", flow.StateLive: "abandon"} {
		t.Run(string(state), func(t *testing.T) {
			eachPreset(t, func(t *testing.T, r testgame.Rules) {
				for _, size := range []int{2, 3} {
					w := newWorld(t, r)
					party := w.party(size, flow.Options{})
					w.bring(state, party)
					guest, rest := party[size-1], party[:size-1]
					require.True(t, guest.Request(request))
					if state == flow.StateLive {
						guest.requireOneAbandonedReport(t)
						require.True(t, guest.Request(flow.EventToLobby))
					}
					w.requireWaiting(guest, party[0])
					w.finish(rest...)
					assert.Empty(t, guest.bank.paid)

					party[0].Request(flow.EventRematch)
					w.finish(party...)
					assert.Len(t, guest.bank.paid, 1)
					assert.Len(t, guest.client.State().Players, size)
				}
			})
		})
	}
}

func TestOneWhoSitsOutKeepsItsSlotInALastingWorldAndCanComeBack(t *testing.T) {
	w := newWorld(t, resilient)
	party := w.party(3, flow.Options{Setup: flow.Setup{Room: coop.HostOptions{KeepSlots: true}}})
	w.bring(flow.StateLive, party)
	guest := party[1]
	guest.Request(flow.EventAbandon)
	guest.Request(flow.EventToLobby)
	w.Advance(time.Second)
	party[0].client.Kill()
	w.requireWaiting(guest, party[2])
	assert.True(t, party[2].client.State().Players[1].Away)

	guest.client.JoinRun()
	w.finish(guest, party[2])
	assert.EqualValues(t, 1, guest.bank.paid[0].Slot)
}

func TestThePartyOutlastsAMatchThatAllHaveLeft(t *testing.T) {
	w := newWorld(t, resilient)
	party := w.party(3, flow.Options{})
	w.bring(flow.StateLive, party)
	for _, guest := range party[1:] {
		guest.Request(flow.EventAbandon)
		guest.Request(flow.EventToLobby)
	}
	party[0].WalkAway()
	w.Advance(10 * time.Second)
	w.requireTogether(party[1:]...)
	hostOf(party[1:]).Deploy()
	w.finish(party[1:]...)
}

func TestAGuestWhoCancelsStaysBehindWhileItsPartyPlaysStrangers(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		w := newWorld(t, r)
		options := flow.Options{Setup: flow.Setup{Search: &coop.SearchOptions{Playlist: coop.Playlist{Players: 3, Patience: time.Hour}}}}
		party, strangers := w.party(2, options), w.party(2, options)
		w.bring(flow.StateMatchmaking, party)
		require.True(t, party[1].Request(flow.EventCancel))
		w.Advance(time.Second)
		assert.Equal(t, flow.StateMatchmaking, party[0].State())

		strangers[0].Deploy()
		w.finish(party[0], strangers[0], strangers[1])
		assert.Equal(t, []int{2, 3}, []int{party[0].Snapshot().PartySize, party[0].Snapshot().Humans})
		assert.Equal(t, "The host is still in a match", party[1].Snapshot().Status)
		party[0].Request(flow.EventToLobby)
		w.requireTogether(party...)
		assert.Empty(t, party[1].faults())
	})
}

func TestAFriendWhoComesDuringTheReportWaitsForTheNextMatch(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		w := newWorld(t, r)
		party := w.party(2, flow.Options{})
		w.bring(flow.StateAfterAction, party)
		friend := w.add(flow.Options{})
		friend.Join(string(party[0].Snapshot().Room.Code), coop.JoinOptions{})
		w.requireWaiting(friend, party[0])
		party[0].Request(flow.EventRematch)
		w.finish(friend, party[0], party[1])
	})
}

func TestAHostsLeavingTakesNoReportAway(t *testing.T) {
	for way, lose := range map[string]func(*player){
		"killed":  func(p *player) { p.client.Kill() },
		"leaving": func(p *player) { p.Request(flow.EventToMenu) },
	} {
		t.Run(way, func(t *testing.T) {
			eachPreset(t, func(t *testing.T, r testgame.Rules) {
				w := newWorld(t, r)
				party := w.party(3, flow.Options{})
				w.bring(flow.StateAfterAction, party)
				rest := party[1:]
				rest[0].trail()
				rest[1].trail()
				lose(party[0])
				w.Advance(time.Minute)
				for _, p := range rest {
					assert.Empty(t, p.trail())
					assert.Empty(t, p.faults())
					assert.NotNil(t, p.Snapshot().Report)
				}
				if r == resilient {
					hostOf(rest).Request(flow.EventRematch)
					w.finish(rest...)
					assert.Len(t, rest[1].bank.paid, 2)
				}
			})
		})
	}
}

func TestPreMatchShowsTheWorldAsItWillStart(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		w := newWorld(t, r)
		party := w.party(2, flow.Options{})
		w.bring(flow.StatePreMatch, party)
		var seed uint64
		for range 2 {
			for i, p := range party {
				require.True(t, p.client.View(func(f coop.Frame[testgame.Game]) {
					assert.True(t, f.Preview)
					assert.Zero(t, f.Current.Steps)
					assert.Len(t, f.Current.Players, 2)
					assert.EqualValues(t, i, f.Local.Slot)
					seed = f.Current.Seed
				}))
			}
			w.Advance(time.Second)
		}
		w.reach(flow.StateLive, party...)
		assert.Equal(t, seed, party[1].client.State().Seed)

		w.finish(party...)
		party[0].Request(flow.EventRematch)
		w.reach(flow.StatePreMatch, party...)
		party[0].Request(flow.EventAbort)
		w.requireTogether(party...)
		assert.False(t, party[1].client.View(func(coop.Frame[testgame.Game]) {}))
	})
}

func TestATransitionSaysWhyAndWhoDecided(t *testing.T) {
	w := newWorld(t, classic)
	party := w.party(2, flow.Options{})
	party[0].loader.err = assert.AnError
	party[0].Deploy()
	w.reach(flow.StateLoading, party...)
	w.reach(flow.StateLobby, party...)
	party[1].Request(flow.EventLeave)
	assert.Equal(t, []flow.Transition{
		{From: "lobby", To: "matchmaking", Event: "search", Reason: "a match was asked for", Number: 3, ByHost: true},
		{From: "matchmaking", To: "loading", Event: "found", Reason: "a match was found", Number: 4, ByHost: true},
		{From: "loading", To: "lobby", Event: "loadFailed", Reason: "The map is broken.", Number: 5, ByHost: true},
		{From: "lobby", To: "mainMenu", Event: "leave", Reason: "the player left the lobby", Number: 6},
	}, newsOf[flow.Transition](&party[1].screens))
	assert.True(t, newsOf[flow.Transition](&party[0].screens)[2].ByHost)
}
