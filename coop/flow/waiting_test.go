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

// inOneMatch returns two parties of two that play each other. Ours has the match's host.
func inOneMatch(w *world) (ours, theirs []*player) {
	ours, theirs, all := twoPairs(w)
	ours[0].Deploy()
	w.Advance(time.Second)
	theirs[0].Deploy()
	w.reach(flow.StateLive, all...)
	return ours, theirs
}

func TestAPartyThatResumesInTheLobbyHasLeftTheQueue(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		w := newWorld(t, r)
		options := queueing(coop.Playlist{MinPlayers: 4})
		party, others := w.party(3, options), w.party(2, options)
		w.bring(flow.StateMatchmaking, party)
		party[0].WalkAway()
		w.Advance(5 * time.Second)
		others[0].Deploy()
		w.Advance(5 * time.Second)
		for _, p := range party[1:] {
			require.Equal(t, []string{"search:matchmaking", "hostLost:migrating", "resumeLobby:lobby"}, p.trail())
		}
		hostOf(party[1:]).Deploy()
		w.finish(party[1], party[2], others[0], others[1])
	})
}

func TestASearchThatTheFlowDidNotBeginIsShownAndCanBeCancelled(t *testing.T) {
	w := newWorld(t, classic)
	party := w.party(2, flow.Options{})
	for range 2 {
		require.NoError(t, party[0].client.Search(coop.SearchOptions{Playlist: coop.Playlist{MinPlayers: 4}}))
		w.reach(flow.StateMatchmaking, party...)
		require.True(t, party[0].Request(flow.EventCancel))
		w.requireTogether(party...)
		for _, p := range party {
			assert.Equal(t, []string{"search:matchmaking", "cancel:lobby"}, p.trail())
		}
	}
}

func TestAPrivateMatchWaitsForAMemberWhoIsStillAmongStrangers(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		w := newWorld(t, r)
		ours, theirs := inOneMatch(w)
		theirs[0].Request(flow.EventAbandon)
		w.Advance(time.Second)
		theirs[0].client.SetBots(1)
		require.True(t, theirs[0].Request(flow.EventRematch))
		w.Advance(10 * time.Second)
		assert.Equal(t, flow.StateLoading, theirs[0].State())
		w.finish(ours[0], ours[1], theirs[1])
		theirs[1].Request(flow.EventToLobby)
		w.finish(theirs...)
		assert.Len(t, theirs[1].client.State().Players, 3)
		assert.Empty(t, theirs[1].faults())
	})
}

func TestAMemberWhoIsHomeBeforeItsLeaderIsToldWhyItWaits(t *testing.T) {
	w := newWorld(t, classic)
	_, theirs := inOneMatch(w)
	theirs[1].Request(flow.EventAbandon)
	w.Advance(time.Second)
	assert.Equal(t, "The host is still in a match", theirs[1].Snapshot().Status)
}

func TestOneWhoJoinsInTheCountdownDoesNotHoldUpTheStart(t *testing.T) {
	w := newWorld(t, resilient)
	party := w.party(2, flow.Options{})
	w.bring(flow.StatePreMatch, party)
	late := w.add(flow.Options{})
	late.loader.ticks = 2000
	late.Join(string(party[0].Snapshot().Room.Code), coop.JoinOptions{})
	w.Advance(3500 * time.Millisecond)
	for _, p := range party {
		require.Equal(t, 1, p.starts())
	}
	assert.Equal(t, flow.StateLoading, late.State())
	w.finish(party[0], party[1], late)
	assert.Len(t, late.bank.paid, 1)
}

func TestAMatchLeftWithTooFewBeforeItsStartSendsTheRestHome(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		w := newWorld(t, r)
		duel := queueing(coop.Playlist{Players: 2, Teams: 2})
		host, guest := w.add(duel), w.add(duel)
		host.Deploy()
		w.Advance(time.Second)
		guest.Deploy()
		w.reach(flow.StatePreMatch, host, guest)
		guest.Request(flow.EventAbort)
		w.Advance(5 * time.Second)
		require.Zero(t, host.starts())
		assert.Len(t, host.faults(), 1)
		w.requirePartiesWhole([]*player{host}, []*player{guest})
	})
}

func TestGuestsSeeTheReportOfAPrivateMatchAfterOneAmongStrangers(t *testing.T) {
	w := newWorld(t, classic)
	party := w.party(2, queueing(coop.Playlist{Players: 2}))
	for range 2 {
		party[0].Deploy()
		w.finish(party...)
		for _, p := range party {
			p.Request(flow.EventToLobby)
			p.Configure(flow.Setup{})
		}
		w.requirePartiesWhole(party)
		assert.Equal(t, append(oneMatch, "toLobby:lobby"), party[1].trail())
	}
}
