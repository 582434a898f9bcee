package coop_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

func TestASuccessorHasAllThatTheHostSet(t *testing.T) {
	for name, heirOf := range map[string]func(tb *table) *player{
		"it was linked": func(tb *table) *player { return join(tb, resilient, coop.Options{}) },
		"it never linked": func(tb *table) *player {
			p := tb.Add(resilient, coop.Options{})
			tb.Network.SetPartitioned(tb.Players[0].Endpoint, p.Endpoint, true)
			p.Join(string(tb.Code), coop.JoinOptions{})
			return p
		},
		"it rejoined a run by its token": func(tb *table) *player {
			first := join(tb, resilient, coop.Options{})
			tb.Start()
			first.StepAway()
			p := tb.Add(resilient, coop.Options{})
			p.Join("", coop.JoinOptions{Token: first.Token()})
			tb.Advance(3 * time.Second)
			p.Press(testgame.ButtonFinish)
			return p
		},
	} {
		t.Run(name, func(t *testing.T) {
			tb := cooptest.NewTable(t, resilient, cooptest.TableOptions{Players: 1, Conditions: near, Seed: 77, Settings: []byte("easy")})
			host := tb.Players[0]
			host.SetBots(2)
			require.NoError(t, host.SetSettings([]byte("hard")))
			heir := heirOf(tb)
			tb.Advance(time.Second)
			host.Leave()
			tb.Advance(time.Second)
			heir.Rematch()
			tb.Advance(time.Second)
			heir.Start()
			tb.Advance(time.Second)
			require.Equal(t, coop.PhaseRunning, heir.Phase())
			state := heir.State()
			assert.Equal(t, []any{uint64(77), "hard", 3}, []any{state.Seed, state.Settings, len(state.Players)})
		})
	}
}

func TestAPeerKnownToBeOddNeverSuppliesTheState(t *testing.T) {
	for name, lose := range map[string]func(*player){"killed": (*player).Kill, "leaves": func(p *player) { p.Leave() }} {
		for wait := time.Duration(0); wait <= 400*ms; wait += max(cooptest.TickInterval, wait/2) {
			r := healing(rules.Resilient, 900)
			tb := oneFaulty(t, r, 3, 1, strayAt(71))
			host, odd, sound := tb.Players[0], tb.Players[1], tb.Players[2]
			tb.Until("the hashes of step 120 have met", func() bool { return sound.Stats().Step >= 120 })
			tb.Advance(48*ms + wait) // the verdict has reached the guests
			lose(host)
			late := tb.Add(r, coop.Options{})
			late.Join(string(tb.Code), coop.JoinOptions{})
			tb.Finish()
			assert.Empty(t, eventsOf[coop.Resynced](sound), "%s after %v", name, wait)
			assert.Empty(t, eventsOf[coop.Resynced](late), "%s after %v", name, wait)
			for _, p := range []*player{odd, sound, late} {
				assert.Zero(t, p.State().Players[1].X, "%s after %v", name, wait)
			}
		}
	}
}

func TestOneGuestCannotCallTheOthersOddLongAfterAMigration(t *testing.T) {
	r := healing(rules.Resilient, 0)
	tb := lobbyOf(t, 3, r)
	lying := false
	cheat := r
	cheat.fault = func(g *game, _ *rules.Events) {
		if lying {
			g.Players[1].X = 1
		}
	}
	endpoint := tb.Network.NewEndpoint()
	join(tb, cheat, coop.Options{Rooms: &tapped{Rooms: endpoint, send: func(_ coop.Channel, data []byte) []byte {
		m, _ := lobby.Decode(data)
		hello, ok := m.(lobby.Hello)
		if !ok || !lying {
			return data
		}
		hello.Position.Term, hello.Odd = 0, 0b0110
		return lobby.Encode(hello)
	}}})
	tb.Start()
	tb.Play(10)
	tb.Players[0].Leave()
	tb.Advance(time.Minute)

	endpoint.Move() // so that it says hello again
	tb.Advance(time.Second)
	lying = true
	tb.Advance(8 * time.Second)
	for _, honest := range tb.Players[1:3] {
		assert.Zero(t, honest.State().Players[1].X)
	}
}

func TestAGuestLearnsThatNoRematchCanComeAndKeepsItsResult(t *testing.T) {
	for name, c := range map[string]struct {
		inRun, after func(tb *table)
		says         string
	}{
		"the host leaves":    {after: func(tb *table) { tb.Players[0].Leave() }, says: "the host has left the room"},
		"the host is killed": {after: func(tb *table) { tb.Players[0].Kill() }, says: "the host has left the room"},
		"the host vanishes":  {after: func(tb *table) { tb.Players[0].Endpoint.SetCut(true) }, says: "its connection or this player's is down"},
		"its WebSocket dropped": {says: "this player has lost its place in the room", inRun: func(tb *table) {
			tb.Network.SetServerCut(true)
			tb.Advance(31 * time.Second)
			tb.Network.SetServerCut(false)
			tb.Advance(10 * time.Second)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			tb := runOf(t, 2, testgame.Rules{})
			guest := tb.Players[1]
			if c.inRun != nil {
				c.inRun(tb)
			}
			guest.Press(testgame.ButtonFinish)
			tb.Finish()
			result := guest.State()
			if c.after != nil {
				c.after(tb)
			}
			tb.Advance(11 * time.Second)
			told := eventsOf[coop.NoRematch](guest)
			require.Len(t, told, 1)
			assert.Contains(t, told[0].Message, c.says)

			tb.Advance(5 * time.Minute)
			assert.Regexp(t, `^L+S[RW]*N$`, shape(guest))
			assert.Equal(t, coop.PhaseEnded, guest.Phase())
			assert.True(t, guest.View(func(f coop.Frame[game]) { assert.Equal(t, result, f.Confirmed) }))
		})
	}
}

func TestAClassicGuestThatHearsNothingDoesNotBlameItsHost(t *testing.T) {
	tb := runOf(t, 3, testgame.Rules{})
	tb.Players[2].Endpoint.SetCut(true)
	f := fails(t, tb, tb.Players[2], coop.ReasonHostLost)
	assert.Equal(t, "the host cannot be heard: its connection or this player's is down", f.Message)
}

func TestAHostThatNeverHadAGuestPlaysOnThroughAnOutage(t *testing.T) {
	tb := cooptest.NewTable(t, resilient, cooptest.TableOptions{Players: 1, Conditions: near})
	host := tb.Players[0]
	host.SetBots(1)
	tb.Advance(time.Second)
	tb.Start()
	host.Endpoint.SetCut(true)
	assert.Less(t, stall(tb, host, 3*time.Minute), 40*ms)
	host.Press(testgame.ButtonFinish)
	assert.Less(t, tb.Until("it has ended", func() bool { return host.Phase() == coop.PhaseEnded }), 100*ms)
	assert.Len(t, eventsOf[coop.Started](host), 1)
	assert.Empty(t, eventsOf[coop.Reconnecting](host))
}

func TestTheReplayOfAnEndingThatWasOverruledPlaysToTheRealOne(t *testing.T) {
	tb := lobbyOf(t, 2, resilient)
	var f file
	heir := join(tb, resilient, f.options())
	tb.Players[1].Leave()
	tb.Advance(time.Second)
	last := join(tb, resilient, coop.Options{})
	tb.Start()
	tb.Players[0].Leave()
	tb.Advance(2 * time.Second)

	heir.Endpoint.SetCut(true)
	heir.Press(testgame.ButtonFinish)
	tb.Advance(8 * time.Second)
	last.Press(testgame.ButtonFinish)
	tb.Advance(time.Second)
	heir.Endpoint.SetCut(false)
	tb.Finish()
	tb.Advance(time.Second)

	require.Len(t, eventsOf[coop.Resynced](heir), 1)
	require.Equal(t, 1, f.closed)
	require.NoError(t, playAll(t, f.read(t), resilient))
	assert.Equal(t, last.State(), lastState(t, f.read(t), resilient))
}

func TestUnderHealingAnOddPlayerWhoMissedTheEndGetsTheSoundOne(t *testing.T) {
	tb := oneFaulty(t, healing(rules.Resilient, 300), 3, 2, strayAt(71))
	tb.Play(80)
	odd := tb.Players[2]
	odd.Endpoint.SetCut(true)
	tb.Advance(20 * time.Second)
	odd.Endpoint.Move()
	odd.Endpoint.SetCut(false)
	tb.Finish()
	assert.Equal(t, tb.Players[0].State(), odd.State())
}
