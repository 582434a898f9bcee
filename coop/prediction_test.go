package coop_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

// shot is the event of a press. A correction can change X.
type shot struct {
	Slot rules.Slot
	X    int32
}

func isOwnShot(e rules.Event, me rules.Local) bool {
	s, ok := e.(shot)
	return ok && s.Slot == me.Slot
}

// shooter is a run on the poor link, whose guest has a step of some cost, and draws each frame.
type shooter struct {
	*table
	host, guest *player
	// cost is that of a step. A light game spends none on a predicted one.
	cost  time.Duration
	light bool
	// steps counts the guest's predicted ones.
	steps   int
	viewing bool
}

func (s *shooter) onStep(g *game, in rules.PlayerInputs, out *rules.Events) {
	// Nobody can shoot while the host holds the pause.
	for slot, input := range in.Inputs {
		if input.Pressed&testgame.ButtonCount != 0 && !in.Inputs[0].Paused {
			out.Emit(shot{rules.Slot(slot), g.Players[0].X + g.Players[slot].X})
		}
	}
}

func newShooter(t *testing.T, link cooptest.Conditions, cost time.Duration, light bool) *shooter {
	s := &shooter{cost: cost, light: light}
	s.table = cooptest.NewTable(t, variant{Rules: resilient, onStep: s.onStep}, cooptest.TableOptions{Players: 1, Conditions: link})
	s.host = s.Players[0]
	s.guest = join(s.table, variant{Rules: resilient, onStep: func(g *game, in rules.PlayerInputs, out *rules.Events) {
		s.onStep(g, in, out)
		if s.viewing {
			s.steps++
		}
		if !s.light || !in.Predicted() {
			s.guest.Spend(s.cost)
		}
	}}, coop.Options{PredictEvent: isOwnShot})
	s.Start()
	for range 300 {
		s.frame(t, coop.Controls{})
	}
	return s
}

// frame gives the guest's controls, and returns its view and the number of steps that were predicted for it.
func (s *shooter) frame(t *testing.T, controls coop.Controls) (f coop.Frame[game], steps int) {
	s.guest.Hidden = true // this is its frame
	s.Advance(cooptest.FrameInterval)
	before := s.guest.Stats().Step
	s.steps, s.viewing = 0, true
	for e := range s.guest.Update(controls) {
		s.guest.Events = append(s.guest.Events, e)
	}
	f = look(t, s.guest)
	s.viewing = false
	return f, s.steps - int(f.Step-before)
}

func TestAViewCostsOneStepWhileTheGuessesHold(t *testing.T) {
	s := newShooter(t, cooptest.Conditions{Delay: 75 * ms}, 0, false)
	first, _ := s.frame(t, coop.Controls{})
	total, last := 0, first
	for range 600 {
		var steps int
		last, steps = s.frame(t, coop.Controls{})
		total += steps
	}
	assert.Greater(t, last.Ahead, 8)
	assert.Equal(t, int(last.Current.Steps-first.Current.Steps), total)
}

func TestWithAStepOf3msOnesOwnHeroMovesOnTheNextFrame(t *testing.T) {
	for _, light := range []bool{false, true} {
		s := newShooter(t, poorLink, 3*ms, light)
		random := rand.New(rand.NewPCG(1, 1))
		s.OnFrame = func(p *player) { p.Held = testgame.Held{Walk: int8(random.IntN(3) - 1)} } // every guess is wrong
		began, from := s.Now(), s.guest.Stats().Step
		const frames = 1200
		var spent time.Duration
		for i := range frames {
			walk := int8(i/20%3 - 1)
			f, steps := s.frame(t, coop.Controls{Held: testgame.Held{Walk: walk}})
			require.Greater(t, f.Ahead, 6, "frame %d", i)
			require.EqualValues(t, walk, f.Current.Players[1].X-f.Previous.Players[1].X, "frame %d", i)
			if !light {
				spent += time.Duration(steps) * s.cost
			}
		}
		assert.Less(t, spent/frames, 9*ms)
		assert.InDelta(t, (s.Now()-began).Seconds()*60, float64(s.guest.Stats().Step-from), 3, "at full speed")

		s.OnFrame, s.host.Held = nil, nil
		var f coop.Frame[game]
		for range 90 {
			f, _ = s.frame(t, coop.Controls{})
		}
		assert.Equal(t, f.Confirmed.Players, f.Current.Players, "every mistake is mended")
	}
}

func TestControlsThatAreGivenDuringATickAreInTheNextView(t *testing.T) {
	var guest *player
	armed := false
	tb, guest := farRun(t, resilient, variant{Rules: resilient, before: func(method string) {
		if armed && method == "Step" {
			armed = false
			guest.Update(coop.Controls{Held: testgame.Held{Walk: 1}})
		}
	}}, coop.Options{})
	guest.Hidden, armed = true, true
	for armed {
		tb.Advance(cooptest.TickInterval)
	}
	assert.EqualValues(t, 1, look(t, guest).Current.Players[1].X)
}

func TestAGameThatLeavesWorkOutIsPredictedFromEachConfirmedStep(t *testing.T) {
	r := variant{Rules: resilient, onStep: func(g *game, in rules.PlayerInputs, _ *rules.Events) {
		if !in.Predicted() {
			g.Seed++
		}
	}}
	tb := cooptest.NewTable(t, r, cooptest.TableOptions{Conditions: poorLink})
	tb.Start()
	tb.Play(120)
	tb.OnFrame = func(p *player) {
		f := look(t, p)
		require.Positive(t, f.Ahead)
		require.Equal(t, f.Confirmed.Seed, f.Current.Seed)
		require.EqualValues(t, 1+f.Step, f.Confirmed.Seed, "no confirmed step is taken for a guess")
	}
	tb.Play(600)
}

func TestAHeavyGamesViewHasEachNewcomerAtOnce(t *testing.T) {
	s := newShooter(t, poorLink, 3*ms, false)
	s.Add(variant{Rules: resilient, onStep: s.onStep}, coop.Options{}).Join(string(s.Code), coop.JoinOptions{})
	var f coop.Frame[game]
	for range 600 {
		f, _ = s.frame(t, coop.Controls{})
		require.Len(t, f.Current.Players, len(f.Confirmed.Players))
		require.Positive(t, f.Ahead)
	}
	assert.Len(t, f.Current.Players, 3)
}

// outcomes checks that each of a player's predicted events is closed at most once, and counts them.
func outcomes(t *testing.T, p *player) (n struct{ predicted, confirmed, cancelled, unforeseen int }) {
	open := map[coop.PredictionID]bool{}
	for _, e := range p.Events {
		switch e := e.(type) {
		case coop.Predicted:
			n.predicted++
			require.EqualValues(t, n.predicted, e.ID)
			open[e.ID] = true
		case coop.Cancelled:
			require.True(t, open[e.ID])
			open[e.ID] = false
			n.cancelled++
		case coop.Run:
			if e.Prediction != 0 {
				require.True(t, open[e.Prediction])
				open[e.Prediction] = false
				n.confirmed++
			} else if isOwnShot(e.Event, rules.Local{Slot: 1}) {
				n.unforeseen++
			}
		}
	}
	return n
}

func TestOnesOwnSoundPlaysOnTheKeyPressAndNeverTwice(t *testing.T) {
	for _, cost := range []time.Duration{0, 3 * ms} {
		for name, link := range map[string]cooptest.Conditions{"poor": poorLink, "awful": awfulLink} {
			t.Run(fmt.Sprint(name, " ", cost), func(t *testing.T) {
				s := newShooter(t, link, cost, false)
				random := rand.New(rand.NewPCG(1, 1))
				s.OnFrame = func(p *player) {
					p.Held = testgame.Held{Walk: int8(random.IntN(3) - 1)}
					if random.IntN(10) == 0 {
						p.Press(testgame.ButtonCount)
					}
				}
				presses, atOnce := 0, 0
				for i := range 3000 {
					controls := coop.Controls{Held: testgame.Held{Walk: 1}}
					if i%7 == 0 && i < 2800 {
						controls.Pressed = testgame.ButtonCount
						presses++
					}
					before := len(s.guest.Events)
					s.frame(t, controls)
					for _, e := range s.guest.Events[before:] {
						if _, predicted := e.(coop.Predicted); predicted && controls.Pressed != 0 {
							atOnce++
						}
					}
				}
				n := outcomes(t, s.guest)
				assert.Equal(t, presses, n.predicted+n.unforeseen, "sounds")
				assert.Equal(t, n.predicted, n.confirmed)
				assert.Equal(t, presses, n.confirmed+n.unforeseen)
				if name == "poor" { // on the awful link the delay can pass the deepest prediction
					assert.Equal(t, presses, atOnce)
				}
			})
		}
	}
}

func TestAPredictedEventThatDoesNotHappenIsCancelledOnce(t *testing.T) {
	for name, upset := range map[string]func(*shooter){
		"a wrong guess":   func(s *shooter) { s.host.SetPaused(true) },
		"the run's end":   func(s *shooter) { s.host.Press(testgame.ButtonFinish) },
		"a failed seat":   func(s *shooter) { s.host.Kick(s.guest.Lobby().Self) },
		"no further view": func(s *shooter) { s.host.SetPaused(true) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newShooter(t, cooptest.Conditions{Delay: 75 * ms}, 0, false)
			upset(s)
			s.frame(t, coop.Controls{Pressed: testgame.ButtonCount})
			s.guest.Hidden = name == "no further view"
			s.Advance(2 * time.Second)
			s.guest.Hidden = false
			s.Advance(cooptest.FrameInterval)
			s.guest.Failed()
			n := outcomes(t, s.guest)
			assert.Equal(t, []int{1, 1, 0}, []int{n.predicted, n.cancelled, n.confirmed + n.unforeseen})
		})
	}
}

func TestAPressInAnOutagePlaysOnce(t *testing.T) {
	for _, outage := range []time.Duration{400 * ms, 3 * time.Second, 12 * time.Second} {
		s := newShooter(t, goodLink, 0, false)
		s.guest.Endpoint.SetCut(true)
		s.frame(t, coop.Controls{Pressed: testgame.ButtonCount})
		s.guest.Hidden = false
		s.Advance(outage)
		s.guest.Endpoint.SetCut(false)
		s.Advance(10 * time.Second)
		n := outcomes(t, s.guest)
		assert.Equal(t, []int{1, 1, 0}, []int{n.predicted, n.confirmed, n.cancelled + n.unforeseen}, outage)
	}
}

// noisy emits one type of event for the first player's presses and for anybody's commands.
type noisy struct{ pasting }

func (r noisy) Step(g *game, in rules.PlayerInputs, out *rules.Events) {
	r.pasting.Step(g, in, out)
	if in.Inputs[0].Pressed != 0 {
		out.Emit(shot{Slot: 1, X: -1})
	}
	for range in.Inputs[1].Commands {
		out.Emit(shot{Slot: 1})
	}
}

func TestNoOtherEventPassesForThatOfACommandOnItsWay(t *testing.T) {
	r := noisy{pasting{resilient}}
	tb := cooptest.NewTable(t, r, cooptest.TableOptions{Players: 1, Conditions: goodLink})
	guest := join(tb, r, coop.Options{PredictEvent: isOwnShot})
	tb.Start()
	tb.Play(120)
	newClipboard().paste(t, guest, 200_000)
	for range 3 {
		tb.Advance(100 * ms)
		tb.Players[0].Press(testgame.ButtonCount)
	}
	tb.Advance(3 * time.Second)
	n := outcomes(t, guest)
	assert.Equal(t, []int{1, 1, 3}, []int{n.predicted, n.confirmed, n.unforeseen})
}
