package coop_test

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

type funcGame struct{ Boss func() }

type funcRules struct{ rules.Defaults[funcGame] }

func (funcRules) Spec() rules.Spec                                  { return rules.Spec{Name: "p"} }
func (funcRules) New(rules.Setup, *rules.Events) (*funcGame, error) { return nil, nil }
func (funcRules) Step(*funcGame, rules.PlayerInputs, *rules.Events) {}

func TestNewClientRefusesAGameThatCannotWork(t *testing.T) {
	_, err := coop.NewClient(funcRules{}, coop.Options{})
	assert.ErrorContains(t, err, "funcGame.Boss is a func")
	for want, spec := range map[string]func(*rules.Spec){
		"Spec.Name is empty":                    func(s *rules.Spec) { s.Name = "" },
		"do not fit a packet, whose 1052 bytes": func(s *rules.Spec) { s.Answer = rules.CBOR[string](300) },
		"panic: oops":                           func(*rules.Spec) { panic("oops") },
	} {
		_, err = coop.NewClient(variant{spec: spec}, coop.Options{})
		assert.ErrorContains(t, err, want)
	}
}

func TestJoiningWithNoRoomsSaysWhatToSet(t *testing.T) {
	c, err := coop.NewClient(testgame.Rules{}, coop.Options{})
	require.NoError(t, err)
	c.Join("ABCDEF", coop.JoinOptions{})
	for e := range c.Listen(t.Context()) {
		err = e.(coop.Failed).Err
		break
	}
	assert.EqualError(t, err, "this client has no Rooms to join through: set Options.Rooms, with rtc.New")
}

func TestCallsInTheWrongPhaseHaveNoEffectThenOrLater(t *testing.T) {
	var answered bool
	r := variant{onStep: func(_ *game, in rules.PlayerInputs, _ *rules.Events) {
		answered = answered || slices.ContainsFunc(in.Inputs, func(i rules.Input) bool { return i.Answer != nil })
	}}
	tb := lobbyOf(t, 1, r)
	host, guest := tb.Players[0], tb.Add(r, coop.Options{})
	tooEarly := func(p *player) {
		p.Start()
		p.SetPaused(true)
		p.Update(coop.Controls{Pressed: testgame.ButtonCount, Held: "nonsense"})
		require.NoError(t, p.Answer(testgame.Answer{}))
		require.NoError(t, p.Command(testgame.Command{}))
	}
	tooEarly(host)
	tooEarly(guest)
	guest.Choose("green") // with no seat
	guest.Join(string(tb.Code), coop.JoinOptions{})
	tooEarly(guest)
	tb.Advance(time.Second)
	tooEarly(guest)
	guest.SetBots(2)
	tb.Advance(time.Second)
	require.Equal(t, coop.PhaseLobby, host.Phase())

	host.Start()
	host.Choose("blue")
	host.SetBots(2)
	tb.Advance(time.Second)
	guest.Choose("blue")
	host.Start()
	tb.Play(100)
	state := guest.State()
	assert.Equal(t, []testgame.Player{{Pick: "red"}, {Pick: "red"}}, state.Players)
	assert.Equal(t, state.Steps, state.Played)
	assert.False(t, answered)
	assert.Regexp(t, `^L+SR$`, shape(host))
}

func TestAPickMadeWhileTheRoomOpensIsKept(t *testing.T) {
	for wait := time.Duration(0); wait < 60*ms; wait += cooptest.TickInterval {
		tb := lobbyOf(t, 1, testgame.Rules{})
		guest := tb.Add(testgame.Rules{}, coop.Options{})
		guest.Join(string(tb.Code), coop.JoinOptions{Pick: "green"})
		tb.Advance(wait)
		guest.Choose("blue")
		tb.Advance(time.Second)
		require.Equal(t, "blue", tb.Players[0].Lobby().Players[1].Pick)
	}
}

func TestNothingCarriesOverToTheNextSeat(t *testing.T) {
	loads := 0
	tb := cooptest.NewTable(t, variant{spec: func(s *rules.Spec) { s.MinPlayers = 1 }}, cooptest.TableOptions{
		Players: 1, Picks: []string{"blue"},
		Content: func(context.Context) (*content.Set, error) { loads++; return nil, nil },
	})
	p := tb.Players[0]
	tb.Start()
	p.SetPaused(true)
	require.NoError(t, p.Command(testgame.Command{}))
	p.Host(coop.HostOptions{})
	tb.Advance(time.Second)
	tb.Start()
	tb.Play(10)
	assert.Equal(t, []testgame.Player{{Pick: "red"}}, p.State().Players)
	assert.NotZero(t, p.State().Played)
	assert.Equal(t, 2, loads)
}

func TestANewSeatWaitsForOlderOnesToClose(t *testing.T) {
	tb := lobbyOf(t, 1, testgame.Rules{})
	var release func()
	tap := &tapped{Rooms: tb.Network.NewEndpoint(), release: func(done func()) { release = done }}
	p := tb.Add(testgame.Rules{}, coop.Options{Rooms: tap})
	p.Join(string(tb.Code), coop.JoinOptions{})
	tb.Advance(time.Second)

	left := p.Leave()
	p.Host(coop.HostOptions{})
	p.Join("not a code", coop.JoinOptions{})
	p.Events = nil
	tb.Advance(5 * time.Second)
	assert.Len(t, tb.Players[0].Lobby().Players, 1, "the old seat was given up at once")
	assert.Empty(t, p.Events, "not even a failure")
	assert.False(t, isClosed(left))

	release()
	assert.True(t, isClosed(left), "with no further tick")
	tb.Advance(time.Second)
	assert.Equal(t, "F", shape(p))

	p.Join("AAAAAA", coop.JoinOptions{})
	tb.Advance(time.Second)
	assert.Equal(t, "F", shape(p), "Failed comes only after the release")
	assert.Equal(t, coop.PhaseFailing, p.Phase())
	release()
	tb.Advance(time.Second)
	assert.Equal(t, "FF", shape(p))
}

func TestHostingAgainClosesTheEarlierRoom(t *testing.T) {
	tb := runOf(t, 2, testgame.Rules{})
	host := tb.Players[0]
	host.Events = nil
	host.Host(coop.HostOptions{})
	fails(t, tb, tb.Players[1], coop.ReasonHostLost)
	assert.Equal(t, "L", shape(host))
	assert.NotEqual(t, tb.Code, host.Lobby().Code)
	assert.Equal(t, 1, tb.Network.Unclosed())
}

func TestCommandsAreSafeFromAViewAndFromGameCode(t *testing.T) {
	var leave func()
	tb := runOf(t, 3, variant{onStep: func(*game, rules.PlayerInputs, *rules.Events) {
		if leave != nil {
			leave()
		}
	}})
	viewer := tb.Players[1]
	viewer.View(func(f coop.Frame[game]) {
		viewer.SetPaused(true)
		viewer.Update(coop.Controls{})
		assert.Equal(t, f.Step, viewer.Debug().Step)
		assert.Equal(t, f.Step, viewer.Stats().Step)
		assert.True(t, isClosed(viewer.Leave()))
	})
	var left <-chan struct{}
	leave = func() { left, leave = tb.Players[0].Leave(), nil }
	tb.Until("the host leaves in a step", func() bool { return left != nil })
	assert.True(t, isClosed(left))
	fails(t, tb, tb.Players[2], coop.ReasonHostLost)
}

func TestListenAndTheSystemTicker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, err := coop.NewClient(testgame.Rules{Steps: 121}, coop.Options{})
		require.NoError(t, err)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		c.Host(coop.HostOptions{})
		var started time.Time
		for e := range c.Listen(ctx) {
			switch e := e.(type) {
			case coop.Lobby:
				c.Start()
			case coop.Started:
				started = time.Now()
			case coop.Run:
				if e.Ended {
					<-c.Leave()
					cancel()
				}
			}
		}
		assert.Equal(t, 2*time.Second, time.Since(started))
	})
}

func TestASlowLoaderBlocksNothingAndIsCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var cancelled atomic.Bool
		c, err := coop.NewClient(testgame.Rules{}, coop.Options{Content: func(ctx context.Context) (*content.Set, error) {
			<-ctx.Done()
			time.Sleep(time.Second)
			cancelled.Store(true)
			return nil, ctx.Err()
		}})
		require.NoError(t, err)
		c.Host(coop.HostOptions{})
		time.Sleep(time.Second)
		assert.Equal(t, coop.PhaseOpening, c.Phase())
		<-c.Leave()
		assert.True(t, cancelled.Load())
		assert.Empty(t, slices.Collect(c.Update(coop.Controls{})))
	})
}

func TestCallsDoNotWaitForAStepThatHangs(t *testing.T) {
	hanging, resume := make(chan struct{}), make(chan struct{})
	c, err := coop.NewClient(variant{onStep: func(*game, rules.PlayerInputs, *rules.Events) {
		close(hanging)
		<-resume
	}, Rules: testgame.Rules{Steps: 1}}, coop.Options{})
	require.NoError(t, err)
	c.Host(coop.HostOptions{})
	for range c.Listen(t.Context()) {
		break
	}
	c.Start()
	<-hanging
	c.Choose("blue")
	c.SetPaused(true)
	require.NoError(t, c.Answer(testgame.Answer{}))
	c.Update(coop.Controls{})
	left := c.Leave()
	assert.False(t, isClosed(left))
	close(resume)
	<-left
}

func TestGameCodeIsNeverCalledConcurrently(t *testing.T) {
	var inside atomic.Int32
	alone := func(string) {
		assert.EqualValues(t, 1, inside.Add(1))
		runtime.Gosched()
		inside.Add(-1)
	}
	var ticker cooptest.Ticker
	c, err := coop.NewClient(variant{before: alone}, coop.Options{Ticker: &ticker})
	require.NoError(t, err)
	var steps atomic.Int32
	var callers sync.WaitGroup
	for _, call := range []func(i int){
		func(int) { ticker.Advance(8 * ms) },
		func(int) { c.Start(); c.Choose("blue"); c.SetPaused(true) },
		func(int) {
			if err := c.Command(testgame.Command{}); err != nil {
				assert.ErrorIs(t, err, coop.ErrBacklog)
			}
			c.Stats()
		},
		func(int) { _ = slices.Collect(c.Update(coop.Controls{Held: testgame.Held{Walk: 1}, Pressed: 1})) },
		func(i int) {
			if c.View(func(coop.Frame[game]) { alone("view") }) {
				steps.Add(1)
			}
			if c.Debug(); i%200 == 0 {
				c.Host(coop.HostOptions{})
			}
		},
	} {
		callers.Go(func() {
			for i := 0; steps.Load() < 1000; i++ {
				call(i)
				runtime.Gosched()
			}
		})
	}
	callers.Wait()
	<-c.Leave()
}

func TestAPauseGivenWhileNewRunsIsForgotten(t *testing.T) {
	var c *coop.Client[game]
	c, ticker := offlineRun(t, variant{before: func(method string) {
		if method == "New" {
			c.SetPaused(true)
		}
	}})
	ticker.Advance(time.Second)
	assert.EqualValues(t, 60, c.Debug().State.Played)
}

func TestAFullBacklogIsAnErrorAndNeverAFailure(t *testing.T) {
	c, ticker := offlineRun(t, testgame.Rules{})
	ticker.Advance(time.Second)
	var done atomic.Bool
	var flood sync.WaitGroup
	flood.Go(func() {
		for !done.Load() {
			if err := c.Command(testgame.Command{}); err != nil {
				assert.ErrorIs(t, err, coop.ErrBacklog)
			}
		}
	})
	for len(c.Debug().State.Players[0].Commands) < 5000 && c.Phase() == coop.PhaseRunning {
		ticker.Advance(100 * ms)
	}
	done.Store(true)
	flood.Wait()
	assert.NoError(t, c.Debug().Err)
}
