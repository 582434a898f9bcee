package coop_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

func cloneStep(in rules.PlayerInputs) rules.PlayerInputs {
	in.Left, in.Inputs = slices.Clone(in.Left), slices.Clone(in.Inputs)
	for i := range in.Inputs {
		input := &in.Inputs[i]
		input.Held, input.Answer, input.Commands = slices.Clone(input.Held), slices.Clone(input.Answer), slices.Clone(input.Commands)
		for j, command := range input.Commands {
			input.Commands[j] = slices.Clone(command)
		}
	}
	return in
}

// playBadNetwork plays a busy run, checks it, and returns its transcript.
func playBadNetwork(t *testing.T, netcode rules.Netcode, players int, seed uint64) (transcript []any) {
	const steps = 400
	var confirmed []rules.PlayerInputs
	r := variant{Rules: testgame.Rules{Steps: steps, MaxPlayers: 16, Netcode: netcode}}
	r.onStep = func(_ *game, in rules.PlayerInputs, _ *rules.Events) {
		if int(in.Step) == len(confirmed) {
			confirmed = append(confirmed, cloneStep(in))
		}
	}
	tb := cooptest.NewTable(t, r, cooptest.TableOptions{
		Players: players, Seed: seed, Picks: []string{"blue", "green"},
		Conditions: cooptest.Conditions{Delay: 30 * ms, Jitter: 25 * ms, Loss: 0.15, Duplication: 0.05},
	})
	tb.Start()

	random := rand.New(rand.NewPCG(seed, 1))
	presses, commands := make([]int, players), make([][]string, players)
	tb.OnFrame = func(p *player) {
		transcript = append(transcript, tb.Now(), p.Index, p.Stats(), len(p.Events))
		if len(confirmed) > steps-100 {
			return // leave time for all to land
		}
		switch random.IntN(24) {
		case 0, 1, 2:
			p.Held = testgame.Held{Walk: int8(random.IntN(3) - 1)}
		case 3, 4:
			p.Press(testgame.ButtonCount)
			presses[p.Index]++
		case 5:
			text := fmt.Sprint(random.Uint32())
			require.NoError(t, p.Command(testgame.Command{Text: text}))
			commands[p.Index] = append(commands[p.Index], text)
		case 6:
			p.SetPaused(random.IntN(8*players) == 0)
		}
	}
	tb.Finish()

	setup := rules.Setup{Seed: seed, Players: slices.Repeat([]rules.Player{{Pick: "red"}}, players)}
	setup.Players[0].Pick, setup.Players[1].Pick = "blue", "green"
	offline, err := r.Rules.New(setup, nil)
	require.NoError(t, err)
	require.Len(t, confirmed, steps)
	for _, in := range confirmed {
		r.Rules.Step(offline, in, nil)
	}
	for i, p := range tb.Players {
		require.Equal(t, offline, p.State())
		assert.Equal(t, presses[i], offline.Players[i].Presses)
		assert.Equal(t, commands[i], offline.Players[i].Commands)
		assert.Zero(t, offline.Players[i].Left)
		assert.Regexp(t, `^L+S[RW]+$`, shape(p))
		transcript = append(transcript, fmt.Sprint(p.Events, p.Debug().Hashes))
	}
	return transcript
}

func TestTablesOnABadNetworkEndAsOffline(t *testing.T) {
	for _, players := range []int{2, 4, 16} {
		for _, netcode := range []rules.Netcode{rules.Classic, rules.Resilient} {
			t.Run(fmt.Sprint(players, " ", netcode), func(t *testing.T) { playBadNetwork(t, netcode, players, uint64(players)) })
		}
	}
}

func TestOneSeedGivesOneTranscript(t *testing.T) {
	for _, netcode := range []rules.Netcode{rules.Classic, rules.Resilient} {
		first := playBadNetwork(t, netcode, 3, 1)
		assert.Equal(t, first, playBadNetwork(t, netcode, 3, 1))
		assert.NotEqual(t, first, playBadNetwork(t, netcode, 3, 2))
	}
}

func TestOfflineWithBots(t *testing.T) {
	var ticker cooptest.Ticker
	c, err := coop.NewClient(testgame.Rules{Steps: 61}, coop.Options{Ticker: &ticker, HashEvents: true, Random: rand.NewPCG(1, 2)})
	require.NoError(t, err)
	c.Host(coop.HostOptions{Name: " Ada\n", Loadout: []byte("axe"), Settings: []byte("hard"), Seed: 9})
	c.Choose("blue")
	c.SetBots(1)
	events := slices.Collect(c.Update(coop.Controls{}))
	require.Len(t, events, 1)
	room := events[0].(coop.Lobby)
	assert.Equal(t, []any{coop.RoleHost, "Ada", "blue", 1, true}, []any{room.Role, room.Players[0].Name, room.Players[0].Pick, room.Bots, room.CanStart})
	assert.Empty(t, room.Code)

	c.Start()
	ticker.Advance(2 * time.Second)
	d := c.Debug()
	assert.Equal(t, coop.PhaseComparing, c.Phase(), "until the last events are read")
	assert.Equal(t, []coop.Event{
		coop.Started{Run: coop.RunID(rand.NewPCG(1, 2).Uint64()), Slots: []rules.Slot{0}, Names: []string{"Ada", "Bot 1"}, Keys: keysOf(nobody, nobody)},
		coop.Run{Event: testgame.Began{}},
		d.Hashes[0], d.Hashes[1],
		coop.Run{Event: rules.Ended{Outcome: "finished"}, Step: 60, Ended: true},
		coop.Hashed{Step: 61, Hash: d.Hashes[2].Hash},
		coop.Agreed{Step: 61, Hash: d.Hashes[2].Hash},
	}, slices.Collect(c.Update(coop.Controls{})))
	assert.Equal(t, &game{
		Seed: 9, Settings: "hard", Steps: 61, Played: 61,
		Players: []testgame.Player{{Pick: "blue", Loadout: "axe"}, {Pick: "green", Bot: true}},
	}, d.State)
	assert.Equal(t, coop.PhaseEnded, c.Phase())
	assert.True(t, isClosed(c.Leave()))
	assert.Zero(t, ticker.Running())
}

func TestAPlayerWhoLeavesBarelyHoldsUpTheOthers(t *testing.T) {
	for seed := range uint64(10) {
		tb := cooptest.NewTable(t, testgame.Rules{}, cooptest.TableOptions{
			Players: 3, Seed: seed, Conditions: cooptest.Conditions{Delay: 30 * ms, Jitter: 25 * ms, Loss: 0.15},
		})
		tb.Start()
		tb.Play(30)
		tb.Players[1].Leave()
		stayer := tb.Players[2]
		for step := stayer.Stats().Step; step < 100; step = stayer.Stats().Step {
			assert.Less(t, tb.Until("the next step", func() bool { return stayer.Stats().Step > step }), 500*ms)
		}
		assert.Equal(t, []testgame.Left{{Slot: 1, Name: "Guest 2"}}, eventsOf[testgame.Left](stayer))
		assert.Equal(t, tb.Players[0].State().Players[1], stayer.State().Players[1])
		assert.Equal(t, rules.Quit, stayer.State().Players[1].Left)
	}
}

func TestBackToBackOffersNeverTakeAStaleAnswer(t *testing.T) {
	var rides int
	tb := runOf(t, 2, variant{onStep: func(_ *game, in rules.PlayerInputs, _ *rules.Events) {
		rides += min(1, len(in.Inputs[1].Answer))
	}})
	guest := tb.Players[1]
	guest.Press(testgame.ButtonOffer)
	guest.Press(testgame.ButtonOffer)
	tb.Until("the first offer", func() bool { return len(eventsOf[testgame.Offered](guest)) == 1 })
	require.NoError(t, guest.Answer(testgame.Answer{Offer: 0, Option: 9}))
	require.NoError(t, guest.Answer(testgame.Answer{Offer: 0, Option: 1}))
	tb.Advance(time.Second)
	assert.Equal(t, []uint8{1}, guest.State().Players[1].Options, "the newer answer won, once")
	assert.Equal(t, 2*4, rides, "on both peers it rode until it was seen to settle")

	require.NoError(t, guest.Answer(testgame.Answer{Offer: 1, Option: 2}))
	tb.Advance(time.Second)
	assert.Equal(t, []uint8{1, 2}, tb.Players[0].State().Players[1].Options)
	assert.Empty(t, eventsOf[testgame.Offered](tb.Players[0]), "LocalEvent hid them")
}

func TestWaitingSpeaksOnlyOnAChange(t *testing.T) {
	tb := runOf(t, 3, testgame.Rules{})
	host, chooser, sleeper := tb.Players[0], tb.Players[1], tb.Players[2]
	chooser.Press(testgame.ButtonOffer)
	tb.Advance(time.Second)
	for _, nap := range []time.Duration{250 * ms, 3 * time.Second} {
		sleeper.Frozen = true
		tb.Advance(nap)
		sleeper.Frozen = false
		tb.Advance(time.Second)
	}
	require.NoError(t, chooser.Answer(testgame.Answer{}))
	tb.Advance(time.Second)

	one := []rules.Slot{1}
	assert.Equal(t, []coop.Waiting{{Choosing: one}, {For: []rules.Slot{2}, Choosing: one}, {Choosing: one}, {}}, eventsOf[coop.Waiting](host))
	assert.Equal(t, []coop.Waiting{{For: []rules.Slot{0}}, {}}, eventsOf[coop.Waiting](chooser))
}

func TestAPauseStopsTheGameAndNotTheSteps(t *testing.T) {
	tb := runOf(t, 2, testgame.Rules{})
	tb.Players[1].SetPaused(true)
	tb.Play(30)
	before := tb.Players[0].State()
	tb.Play(90)
	assert.Equal(t, before.Played, tb.Players[0].State().Played)
	tb.Players[1].Leave()
	tb.Play(150)
	assert.Greater(t, tb.Players[0].State().Played, before.Played, "the pause goes with its holder")
}

func TestHeldLapsesInAHiddenTab(t *testing.T) {
	tb := runOf(t, 2, testgame.Rules{})
	guest := tb.Players[1]
	guest.Held = &testgame.Held{Walk: 1}
	tb.Advance(cooptest.FrameInterval)
	guest.Hidden = true
	tb.Advance(5 * time.Second)
	state := tb.Players[0].State()
	assert.InDelta(t, 15, state.Players[1].X, 1, "a quarter of a second")
	assert.Greater(t, state.Steps, rules.Step(300), "and it held nobody up")
}

func TestBadInputIsAnErrorAtTheSender(t *testing.T) {
	tb := runOf(t, 2, testgame.Rules{})
	guest := tb.Players[1]
	assert.ErrorContains(t, guest.Answer("yes"), "its codec takes testgame.Answer")
	assert.ErrorContains(t, guest.Command(testgame.Command{Text: strings.Repeat("x", 200)}), "its codec allows 200")
	for range coop.MaxBacklog {
		require.NoError(t, guest.Command(testgame.Command{}))
	}
	assert.ErrorIs(t, guest.Command(testgame.Command{}), coop.ErrBacklog)
	tb.Play(200)
	assert.Len(t, tb.Players[0].State().Players[1].Commands, coop.MaxBacklog)
	assert.NoError(t, guest.Command(testgame.Command{}))
}

func TestRunEventsSayWhenTheyAreRushed(t *testing.T) {
	tb := runOf(t, 1, variant{
		spec:   func(s *rules.Spec) { s.MinPlayers = 1 },
		onStep: func(_ *game, _ rules.PlayerInputs, out *rules.Events) { out.Emit("step") },
	})
	p := tb.Players[0]
	rushed := func() (n int) {
		for _, e := range eventsOf[coop.Run](p) {
			if e.CatchingUp {
				n++
			}
		}
		return n
	}
	assert.Zero(t, rushed())
	p.Frozen = true
	tb.Advance(time.Second)
	p.Frozen = false
	tb.Advance(time.Second)
	assert.Equal(t, 15-6, rushed(), "all of the 15 but the last 100 ms")
}

func TestAViewHasTwoStatesAStepApart(t *testing.T) {
	tb := lobbyOf(t, 2, testgame.Rules{})
	guest := tb.Players[1]
	assert.False(t, guest.View(func(coop.Frame[game]) { t.Error("there is no run") }))
	tb.Start()
	tb.Play(10)
	alphas := map[float64]bool{}
	for range 20 {
		tb.Advance(cooptest.TickInterval)
		assert.True(t, guest.View(func(f coop.Frame[game]) {
			assert.Equal(t, f.Step, f.Current.Steps)
			assert.Equal(t, f.Step-1, f.Previous.Steps)
			assert.Same(t, f.Current, f.Confirmed)
			assert.Equal(t, rules.Local{Slot: 1, Slots: []rules.Slot{1}, Names: []string{"Host", "Guest 2"}}, f.Local)
			assert.InDelta(t, 0.5, f.Alpha, 0.5)
			alphas[f.Alpha] = true
		}))
	}
	assert.GreaterOrEqual(t, len(alphas), 4)
}

func TestDebugAndStats(t *testing.T) {
	tb := runOf(t, 2, variant{spec: func(s *rules.Spec) { s.HashInterval = 2 }})
	tb.Play(100)
	guest := tb.Players[1]
	d := guest.Debug()
	assert.EqualValues(t, 1, d.Slot)
	assert.Len(t, d.Hashes, 32)
	assert.Equal(t, d.Step/2*2, d.Hashes[31].Step)
	d.State.Players[0].X = 99
	assert.Zero(t, guest.State().Players[0].X, "the state is a copy")

	link := guest.Stats().Links[0]
	assert.Equal(t, coop.PathDirect, link.Path)
	assert.InDelta(t, 40*ms, link.RoundTrip, float64(4*ms))
}

func TestARunGoesOnWithoutTheServer(t *testing.T) {
	tb := runOf(t, 3, testgame.Rules{Steps: 200})
	tb.Network.SetServerDown(true)
	tb.Finish()
	assert.EqualValues(t, 200, tb.Players[2].Debug().Step)
	assert.Error(t, tb.Players[2].Debug().Err, "it is on record")
}

func TestAfterTheEndAHostThatLeavesFailsNobody(t *testing.T) {
	tb := runOf(t, 3, testgame.Rules{Steps: 30})
	host := tb.Players[0]
	tb.Until("the host sees the end", func() bool { return len(eventsOf[rules.Ended](host)) == 1 })
	host.Leave()
	tb.Advance(30 * time.Second)
	for _, guest := range tb.Players[1:] {
		assert.Regexp(t, `^L+SRRN$`, shape(guest))
		assert.Equal(t, coop.PhaseEnded, guest.Phase())
	}
}
