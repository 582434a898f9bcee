package coop_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/coopkit/coopkit/coop"
	_ "github.com/coopkit/coopkit/internal/seeded"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

var resilient = testgame.Rules{Netcode: rules.Resilient}

// farRun has a host, and a guest with its own rules and options 100 ms away.
func farRun(t *testing.T, host testgame.Rules, guest rules.CoopRules[game], options coop.Options) (*table, *player) {
	tb := cooptest.NewTable(t, host, cooptest.TableOptions{Players: 1, Conditions: cooptest.Conditions{Delay: 100 * ms}})
	p := join(tb, guest, options)
	tb.Start()
	tb.Play(180)
	return tb, p
}

// look returns a frame, with copies of the states that outlast the view.
func look(t *testing.T, p *player) (frame coop.Frame[game]) {
	plain, err := rules.State[game]{}.Resolve(nil)
	require.NoError(t, err)
	require.True(t, p.View(func(f coop.Frame[game]) {
		frame = f
		frame.Previous, frame.Current, frame.Confirmed = new(game), new(game), new(game)
		plain.Copy(frame.Previous, f.Previous)
		plain.Copy(frame.Current, f.Current)
		plain.Copy(frame.Confirmed, f.Confirmed)
	}))
	return frame
}

func TestAllAgreeAndAllLandsOnceUnderAnyMixOfFaults(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func() cooptest.Conditions {
			return cooptest.Conditions{
				Delay:       time.Duration(rapid.IntRange(0, 200).Draw(t, "delay")) * ms,
				Jitter:      time.Duration(rapid.IntRange(0, 100).Draw(t, "jitter")) * ms,
				Loss:        rapid.Float64Range(0, 0.4).Draw(t, "loss"),
				Duplication: rapid.Float64Range(0, 0.5).Draw(t, "duplication"),
			}
		}
		seed := rapid.Uint64().Draw(t, "seed")
		r := testgame.Rules{Netcode: rules.Resilient, Steps: 720}
		tb := cooptest.NewTable(t, r, cooptest.TableOptions{Players: rapid.IntRange(2, 4).Draw(t, "players"), Seed: seed})
		tb.Start()
		tb.Play(1)

		random := rand.New(rand.NewPCG(seed, 2))
		want := make([]testgame.Player, len(tb.Players))
		tb.OnFrame = func(p *player) {
			own := &want[p.Index]
			switch random.IntN(16) {
			case 0:
				p.Held = testgame.Held{Walk: int8(random.IntN(3) - 1)}
			case 1:
				p.Press(testgame.ButtonCount)
				own.Presses++
			case 2:
				own.Commands = append(own.Commands, fmt.Sprint(len(own.Commands)))
				require.NoError(t, p.Command(testgame.Command{Text: own.Commands[len(own.Commands)-1]}))
			case 3:
				if len(own.Options) == own.Offers {
					p.Press(testgame.ButtonOffer)
					own.Offers++
				}
			}
			if offers := eventsOf[testgame.Offered](p); len(offers) > len(own.Options) {
				own.Options = append(own.Options, uint8(random.Uint32()))
				require.NoError(t, p.Answer(testgame.Answer{Offer: offers[len(offers)-1].Offer, Option: own.Options[len(own.Options)-1]}))
			}
		}
		for range 4 {
			guest := tb.Players[1+random.IntN(len(tb.Players)-1)]
			guest.Endpoint.SetConditions(draw())
			guest.Frozen = random.IntN(4) == 0
			guest.Endpoint.SetCut(random.IntN(4) == 0)
			tb.Advance(1500 * ms)
			guest.Frozen = false
			guest.Endpoint.SetCut(false)
		}
		tb.OnFrame = nil
		tb.Finish()

		state := tb.Players[0].State()
		for i, p := range tb.Players {
			require.Equal(t, state, p.State())
			got := state.Players[i]
			got.Pick, got.X = "", 0
			require.Equal(t, want[i], got)
		}
	})
}

func TestOnesOwnHeroMovesOnTheNextFrame(t *testing.T) {
	for _, netcode := range []rules.Netcode{rules.Resilient, rules.Prediction} {
		r := testgame.Rules{Netcode: netcode}
		tb, guest := farRun(t, r, r, coop.Options{})
		for _, p := range tb.Players {
			p.Update(coop.Controls{Held: testgame.Held{Walk: 1}, Pressed: testgame.ButtonCount})
			f := look(t, p)
			own := f.Current.Players[p.Index]
			assert.Equal(t, []int{1, 1}, []int{int(own.X), own.Presses})
			assert.Zero(t, f.Confirmed.Players[p.Index].X)
			assert.Equal(t, f.Step+rules.Step(f.Ahead), f.Current.Steps)
			assert.Equal(t, f.Current.Steps-1, f.Previous.Steps)
			assert.Equal(t, f.Ahead, p.Stats().Ahead)
		}
		assert.Greater(t, guest.Stats().Ahead, 4)
	}
}

func TestAPredictedHeroMovesEvenlyOnABadLink(t *testing.T) {
	tb, guest := farRun(t, resilient, resilient, coop.Options{})
	guest.Endpoint.SetConditions(cooptest.Conditions{Jitter: 20 * ms, Loss: 0.2})
	guest.Held = testgame.Held{Walk: 1}
	tb.Advance(10 * time.Second)
	at := func() float64 {
		f := look(t, guest)
		return float64(f.Previous.Players[1].X) + f.Alpha*float64(f.Current.Players[1].X-f.Previous.Players[1].X)
	}
	uneven := 0
	for last, frames := at(), 0; frames < 1000; frames++ {
		tb.Advance(cooptest.FrameInterval)
		now := at()
		if moved := now - last; moved < 0.8 || moved > 1.1 {
			uneven++
		}
		last = now
	}
	assert.Less(t, uneven, 20, "only a rise of the lead shows")
}

func TestPredictionReachesNeitherStateNorHashesNorEvents(t *testing.T) {
	play := func(viewing bool) []any {
		r := testgame.Rules{Netcode: rules.Resilient, Steps: 300}
		tb, guest := farRun(t, r, variant{Rules: r, onStep: func(g *game, _ rules.PlayerInputs, _ *rules.Events) {
			assert.LessOrEqual(t, g.Steps, r.Steps, "nothing is predicted past the end")
		}}, coop.Options{HashEvents: true})
		tb.OnFrame = func(p *player) {
			p.Held = testgame.Held{Walk: int8(tb.Now()/(100*ms)%3 - 1)}
			if tb.Now()%(400*ms) == 0 {
				p.Press(testgame.ButtonOffer)
			}
			if viewing {
				look(t, p)
			}
		}
		tb.Finish()
		f := look(t, guest)
		assert.Equal(t, f.Confirmed, f.Current, "the last view is of the true end")
		return []any{guest.State(), guest.Events}
	}
	assert.Equal(t, play(false), play(true))
}

func TestPredictionIsBoundedInDepth(t *testing.T) {
	tb, guest := farRun(t, resilient, resilient, coop.Options{})
	guest.Endpoint.SetConditions(cooptest.Conditions{Delay: 300 * ms})
	tb.Advance(5 * time.Second)
	assert.Equal(t, 30, look(t, guest).Ahead)
}

func TestPredictionFallsBackForAHeavyGameAndComesBack(t *testing.T) {
	var guest *player
	costs := map[string]time.Duration{}
	var spent time.Duration
	heavy := variant{Rules: resilient, before: func(method string) {
		if cost := costs[method]; cost > 0 {
			guest.Spend(cost)
			spent += cost
		}
	}}
	tb, guest := farRun(t, resilient, heavy, coop.Options{})
	aheadAfter := func(d time.Duration) (ahead int) {
		for ; d > 0; d -= cooptest.FrameInterval {
			tb.Advance(cooptest.FrameInterval)
			spent = 0
			guest.View(func(f coop.Frame[game]) { ahead = f.Ahead })
			assert.LessOrEqual(t, spent, 5*ms+5*costs["Step"]+2*costs["Copy"], "even as the cost jumps")
		}
		return ahead
	}
	full := aheadAfter(time.Second)
	require.Greater(t, full, 12)

	costs["Step"] = ms
	assert.InDelta(t, full, aheadAfter(5*time.Second), 1)
	costs["Step"] = 6 * ms
	assert.Zero(t, aheadAfter(5*time.Second))
	f := look(t, guest)
	assert.Equal(t, []rules.Step{f.Step - 1, f.Step}, []rules.Step{f.Previous.Steps, f.Current.Steps})

	costs["Step"] = 0
	assert.InDelta(t, full, aheadAfter(10*time.Second), 2)
	costs["Copy"] = 13 * ms
	assert.Zero(t, aheadAfter(4*time.Second))
	costs["Copy"] = 0
	assert.InDelta(t, full, aheadAfter(10*time.Second), 2)
}

func TestPlayersNeedNotAgreeOnPredictionButMustOnTheRest(t *testing.T) {
	tb, guest := farRun(t, testgame.Rules{Netcode: rules.Resilient.Shared()}, resilient, coop.Options{PredictionBudget: -1})
	assert.Zero(t, look(t, guest).Ahead)
	assert.Zero(t, look(t, tb.Players[0]).Ahead)

	tb = lobbyOf(t, 2, resilient)
	classic := join(tb, testgame.Rules{}, coop.Options{})
	tb.Players[0].Start()
	assert.Contains(t, fails(t, tb, classic, coop.ReasonContentMismatch).Message, "the netcode is resilient on the host and classic here")
}

func TestAPanicInAPredictedStepIsABug(t *testing.T) {
	viewing := false
	tb, guest := farRun(t, resilient, variant{Rules: resilient, before: func(string) {
		if viewing {
			viewing = false
			panic("oops")
		}
	}}, coop.Options{})
	viewing = true
	assert.False(t, guest.View(func(coop.Frame[game]) { t.Error("there is nothing to draw") }))
	fails(t, tb, guest, coop.ReasonBug)
}

func TestASlowPlayerIsNamedToAll(t *testing.T) {
	var slow *player
	tb := lobbyOf(t, 2, resilient)
	slow = join(tb, variant{Rules: resilient, onStep: func(*game, rules.PlayerInputs, *rules.Events) { slow.Spend(25 * ms) }}, coop.Options{})
	tb.Start()
	tb.Advance(4 * time.Second)
	for _, p := range tb.Players {
		assert.Equal(t, []coop.Waiting{{Slow: []rules.Slot{2}}}, eventsOf[coop.Waiting](p))
		assert.True(t, p.Stats().Players[2].Slow)
	}
	assert.Greater(t, tb.Players[1].Stats().Step, rules.Step(220))
}

func TestNobodyWaitsForAFrozenGuest(t *testing.T) {
	tb := runOf(t, 3, testgame.Rules{Netcode: rules.AdaptiveDelay | rules.CarryOn})
	tb.Players[1].Frozen = true
	tb.Advance(3 * time.Second)
	other := tb.Players[2]
	assert.Empty(t, eventsOf[coop.Waiting](other))
	assert.Zero(t, other.Stats().LateSteps)
	frozen := other.Stats().Players[1]
	assert.True(t, frozen.Missing)
	assert.InDelta(t, 175, frozen.ReplacedInputs, 5)

	tb.Advance(8 * time.Second)
	tb.Players[1].Frozen = false
	fails(t, tb, tb.Players[1], coop.ReasonRemoved)
}
