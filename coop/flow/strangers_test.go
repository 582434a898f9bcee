package flow_test

import (
	"io"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/testing/testgame"
)

func queueing(playlist coop.Playlist) flow.Options {
	return flow.Options{Setup: flow.Setup{Search: &coop.SearchOptions{Playlist: playlist}}}
}

// twoPairs returns two parties of two, each in its own lobby, and all four.
func twoPairs(w *world) (ours, theirs, all []*player) {
	ours, theirs = w.party(2, queueing(coop.Playlist{})), w.party(2, queueing(coop.Playlist{}))
	return ours, theirs, slices.Concat(ours, theirs)
}

func (w *world) requirePartiesWhole(parties ...[]*player) {
	w.t.Helper()
	for _, party := range parties {
		w.requireTogether(party...)
		room := party[0].Snapshot().Room
		require.False(w.t, room.Matched)
		require.Len(w.t, room.Players, len(party))
		require.True(w.t, party[0].Snapshot().Hosting)
	}
}

func TestTwoPartiesPlayEachOtherTwiceAndStayWhole(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		w := newWorld(t, r)
		ours, theirs, all := twoPairs(w)
		for range 2 {
			ours[0].Deploy()
			w.Advance(2 * time.Second)
			assert.Equal(t, "Found 2 of 4 players", ours[1].Snapshot().Status)
			theirs[0].Deploy()
			w.finish(all...)
			assert.Len(t, ours[1].client.State().Players, 4)
			for _, p := range slices.Backward(all) {
				require.True(t, p.Request(flow.EventToLobby))
				w.Advance(300 * time.Millisecond)
			}
			w.requirePartiesWhole(ours, theirs)
			for _, p := range all {
				assert.Equal(t, append(oneMatch, "toLobby:lobby"), p.trail())
				assert.Empty(t, p.faults())
			}
		}
		for _, p := range all {
			require.Len(t, p.bank.paid, 2)
			assert.Equal(t, ours[0].bank.paid[1].Run, p.bank.paid[1].Run)
		}
	})
}

func TestLeadersCanDeployFromTheReportAndTheirPartiesFollow(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		w := newWorld(t, r)
		ours, theirs, all := twoPairs(w)
		for range 2 {
			require.True(t, theirs[0].Deploy())
			require.True(t, ours[0].Deploy())
			w.finish(all...)
		}
		hostOf(all).Request(flow.EventRematch)
		w.finish(all...)
		for _, p := range all {
			assert.Len(t, p.bank.paid, 3)
			assert.Empty(t, p.faults())
		}
	})
}

func TestQuickPlayFromTheMenuIsFilledWithBots(t *testing.T) {
	w := newWorld(t, classic)
	p := w.add(queueing(coop.Playlist{Bots: true, Patience: time.Second}))
	for range 2 {
		require.True(t, p.Deploy())
		w.finish(p)
		assert.Len(t, p.client.State().Players, 4)
	}
	assert.NotEmpty(t, newsOf[flow.Search](&p.screens))
	assert.Empty(t, p.faults())
}

func TestASearchThatComesToNothingLeavesThePartyInItsLobby(t *testing.T) {
	for event, playlist := range map[string]coop.Playlist{
		"timeout":    {MinPlayers: 4, Patience: time.Second, Timeout: 2 * time.Second},
		"unfillable": {Players: 2},
		"cancel":     {MinPlayers: 4},
	} {
		t.Run(event, func(t *testing.T) {
			w := newWorld(t, classic)
			party := w.party(3, queueing(playlist))
			for range 2 {
				party[0].Deploy()
				w.Advance(5 * time.Second)
				party[0].Request(flow.EventCancel)
				w.requirePartiesWhole(party)
				for _, p := range party {
					assert.Equal(t, []string{"search:matchmaking", event + ":lobby"}, p.trail())
				}
			}
			for _, p := range party {
				assert.Equal(t, event != "cancel", slices.Equal(p.faults(), []flow.FaultKind{flow.FaultSearch, flow.FaultSearch}))
			}
		})
	}
}

func TestAMatchThatFallsThroughSendsEachPartyHome(t *testing.T) {
	for name, c := range map[string]struct {
		in     flow.State
		inject func(host *player)
	}{
		"the host's load fails": {flow.StateLoading, func(host *player) { host.loader.err = io.ErrUnexpectedEOF }},
		"the host aborts":       {flow.StatePreMatch, func(host *player) { host.Request(flow.EventAbort) }},
	} {
		eachPreset(t, func(t *testing.T, r testgame.Rules) {
			w := newWorld(t, r)
			ours, theirs, all := twoPairs(w)
			ours[0].Deploy()
			theirs[0].Deploy()
			w.reach(c.in, all...)
			w.Until("the match has a host", func() bool { return hostOf(all) != nil })
			c.inject(hostOf(all))
			w.requirePartiesWhole(ours, theirs)
			for _, p := range all {
				assert.Zero(t, p.starts(), name)
				assert.Equal(t, c.in == flow.StateLoading, len(p.faults()) == 1, name)
			}
		})
	}
}

func TestOneWhoLeavesAMatchOfStrangersKeepsItsParty(t *testing.T) {
	for i := range 4 {
		eachPreset(t, func(t *testing.T, r testgame.Rules) {
			w := newWorld(t, r)
			ours, theirs, all := twoPairs(w)
			ours[0].Deploy()
			theirs[0].Deploy()
			w.reach(flow.StateLive, all...)
			quitter, rest := all[i], slices.Delete(slices.Clone(all), i, i+1)
			endsAll := quitter.Snapshot().Hosting && r == classic
			quitter.Request(flow.EventAbandon)
			if w.Advance(3 * time.Second); !endsAll {
				w.finish(rest...)
			}
			for _, p := range all {
				require.Equal(t, flow.StateAfterAction, p.State())
				require.Len(t, newsOf[flow.Report](&p.screens), 1)
				assert.Equal(t, p != quitter && !endsAll, len(p.bank.paid) == 1)
			}
			for _, p := range all {
				require.True(t, p.Request(flow.EventToLobby))
				w.Advance(time.Second)
			}
			w.requirePartiesWhole(ours, theirs)
		})
	}
}

func TestALeaderLostInTheSearchIsFollowedInTheLobby(t *testing.T) {
	w := newWorld(t, resilient)
	party := w.party(3, queueing(coop.Playlist{MinPlayers: 4}))
	w.bring(flow.StateMatchmaking, party)
	party[0].client.Kill()
	w.requireTogether(party[1:]...)
	for _, p := range party[1:] {
		assert.Equal(t, []string{"search:matchmaking", "hostLost:migrating", "resumeLobby:lobby"}, p.trail())
	}
}

func TestAPartyWaitsForANewHostThatIsStillInItsMatch(t *testing.T) {
	w := newWorld(t, resilient)
	ours, theirs, all := twoPairs(w)
	ours[0].Deploy()
	theirs[0].Deploy()
	w.finish(all...)
	leader, member := ours[0], ours[1]
	member.Request(flow.EventToLobby)
	w.Advance(time.Second)
	setCut(true, leader)
	w.Until("the member hosts the party", func() bool { return member.Snapshot().Hosting })
	setCut(true, member)
	setCut(false, leader)
	w.Advance(20 * time.Second)
	setCut(false, member)
	w.Advance(time.Minute)
	requireNoFaults(t, member)
	assert.Equal(t, "The host is still in a match", member.Snapshot().Status)
	leader.Request(flow.EventToLobby)
	w.requireTogether(ours...)
}

func TestARematchThatIsCalledOffLeavesAnAbsentPlayerItsEnding(t *testing.T) {
	for _, reloads := range []bool{false, true} {
		w := newWorld(t, resilient)
		ours, theirs, all := twoPairs(w)
		ours[0].Deploy()
		theirs[0].Deploy()
		w.reach(flow.StateLive, all...)
		host := hostOf(all)
		guests := slices.DeleteFunc(slices.Clone(all), func(p *player) bool { return p == host })
		absent := guests[0]
		setCut(true, absent)
		w.Advance(500 * time.Millisecond)
		w.finish(host, guests[1], guests[2])
		guests[1].Request(flow.EventToLobby)
		guests[2].Request(flow.EventToLobby)
		host.Request(flow.EventRematch)
		w.Advance(40 * time.Second)
		require.False(t, host.Snapshot().Room.Matched)
		if reloads {
			absent = w.reload(absent)
		}
		absent.client.Endpoint.Move()
		setCut(false, absent)
		w.Advance(30 * time.Second)
		require.Len(t, absent.bank.paid, 1)
		assert.Equal(t, host.bank.paid[0].Run, absent.bank.paid[0].Run)
	}
}

func TestARematchWithBotsLeavesAnAbsentPlayerItsEnding(t *testing.T) {
	w := newWorld(t, resilient)
	options := queueing(coop.Playlist{Bots: true})
	ours, theirs := w.party(2, options), w.party(2, options)
	all := slices.Concat(ours, theirs)
	ours[0].Deploy()
	theirs[0].Deploy()
	w.reach(flow.StateLive, all...)
	host := hostOf(all)
	guests := slices.DeleteFunc(slices.Clone(all), func(p *player) bool { return p == host })
	absent := guests[0]
	setCut(true, absent)
	w.Advance(500 * time.Millisecond)
	w.finish(host, guests[1], guests[2])
	host.Request(flow.EventRematch)
	w.reach(flow.StateLive, host)
	absent = w.reload(absent)
	w.Advance(30 * time.Second)
	require.Len(t, absent.bank.paid, 1)
	assert.Equal(t, host.bank.paid[0].Run, absent.bank.paid[0].Run)
}
