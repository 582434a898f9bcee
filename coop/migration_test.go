package coop_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/wire"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

func TestAGuestTakesOverFromALostHost(t *testing.T) {
	for name, c := range map[string]struct {
		lose   func(*player)
		within time.Duration
		final  bool
	}{
		"it leaves":            {func(p *player) { p.Leave() }, time.Second, true},
		"it steps away":        {func(p *player) { p.StepAway() }, time.Second, false},
		"it is killed":         {(*player).Kill, time.Second, false},
		"its network vanishes": {func(p *player) { p.Endpoint.SetCut(true) }, 2500 * ms, false},
		"it freezes":           {func(p *player) { p.Frozen = true }, 4300 * ms, false},
	} {
		t.Run(name, func(t *testing.T) {
			tb := runOf(t, 4, resilient)
			tb.Play(60)
			survivors := tb.Players[1:]
			c.lose(tb.Players[0])
			for _, p := range survivors {
				require.NoError(t, p.Command(testgame.Command{Text: "in the gap"}))
			}
			assert.Less(t, stall(tb, survivors[2], 6*time.Second), c.within)
			stillPlaying(t, tb, survivors...)

			migrated := eventsOf[coop.Migrated](survivors[0])
			require.Len(t, migrated, 1)
			assert.EqualValues(t, 1, migrated[0].Host)
			for _, p := range survivors {
				assert.Equal(t, migrated, eventsOf[coop.Migrated](p))
				assert.Equal(t, []coop.Reconnecting{{Lost: true}, {}}, eventsOf[coop.Reconnecting](p))
				assert.Empty(t, eventsOf[coop.Resynced](p))
				state := p.State()
				assert.Equal(t, []string{"in the gap"}, state.Players[p.Index].Commands)
				assert.Equal(t, []any{migrated[0].Step, !c.final}, []any{state.Players[0].LeftAt, state.Players[0].Away})
			}
		})
	}
}

func TestAHiccupUnseatsNoHost(t *testing.T) {
	for name, hiccup := range map[string]func(host *player, on bool){
		"it pauses":          func(host *player, on bool) { host.Frozen = on },
		"its network pauses": func(host *player, on bool) { host.Endpoint.SetCut(on) },
	} {
		for _, link := range []cooptest.Conditions{near, goodLink, awfulLink} {
			tb := runOf(t, 2, resilient)
			tb.Network.SetConditions(link)
			for range 20 {
				tb.Advance(5 * time.Second)
				hiccup(tb.Players[0], true)
				tb.Advance(time.Second)
				hiccup(tb.Players[0], false)
			}
			assert.Empty(t, eventsOf[coop.Migrated](tb.Players[1]), name, link)
		}
	}
}

func TestAnHourOnTheAwfulLinkUnseatsNoHost(t *testing.T) {
	tb := lobbyOf(t, 2, resilient)
	tb.Players[0].Endpoint.SetConditions(awfulLink) // so that its way to the server is awful too
	tb.Start()
	tb.Advance(time.Hour)
	stillPlaying(t, tb, tb.Players...)
	assert.Empty(t, eventsOf[coop.Reconnecting](tb.Players[1]))
	assert.Empty(t, eventsOf[coop.Migrated](tb.Players[1]))
}

func TestTheSuccessorFetchesTheStepsThatOnlyAnotherHas(t *testing.T) {
	tb := runOf(t, 3, resilient)
	host, behind, ahead := tb.Players[0], tb.Players[1], tb.Players[2]
	tb.Network.SetPartitioned(host.Endpoint, behind.Endpoint, true)
	ahead.Press(testgame.ButtonCount)
	tb.Advance(2 * time.Second)
	host.Kill()
	tb.Advance(200 * ms)
	furthest := ahead.Stats().Step
	require.Greater(t, furthest, behind.Stats().Step+100)
	tb.Advance(4 * time.Second)
	for _, p := range tb.Players[1:] {
		assert.Equal(t, []coop.Migrated{{Host: 1, Step: furthest, Term: 1}}, eventsOf[coop.Migrated](p))
		assert.Empty(t, eventsOf[coop.Resynced](p))
		assert.Equal(t, 1, p.State().Players[2].Presses)
	}
}

func TestTheOldHostComesBackFromItsDeadLineage(t *testing.T) {
	tb := runOf(t, 3, resilient)
	old := tb.Players[0]
	old.Endpoint.SetCut(true)
	old.Press(testgame.ButtonCount)
	require.NoError(t, old.Command(testgame.Command{Text: "alone"}))
	tb.Advance(8 * time.Second)
	require.Equal(t, 1, old.State().Players[0].Presses)
	old.Endpoint.SetCut(false)
	tb.Advance(5 * time.Second)

	resynced := eventsOf[coop.Resynced](old)
	require.Len(t, resynced, 1)
	assert.Greater(t, resynced[0].From, eventsOf[coop.Migrated](old)[0].Step, "it ran on until it knew that it was cut off")
	assert.Equal(t, eventsOf[coop.Migrated](tb.Players[2]), eventsOf[coop.Migrated](old))
	assert.Equal(t, testgame.Player{Pick: "red", Presses: 1, Commands: []string{"alone"}, Returns: 1}, tb.Players[2].State().Players[0])
	stillPlaying(t, tb, tb.Players...)
}

func TestASuccessorFromADeadLineageFetchesAnUncommittedEnding(t *testing.T) {
	tb := runOf(t, 3, resilient)
	old, second, survivor := tb.Players[0], tb.Players[1], tb.Players[2]
	old.Endpoint.SetCut(true)
	tb.Advance(8 * time.Second)
	tb.Network.SetServerCut(true)
	survivor.Press(testgame.ButtonFinish)
	tb.Advance(time.Second)
	require.Equal(t, coop.PhaseComparing, survivor.Phase())
	last := survivor.Stats().Step

	second.Kill()
	survivor.Endpoint.SetCut(true) // so that the old host is the successor
	old.Endpoint.SetCut(false)
	tb.Network.SetServerCut(false)
	tb.Advance(6 * time.Second)
	survivor.Endpoint.SetCut(false)
	tb.Finish()
	assert.Equal(t, []coop.Migrated{{Host: 0, Step: last, Term: 2}}, eventsOf[coop.Migrated](old))
	assert.Equal(t, survivor.State(), old.State())
	assert.Empty(t, eventsOf[coop.Resynced](survivor))
}

func TestTwoMigrationsInARow(t *testing.T) {
	for gap := time.Duration(0); gap < 3*time.Second; gap += 120 * ms {
		tb := runOf(t, 4, resilient)
		tb.Players[0].Kill()
		tb.Advance(gap)
		tb.Players[1].Kill()
		tb.Advance(8 * time.Second)
		stillPlaying(t, tb, tb.Players[2:]...)
		assert.EqualValues(t, 2, tb.Players[3].Stats().Host)
	}
}

func TestAMigrationInTheMiddleOfALateJoin(t *testing.T) {
	r := bulky{resilient, 200 << 10}
	for head := time.Duration(0); head < time.Second; head += 48 * ms {
		tb := runOf(t, 2, r)
		p := tb.Add(r, coop.Options{})
		p.Join(string(tb.Code), coop.JoinOptions{Loadout: make([]byte, 700)})
		tb.Advance(head)
		tb.Players[0].Kill()
		tb.Advance(5 * time.Second)
		require.Len(t, eventsOf[coop.Started](p), 1)
		stillPlaying(t, tb, tb.Players[1], p)
	}
}

func TestAMigrationAtAnyMomentOfTheStartOrTheEnd(t *testing.T) {
	r := testgame.Rules{Netcode: rules.Resilient, Steps: 20}
	for head := time.Duration(0); head < 900*ms; head += 12 * ms {
		tb := cooptest.NewTable(t, r, cooptest.TableOptions{Players: 3, Seed: uint64(head), Conditions: cooptest.Conditions{Delay: 20 * ms, Loss: 0.2}})
		tb.Players[0].Start()
		tb.Advance(head)
		tb.Players[0].Kill()
		tb.OnFrame = (*player).Start // if no plan got out, the lobby has a new host
		tb.Finish()
		require.Equal(t, tb.Players[1].State(), tb.Players[2].State())
		require.EqualValues(t, 20, tb.Players[2].State().Steps)
	}
}

func TestWithNeitherHostNorServerTheHostIsLost(t *testing.T) {
	for _, lose := range []func(*cooptest.Network, bool){(*cooptest.Network).SetServerDown, (*cooptest.Network).SetServerCut} {
		tb := runOf(t, 3, resilient)
		lose(tb.Network, true)
		tb.Advance(time.Second)
		tb.Players[0].Kill()
		waited := tb.Until("it gives up", func() bool { return tb.Players[1].Phase() == coop.PhaseIdle })
		assert.InDelta(t, 2*time.Minute+11*time.Second, waited, float64(2500*ms), "the grace, and the time to notice its end")
		f := fails(t, tb, tb.Players[1], coop.ReasonHostLost)
		assert.Equal(t, signal.Unreachable, f.Cause)
		assert.Equal(t, "this player can reach neither the host nor the server", f.Message)
	}
}

func TestWithoutMigrationTheRunEndsWithItsHost(t *testing.T) {
	tb := runOf(t, 2, testgame.Rules{Netcode: rules.Resilient &^ rules.Migration})
	tb.Players[0].Leave()
	assert.Less(t, tb.Until("it gives up", func() bool { return tb.Players[1].Phase() == coop.PhaseIdle }), time.Second)
	fails(t, tb, tb.Players[1], coop.ReasonHostLost)
}

func TestTheLobbySurvivesItsHost(t *testing.T) {
	tb := cooptest.NewTable(t, resilient, cooptest.TableOptions{Players: 3, Conditions: near, Settings: []byte("hard")})
	tb.Players[0].SetBots(1)
	tb.Advance(time.Second)
	tb.Players[0].Leave()
	tb.Advance(time.Second)
	heir := tb.Players[1]
	room := heir.Lobby()
	assert.Equal(t, []any{coop.RoleHost, tb.Code, "hard", 1, true}, []any{room.Role, room.Code, string(room.Settings), room.Bots, room.CanStart})
	heir.Start()
	tb.Play(10)
	assert.Equal(t, "hard", tb.Players[2].State().Settings)
	assert.Len(t, tb.Players[2].State().Players, 3)
}

func TestASurvivorThatLiesHoldsAMigrationUpOnlyBriefly(t *testing.T) {
	for name, bend := range map[string]func(*wire.Chunk){
		"with junk":      func(part *wire.Chunk) { part.Data[len(part.Data)/2] ^= 0x55; part.Data[1] ^= 0x7c; part.Data[2]++ },
		"with a trickle": func(part *wire.Chunk) { part.Total++ },
	} {
		t.Run(name, func(t *testing.T) {
			tb := lobbyOf(t, 3, resilient)
			tap := &tapped{Rooms: tb.Network.NewEndpoint(), send: func(_ coop.Channel, data []byte) []byte {
				switch wire.KindOf(data) {
				case wire.KindHello:
					hello, _ := wire.Unmarshal[lobby.Hello](data[1:])
					hello.Position.Step *= 1000
					return lobby.Encode(hello)
				case wire.KindChunk:
					chunk, _ := wire.Unmarshal[wire.Chunk](data[1:])
					bend(&chunk)
					return wire.Encode(chunk)
				}
				return data
			}}
			join(tb, resilient, coop.Options{Rooms: tap})
			tb.Start()
			tb.Play(60)
			tb.Players[0].Kill()
			tb.Advance(9 * time.Second)
			stillPlaying(t, tb, tb.Players[1:3]...)
		})
	}
}

func TestAnOldHostThatWasKickedMeanwhileIsTold(t *testing.T) {
	tb := runOf(t, 3, resilient)
	old := tb.Players[0]
	old.Endpoint.SetCut(true)
	tb.Advance(6 * time.Second)
	tb.Players[1].Kick(1)
	tb.Advance(time.Second)
	old.Endpoint.SetCut(false)
	fails(t, tb, old, coop.ReasonRemoved)
}

func TestAHostThatWakesAnswersTheNewestOffer(t *testing.T) {
	tb := runOf(t, 3, testgame.Rules{Netcode: rules.Resilient &^ rules.Migration})
	tb.Players[0].Frozen = true
	tb.Advance(20 * time.Second)
	tb.Players[0].Frozen = false
	tb.Advance(time.Second)
	stillPlaying(t, tb, tb.Players...)
	assert.Empty(t, eventsOf[testgame.Left](tb.Players[0]))
}
