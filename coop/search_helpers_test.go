package coop_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

// arena is a table of several parties.
type arena struct {
	*table
	t     *testing.T
	rules rules.CoopRules[game]
}

// party is the players of one room, its host first.
type party []*player

func newArena(t *testing.T, netcode rules.Netcode) *arena {
	r := testgame.Rules{Netcode: netcode}
	tb := cooptest.NewTable(t, r, cooptest.TableOptions{Players: 1, Conditions: near})
	tb.Players[0].Leave()
	t.Cleanup(func() {
		for _, p := range tb.Players {
			p.Leave()
		}
		assert.Zero(t, tb.Network.Unclosed())
	})
	return &arena{tb, t, r}
}

func inBothPresets(t *testing.T, test func(t *testing.T, a *arena)) {
	t.Run("classic", func(t *testing.T) { test(t, newArena(t, 0)) })
	t.Run("resilient", func(t *testing.T) { test(t, newArena(t, rules.Resilient)) })
}

func (a *arena) limit(classic, resilient time.Duration) time.Duration {
	if a.rules.Spec().Netcode == rules.Resilient {
		return resilient
	}
	return classic
}

func (a *arena) party(size int) party {
	p := party{a.Add(a.rules, coop.Options{})}
	p[0].Host(coop.HostOptions{})
	a.Until("the party has a room", func() bool { return p[0].Lobby().Code != "" })
	for len(p) < size {
		guest := a.Add(a.rules, coop.Options{})
		guest.Join(string(p[0].Lobby().Code), coop.JoinOptions{})
		p = append(p, guest)
	}
	a.together(p...)
	return p
}

func (a *arena) search(playlist coop.Playlist, parties ...party) {
	for _, p := range parties {
		require.NoError(a.t, p[0].Search(coop.SearchOptions{Playlist: playlist}))
		a.Advance(50 * ms)
	}
}

func (a *arena) each(what string, players []*player, holds func(*player) bool) time.Duration {
	a.t.Helper()
	return a.Until(what, func() bool { return !slices.ContainsFunc(players, func(p *player) bool { return !holds(p) }) })
}

// together waits until the players, and nobody else, are linked in one party's lobby.
func (a *arena) together(players ...*player) time.Duration {
	a.t.Helper()
	return a.each("the party is together", players, func(p *player) bool {
		l := p.Lobby()
		return p.Phase() == coop.PhaseLobby && !l.Matched && l.Code == players[0].Lobby().Code && len(l.Players) == len(players) &&
			len(eventsOf[coop.Matched](p)) == len(eventsOf[coop.Returned](p)) &&
			!slices.ContainsFunc(l.Players, func(other coop.LobbyPlayer) bool { return !other.Linked || other.Playing })
	})
}

// playing waits until the players are well into one run.
func (a *arena) playing(players ...*player) time.Duration {
	a.t.Helper()
	took := a.each("all play", players, func(p *player) bool { return p.Phase() == coop.PhaseRunning && p.Stats().Step > 10 })
	for _, p := range players {
		require.Equal(a.t, players[0].State().Seed, p.State().Seed)
	}
	return took
}

func (a *arena) finish(players ...*player) {
	players[0].Press(testgame.ButtonFinish)
	a.each("the run has ended", players, func(p *player) bool { return p.Phase() == coop.PhaseEnded })
}

func (a *arena) goBack(players ...*player) {
	for _, p := range players {
		p.ReturnToParty()
		a.Advance(200 * ms)
	}
}

func (a *arena) searchEnds(reason coop.SearchReason, players ...*player) time.Duration {
	a.t.Helper()
	took := a.each("the search ends", players, func(p *player) bool { return len(eventsOf[coop.SearchEnded](p)) > 0 })
	for _, p := range players {
		ended := eventsOf[coop.SearchEnded](p)
		require.Len(a.t, ended, 1)
		assert.Equal(a.t, reason, ended[0].Reason)
		assert.NotEmpty(a.t, ended[0].Message)
		p.Events = nil
	}
	return took
}

func latest[E any](p *player) (e E) {
	if all := eventsOf[E](p); len(all) > 0 {
		e = all[len(all)-1]
	}
	return e
}

func teamOf(p *player) rules.Team { return p.State().Players[p.Debug().Slot].Team }

var duel = coop.Playlist{Name: "duel", Players: 2}
