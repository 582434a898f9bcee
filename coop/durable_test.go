package coop_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

// enter adds a player to a run, and waits until it has started there.
func enter(tb *table, r rules.CoopRules[game], options coop.JoinOptions) *player {
	p := tb.Add(r, coop.Options{})
	p.Join(string(tb.Code), options)
	tb.Until("the newcomer is in", func() bool { return len(eventsOf[coop.Started](p)) > 0 || p.Phase() == coop.PhaseIdle })
	return p
}

// stillPlaying checks that the players move on together, each with its own input.
func stillPlaying(t *testing.T, tb *table, players ...*player) {
	t.Helper()
	before := players[0].State()
	for _, p := range players {
		p.Press(testgame.ButtonCount)
	}
	tb.Advance(2 * time.Second)
	for _, p := range players {
		require.Equal(t, coop.PhaseRunning, p.Phase(), p.Debug().Err)
		slot, state := p.Debug().Slot, players[0].State()
		assert.InDelta(t, int(state.Steps), int(p.Debug().Step), 15)
		assert.Equal(t, before.Players[slot].Presses+1, state.Players[slot].Presses)
	}
}

// stall returns the longest time without a step that a player has within d.
func stall(tb *table, p *player, d time.Duration) (longest time.Duration) {
	step, at := p.Stats().Step, tb.Now()
	for end := tb.Now() + d; tb.Now() < end; tb.Advance(cooptest.TickInterval) {
		longest = max(longest, tb.Now()-at)
		if now := p.Stats().Step; now != step {
			step, at = now, tb.Now()
		}
	}
	return longest
}

func TestALinkIsMadeAgainWhenAnAddressChanges(t *testing.T) {
	for mover := range 2 {
		tb := runOf(t, 2, resilient)
		tb.Players[mover].Endpoint.Move()
		tb.Players[1].Press(testgame.ButtonCount)
		tb.Advance(6 * time.Second)
		assert.Equal(t, []coop.Reconnecting{{Lost: true}, {}}, eventsOf[coop.Reconnecting](tb.Players[1]))
		assert.Equal(t, 1, tb.Players[0].State().Players[1].Presses)
		stillPlaying(t, tb, tb.Players...)
		assert.Equal(t, 4, tb.Network.Unclosed(), "what is dead has been closed")
	}
}

func TestAGuestThatMovesToANetworkWithoutUDPWaitsForNoHandshake(t *testing.T) {
	tb := runOf(t, 2, resilient)
	guest := tb.Players[1]
	guest.Endpoint.Move()
	guest.Endpoint.SetUDPBlocked(true)
	assert.Less(t, stall(tb, guest, 10*time.Second), 3500*ms)
	stillPlaying(t, tb, tb.Players...)
}

func TestALostWebSocketComesBackAndUnseatsNobody(t *testing.T) {
	tb := runOf(t, 3, resilient)
	tb.Network.SetServerCut(true)
	assert.Less(t, stall(tb, tb.Players[2], 50*time.Second), 50*ms)
	tb.Network.SetServerCut(false)
	tb.Advance(15 * time.Second)
	assert.Empty(t, eventsOf[coop.Migrated](tb.Players[1]))
	enter(tb, resilient, coop.JoinOptions{})
	stillPlaying(t, tb, tb.Players...)
}

func TestOneGuestsBadLinkUnseatsNobody(t *testing.T) {
	tb := runOf(t, 2, resilient)
	host, guest := tb.Players[0], tb.Players[1]
	tb.Network.SetPartitioned(host.Endpoint, guest.Endpoint, true)
	tb.Advance(40 * time.Second)
	assert.True(t, host.State().Players[1].Away)
	tb.Network.SetPartitioned(host.Endpoint, guest.Endpoint, false)
	tb.Until("the guest is back", func() bool { return len(eventsOf[testgame.Joined](guest)) > 0 })
	assert.Empty(t, eventsOf[coop.Migrated](guest))
	assert.Len(t, eventsOf[coop.Resynced](guest), 1, "it was further behind than steps are kept")
	stillPlaying(t, tb, host, guest)
}

func TestATokenTakesBackTheSlotAndTheHero(t *testing.T) {
	for name, lose := range map[string]func(*player){"killed": (*player).Kill, "reloaded": func(p *player) { p.StepAway() }} {
		t.Run(name, func(t *testing.T) {
			tb := cooptest.NewTable(t, resilient, cooptest.TableOptions{Players: 3, Conditions: near, Picks: []string{"red", "blue"}})
			tb.Start()
			old := tb.Players[1]
			stillPlaying(t, tb, tb.Players...)
			lose(old)
			tb.Advance(time.Second)

			began := tb.Now()
			back := enter(tb, resilient, coop.JoinOptions{Token: old.Token() + "\n", Pick: "green"})
			assert.Less(t, tb.Now()-began, time.Second)
			started := eventsOf[coop.Started](back)[0]
			assert.Equal(t, []any{rules.Slot(1), "Guest 2"}, []any{started.Slot, started.Names[1]})
			assert.Equal(t, testgame.Player{Pick: "blue", Presses: 1, Returns: 1}, back.State().Players[1])
			stillPlaying(t, tb, tb.Players[0], back, tb.Players[2])
			assert.Len(t, eventsOf[testgame.Left](tb.Players[2]), 1)
			assert.Equal(t, []testgame.Joined{{Slot: 1, Returning: true}}, eventsOf[testgame.Joined](tb.Players[2]))
			assert.Zero(t, tb.Players[2].Stats().LateSteps)
		})
	}
}

func TestOfTwoWithOneTokenTheNewerWins(t *testing.T) {
	for _, slot := range []int{0, 1} {
		tb := runOf(t, 3, resilient)
		older := tb.Players[slot]
		newer := enter(tb, resilient, coop.JoinOptions{Token: older.Token()})
		assert.Equal(t, signal.Replaced, fails(t, tb, older, coop.ReasonRemoved).Cause)
		assert.EqualValues(t, slot, newer.Debug().Slot)
		stillPlaying(t, tb, tb.Players[2], newer)
	}
}

func TestTheGraceEnds(t *testing.T) {
	r := variant{Rules: resilient, spec: func(s *rules.Spec) { s.Grace = 5 * time.Second }}
	tb := runOf(t, 2, r)
	host, guest := tb.Players[0], tb.Players[1]
	guest.StepAway()
	tb.Advance(time.Second)
	away := host.State().Players[1]
	assert.True(t, away.Away)
	tb.Advance(5 * time.Second)
	assert.Equal(t, testgame.Player{Pick: "red", Left: rules.Expired, LeftAt: away.LeftAt + 300}, host.State().Players[1])
	late := enter(tb, r, coop.JoinOptions{Token: guest.Token()})
	assert.Equal(t, signal.UnknownSeat, fails(t, tb, late, coop.ReasonRoom).Cause)
}

func TestTokens(t *testing.T) {
	assert.EqualValues(t, "ABC234", coop.Token("seat1.ABC234.secret").Code(), "the stored format")
	for _, junk := range []coop.Token{"", "seat1.ABC234.", "seat9.ABC234.x", "seat1.x.y", "seat2.ABC234.secret", "seat2.ABC234.!.secret", "\xff"} {
		assert.Empty(t, junk.Code())
	}
	tb := runOf(t, 2, resilient)
	stranger := enter(tb, resilient, coop.JoinOptions{Token: "seat1.ABC234.secret"})
	assert.EqualValues(t, 2, stranger.Debug().Slot, "a token of another room is ignored")
}

func TestANewcomerEntersOnOneStepForAll(t *testing.T) {
	r := testgame.Rules{Netcode: rules.Resilient, MaxPlayers: 3}
	tb := runOf(t, 2, r)
	loadout := make([]byte, 768)
	p := enter(tb, r, coop.JoinOptions{Name: "Cy", Pick: "blue", Loadout: loadout})
	stillPlaying(t, tb, tb.Players...)
	started := eventsOf[coop.Started](p)[0]
	assert.Equal(t, []string{"Host", "Guest 2", "Cy"}, started.Names)
	for _, other := range tb.Players {
		joins := eventsOf[coop.Run](other)
		assert.Equal(t, coop.Run{Event: testgame.Joined{Slot: 2}, Step: started.Step}, joins[len(joins)-1])
		assert.Equal(t, testgame.Player{Pick: "blue", Loadout: string(loadout), Presses: 1}, other.State().Players[2])
	}
	assert.Regexp(t, `^L+SR$`, shape(p), "nothing of the steps before its own")

	assert.Contains(t, fails(t, tb, enter(tb, r, coop.JoinOptions{}), coop.ReasonLeftOut).Message, "no free slot")
	tb.Players[1].Leave()
	tb.Advance(time.Second)
	heir := enter(tb, r, coop.JoinOptions{Pick: "nonsense"})
	assert.Equal(t, testgame.Player{Pick: "red"}, heir.State().Players[1], "a slot that is used again has a new player")
	stillPlaying(t, tb, tb.Players[0], p, heir)
}

func TestANewcomerPassesTheSameChecks(t *testing.T) {
	tb := runOf(t, 3, resilient)
	fails(t, tb, enter(tb, testgame.Rules{Netcode: rules.Resilient, MaxPlayers: 2}, coop.JoinOptions{}), coop.ReasonTooManyPlayers)
	fails(t, tb, enter(tb, variant{Rules: resilient, picks: []string{"pink"}}, coop.JoinOptions{}), coop.ReasonUnknownPick)
	fails(t, tb, enter(tb, testgame.Rules{}, coop.JoinOptions{}), coop.ReasonContentMismatch)
	assert.Len(t, tb.Players[0].State().Players, 3)
}

// bulky has a state of about size bytes, which do not compress.
type bulky struct {
	testgame.Rules
	size int
}

func (b bulky) State() rules.State[game] {
	plain, _ := rules.State[game]{}.Resolve(nil)
	return rules.State[game]{
		Hash: plain.Hash, Copy: plain.Copy,
		Save: func(g *game) ([]byte, error) {
			ballast := make([]byte, b.size)
			_, _ = rand.NewChaCha8([32]byte{}).Read(ballast[:min(b.size, 10<<20)])
			data, err := plain.Save(g)
			return append(ballast, data...), err
		},
		Load: func(data []byte) (*game, error) { return plain.Load(data[b.size:]) },
	}
}

func TestALargeSnapshotShowsProgressAndPausesNobody(t *testing.T) {
	r := bulky{resilient, 1 << 20}
	tb := runOf(t, 2, r)
	p := tb.Add(r, coop.Options{})
	p.Endpoint.SetConditions(cooptest.Conditions{Delay: 55 * ms, Jitter: 10 * ms, Loss: 0.05})
	p.Join(string(tb.Code), coop.JoinOptions{})
	assert.Less(t, stall(tb, tb.Players[1], 10*time.Second), 30*ms)
	progress := eventsOf[coop.Syncing](p)
	require.Greater(t, len(progress), 10)
	last := progress[len(progress)-1]
	assert.Equal(t, last.Total, last.Received)
	assert.Greater(t, last.Total, 1<<20)
	stillPlaying(t, tb, tb.Players...)
}

func TestASnapshotPastTheLimitIsRefused(t *testing.T) {
	r := bulky{resilient, coop.MaxSnapshot}
	tb := runOf(t, 2, r)
	assert.Equal(t, "saving the state: the run's snapshot is larger than 64 MiB", fails(t, tb, enter(tb, r, coop.JoinOptions{}), coop.ReasonLeftOut).Message)
	stillPlaying(t, tb, tb.Players[:2]...)
}

// lossy forgets the seed when it loads.
type lossy struct{ testgame.Rules }

func (lossy) State() rules.State[game] {
	state, _ := rules.State[game]{}.Resolve(nil)
	load := state.Load
	state.Load = func(data []byte) (*game, error) {
		g, err := load(data)
		g.Seed = 0
		return g, err
	}
	return state
}

func TestASnapshotIsHeldToItsHash(t *testing.T) {
	tb := runOf(t, 2, resilient)
	assert.Contains(t, fails(t, tb, enter(tb, lossy{resilient}, coop.JoinOptions{}), coop.ReasonBug).Message, "Save and Load lose something")
	stillPlaying(t, tb, tb.Players[:2]...)
}

func TestASpectatorTakesNoSlotAndHoldsNobodyUp(t *testing.T) {
	r := testgame.Rules{Netcode: rules.Resilient, MaxPlayers: 2, Steps: 3000}
	tb := lobbyOf(t, 2, r)
	early := tb.Add(r, coop.Options{})
	early.Join(string(tb.Code), coop.JoinOptions{Spectate: true})
	tb.Advance(time.Second)
	assert.True(t, tb.Players[1].Lobby().Players[2].Spectator)
	tb.Start()
	odd := enter(tb, variant{Rules: r, onStep: func(g *game, _ rules.PlayerInputs, _ *rules.Events) { g.Seed++ }}, coop.JoinOptions{Spectate: true})
	assert.Contains(t, fails(t, tb, odd, coop.ReasonDesync).Message, "this peer's state differs")

	early.Press(testgame.ButtonFinish)
	assert.Equal(t, rules.NoSlot, look(t, early).Local.Slot)
	early.Frozen = true
	assert.Less(t, stall(tb, tb.Players[1], 20*time.Second), 30*ms)
	early.Frozen = false
	tb.Finish()
	assert.Equal(t, tb.Players[0].State(), early.State())
	assert.Len(t, early.State().Players, 2)
	assert.EqualValues(t, 3000, early.State().Steps)
}

func TestANewcomerToARunThatHasEndedWaitsForTheNext(t *testing.T) {
	for _, netcode := range []rules.Netcode{rules.Classic, rules.Resilient} {
		r := testgame.Rules{Netcode: netcode, Steps: 30}
		tb := runOf(t, 2, r)
		tb.Finish()
		tb.Advance(time.Second)
		friend := tb.Add(r, coop.Options{})
		friend.Join(string(tb.Code), coop.JoinOptions{})
		tb.Advance(2 * time.Minute)
		require.Equal(t, coop.PhaseLobby, friend.Phase(), friend.Failed().Message)
		assert.True(t, friend.Lobby().Waits)

		tb.Players[0].Rematch()
		tb.Advance(time.Second)
		assert.False(t, friend.Lobby().Waits)
		tb.Start()
		tb.Finish()
		assert.Len(t, friend.State().Players, 3)
	}
}
