package lockstep

import (
	"encoding/binary"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/rules"
)

const ms = time.Millisecond

var (
	good  = conditions{delay: 20 * ms, jitter: 10 * ms, loss: 0.01}
	poor  = conditions{delay: 65 * ms, jitter: 20 * ms, loss: 0.05}
	awful = conditions{delay: 130 * ms, jitter: 40 * ms, loss: 0.2}
)

func withNetcode(n rules.Netcode) rules.Spec {
	spec := testSpec
	spec.Netcode = n
	return spec
}

// resilientStar has a guest on each link, and is past its first seconds.
func resilientStar(t require.TestingT, links ...conditions) *star {
	s := newStar(t, withNetcode(smooth), 1+len(links), 1)
	for i := range links {
		s.peers[i+1].conditions = &links[i]
		s.peers[i+1].offset = time.Duration(i+1) * 21_001_300 * time.Microsecond
	}
	s.advance(4 * time.Second)
	return s
}

// figures are a player's over some time. All but latency are shares of the
// steps that were due.
type figures struct {
	speed, late, replaced float64
	latency               time.Duration
}

func (s *star) measure(d time.Duration) []figures {
	var before []Stats
	var replaced []int
	var steps []rules.Step
	for slot, p := range s.peers {
		steps = append(steps, p.Status().Step)
		before, replaced = append(before, p.Stats()), append(replaced, s.peers[0].Roster().At(rules.Slot(slot)).Replaced)
	}
	s.advance(d)
	due := d.Seconds() * float64(s.peers[0].config.Spec.StepRate)
	var all []figures
	for slot, p := range s.peers {
		now, then := p.Stats(), before[slot]
		all = append(all, figures{
			speed:    float64(p.Status().Step-steps[slot]) / due,
			late:     float64(now.LateSteps-then.LateSteps) / due,
			replaced: float64(s.peers[0].Roster().At(rules.Slot(slot)).Replaced-replaced[slot]) / due,
			latency:  (now.TotalInputDelay - then.TotalInputDelay) / time.Duration(max(1, now.UsedInputs-then.UsedInputs)),
		})
	}
	return all
}

func TestFullSpeedOnEveryLink(t *testing.T) {
	for name, c := range map[string]struct {
		link    conditions
		faults  float64
		latency time.Duration
	}{"good": {good, 0.01, 77 * ms}, "poor": {poor, 0.01, 195 * ms}, "awful": {awful, 0.02, 400 * ms}} {
		t.Run(name, func(t *testing.T) {
			all := resilientStar(t, c.link, c.link, c.link).measure(time.Minute)
			assert.Zero(t, all[0].latency, "the host has no delay")
			for _, f := range all {
				assert.InDelta(t, 1, f.speed, 0.002)
				assert.Less(t, f.late, c.faults)
				assert.Less(t, f.replaced, c.faults)
				assert.Less(t, f.latency, c.latency)
			}
		})
	}
}

func TestANearPlayerDoesNotPayForAFarOne(t *testing.T) {
	among := resilientStar(t, good, good, good).measure(time.Minute)[1]
	beside := resilientStar(t, good, awful, awful).measure(time.Minute)[1]
	assert.InEpsilon(t, among.latency, beside.latency, 0.1)
}

func TestOneGuestsTroubleCostsTheOthersNothing(t *testing.T) {
	for name, c := range map[string]struct {
		lasts   time.Duration
		trouble func(p *peer, on bool)
	}{
		"it freezes": {3 * time.Second, func(p *peer, on bool) { p.frozen = on }},
		"it is suspended, clock and all": {3 * time.Second, func(p *peer, on bool) {
			if p.frozen = on; !on {
				p.offset -= 3 * time.Second
			}
		}},
		"it loses its network": {2 * time.Second, func(p *peer, on bool) {
			if p.conditions.loss = good.loss; on {
				p.conditions.loss = 1
			}
		}},
		"it is gone for nine seconds": {9 * time.Second, func(p *peer, on bool) { p.frozen = on }},
	} {
		t.Run(name, func(t *testing.T) {
			s := resilientStar(t, good, good)
			usual := s.measure(20 * time.Second)[1]
			c.trouble(s.peers[1], true)
			during := s.measure(c.lasts)
			assert.InDelta(t, 1, during[0].speed, 0.01)
			assert.InDelta(t, 1, during[2].speed, 0.01)
			assert.True(t, s.peers[2].Roster().Missing(1))
			c.trouble(s.peers[1], false)

			s.advance(2 * time.Second)
			assert.InDelta(t, int(s.peers[2].Status().Step), int(s.peers[1].Status().Step), 3, "it has caught up")
			after := s.measure(2 * time.Second)[1]
			assert.InDelta(t, usual.latency, after.latency, float64(20*ms))
			assert.Less(t, after.replaced, 0.05)
			s.advance(15 * time.Second)
			assert.Empty(t, s.peers[0].game.left)
		})
	}
}

func TestLateInputIsRepeatedThenMissingThenLandsOnce(t *testing.T) {
	s := resilientStar(t, conditions{delay: 20 * ms})
	guest := s.peers[1]
	require.NoError(t, guest.Input().SetHeld([]byte{1, 1}))
	guest.Input().SetPaused(true)
	s.advance(time.Second)

	var repeats, absences, answers int
	s.peers[0].game.onStep = func(in rules.PlayerInputs, _ int) {
		own := in.Inputs[1]
		assert.True(t, own.Paused)
		assert.Equal(t, own.Missing, own.Held == nil)
		answers += min(1, len(own.Answer))
		if own.Missing {
			absences++
		} else if absences == 0 && s.peers[0].decoder.occupants[1].sample.presence == repeated {
			repeats++
		}
	}
	guest.conditions.loss = 1
	require.NoError(t, guest.Input().SetAnswer([]byte{7, 7}))
	for _, text := range []string{"a", "b", "c"} {
		guest.Input().Press(1)
		require.NoError(t, guest.Input().Command(command(t, text)))
		s.advance(time.Second)
	}
	guest.conditions.loss = 0
	s.advance(2 * time.Second)

	assert.Equal(t, 15, repeats)
	assert.InDelta(t, 170, absences, 10)
	assert.Positive(t, answers)
	for _, p := range s.peers {
		assert.Equal(t, 3, p.game.presses[1])
		assert.Equal(t, []string{"aa", "ab", "ac"}, p.game.commands[1], "CBOR strings, in order")
		assert.Equal(t, s.peers[0].Roster().At(1), p.Roster().At(1))
	}
}

func TestASilentPlayerKeepsItsSlotUntilTheDropRule(t *testing.T) {
	s := resilientStar(t, good, good)
	s.peers[1].frozen = true
	s.advance(time.Second)
	lacks := s.peers[0].Host().remote(1).received
	assert.InDelta(t, 1, s.measure(12 * time.Second)[2].speed, 0.01)
	assert.Equal(t, map[rules.Slot]departure{1: {lacks + 616, rules.Stalled}}, s.peers[2].game.left, "10.25 s after its first gap")
}

func TestTheDelayFollowsTheRoundTripBothWays(t *testing.T) {
	s := resilientStar(t, good)
	link := s.peers[1].conditions
	near := s.measure(10 * time.Second)[1]
	link.delay += 100 * ms
	assert.InDelta(t, 1, s.measure(10 * time.Second)[1].speed, 0.015)
	far := s.measure(10 * time.Second)[1]
	assert.InDelta(t, near.latency+200*ms, far.latency, float64(15*ms))
	assert.Less(t, far.replaced, 0.015)
	link.delay -= 100 * ms
	easing := s.measure(7 * time.Second)[1]
	assert.InDelta(t, 1, easing.speed, 0.015)
	assert.Zero(t, easing.late)
	assert.Less(t, s.measure(3 * time.Second)[1].late, 0.01, "as usual, now that the buffer is")
	assert.InDelta(t, near.latency, s.measure(10 * time.Second)[1].latency, float64(15*ms))
}

func TestClocksThatDriftLeaveTheBuffersBounded(t *testing.T) {
	s := resilientStar(t, good, good)
	s.peers[1].drift, s.peers[2].drift = 0.005, -0.005
	s.advance(10 * time.Second)
	for range 60 {
		for slot, f := range s.measure(time.Minute) {
			require.InDelta(t, 1, f.speed, 0.002)
			require.Less(t, f.latency, 110*ms)
			require.Less(t, f.late+f.replaced, 0.03)
			require.Less(t, s.peers[slot].log.len(), 16)
			require.Less(t, s.peers[slot].local.samples.len(), 16)
		}
	}
}

func TestAHostThatSleepsBlamesNoGuest(t *testing.T) {
	for name, clockStops := range map[string]bool{"its clock runs on": false, "its clock stops": true} {
		t.Run(name, func(t *testing.T) {
			s := resilientStar(t, good, poor)
			usual := s.measure(20 * time.Second)
			host := s.peers[0]
			var absences int
			host.game.onStep = func(in rules.PlayerInputs, _ int) {
				if in.Inputs[1].Missing || in.Inputs[2].Missing {
					absences++
				}
			}
			host.frozen = true
			s.advance(5 * time.Second)
			assert.Equal(t, Slots(1), s.peers[1].Stats().WaitingFor)
			if host.frozen = false; clockStops {
				host.offset -= 5 * time.Second
			}
			s.advance(2 * time.Second)
			assert.Zero(t, absences)
			for slot, f := range s.measure(20 * time.Second) {
				assert.InDelta(t, 1, f.speed, 0.01)
				assert.InDelta(t, usual[slot].latency, f.latency, float64(20*ms))
			}
			assert.Empty(t, host.game.left)
		})
	}
}

func TestAClockThatJumpsBlamesNobody(t *testing.T) {
	for _, slot := range []int{0, 1} {
		for _, jump := range []time.Duration{time.Hour, 400 * ms, 32768 * ms} {
			t.Run(fmt.Sprint(slot, jump), func(t *testing.T) {
				s := resilientStar(t, good, good)
				s.peers[slot].offset += jump
				s.advance(10 * time.Second)
				for _, f := range s.measure(10 * time.Second) {
					assert.InDelta(t, 1, f.speed, 0.01)
					assert.Less(t, f.latency, 100*ms)
					assert.Less(t, f.replaced, 0.02)
				}
			})
		}
	}
}

func TestASlowGuestIsNamedAndSlowsNobody(t *testing.T) {
	s := resilientStar(t, good, good)
	slow := s.peers[1]
	slow.game.cost = 24 * ms
	slow.game.onStep = func(rules.PlayerInputs, int) { assert.Equal(t, slow.game.cost, slow.game.spent, "one step a tick") }
	assert.InDelta(t, 1, s.measure(5 * time.Second)[2].speed, 0.01)
	for _, p := range s.peers {
		assert.Equal(t, Slots(0b010), p.Stats().Slow)
	}

	slow.game.cost, slow.game.onStep = 3*ms, func(rules.PlayerInputs, int) { assert.LessOrEqual(t, slow.game.spent, 9*ms) }
	s.advance(3 * time.Second)
	assert.InDelta(t, int(s.peers[2].Status().Step), int(slow.Status().Step), 2)
	assert.Zero(t, s.peers[2].Stats().Slow)

	slow.game.cost, slow.game.onStep = 100*ms, nil
	s.advance(time.Minute)
	assert.Equal(t, rules.Stalled, s.peers[2].game.left[1].cause, "one that never catches up goes in the end")
}

func TestASlowHostSlowsAllEvenly(t *testing.T) {
	s := resilientStar(t, good, poor)
	s.peers[0].game.cost = 28 * ms
	s.advance(10 * time.Second)
	last, longest := s.now, time.Duration(0)
	s.peers[1].game.onStep = func(rules.PlayerInputs, int) { last, longest = s.now, max(longest, s.now-last) }
	for _, f := range s.measure(30 * time.Second) {
		assert.Less(t, f.latency, 450*ms)
		assert.InDelta(t, 0.595, f.speed, 0.01)
		assert.Less(t, f.replaced, 0.01)
	}
	assert.Less(t, longest, 100*ms)
	assert.Equal(t, Slots(0b001), s.peers[2].Stats().Slow)
	assert.Empty(t, s.peers[0].game.left)
}

func TestAdaptiveDelayAloneWaitsButKeepsItsSpeed(t *testing.T) {
	s := newStar(t, withNetcode(rules.AdaptiveDelay), 3, 1)
	s.conditions = awful
	s.advance(4 * time.Second)
	for _, f := range s.measure(time.Minute) {
		assert.InDelta(t, 1, f.speed, 0.01)
		assert.Zero(t, f.replaced)
	}
	s.peers[1].frozen = true
	s.advance(time.Second)
	assert.Equal(t, Slots(0b010), s.peers[0].Stats().WaitingFor)
}

func TestOtherStepRates(t *testing.T) {
	for _, rate := range []int{1, 10, 30, 240} {
		spec := withNetcode(smooth)
		spec.StepRate = rate
		s := newStar(t, spec, 2, 1)
		s.conditions = poor
		s.advance(20 * time.Second)
		f := s.measure(100 * time.Second)[1]
		assert.InDelta(t, 1, f.speed, 0.011, rate)
		assert.Less(t, f.replaced, 0.031, rate)
		assert.Less(t, f.latency, 200*ms+3*min(heartbeat, s.peers[0].timing.step*3/2), rate)
	}
}

func TestTheWireIsLean(t *testing.T) {
	s := resilientStar(t, good)
	guest := s.peers[1]
	require.NoError(t, guest.Input().SetHeld([]byte{1, 1}))
	before, packets := guest.LinkStats(0), guest.packets
	s.advance(10 * time.Second)
	after := guest.LinkStats(0)
	assert.InDelta(t, 600, guest.packets-packets, 10)
	assert.Less(t, (after.BytesSent-before.BytesSent)/600, int64(34))
	assert.Less(t, (after.BytesReceived-before.BytesReceived)/600, int64(30))

	guest.frozen = true
	s.advance(time.Second)
	s.peers[0].packets = 0
	s.advance(5 * time.Second)
	assert.InDelta(t, 50, s.peers[0].packets, 1, "a silent guest gets only heartbeats")
}

func TestLinkStats(t *testing.T) {
	s := resilientStar(t, awful)
	s.peers[1].conditions.duplication = 0.2
	s.advance(time.Minute)
	up, down := s.peers[0].LinkStats(1), s.peers[1].LinkStats(0)
	for _, l := range []LinkStats{up, down} {
		assert.InDelta(t, 300*ms, l.RoundTrip, float64(15*ms))
		assert.InDelta(t, 10*ms, l.Jitter, float64(6*ms))
		assert.InDelta(t, 0.2, l.Loss, 0.05)
	}
	assert.InDelta(t, up.Lead, down.Lead, float64(15*ms))
	assert.InDelta(t, s.peers[1].Stats().InputDelay, down.Lead+down.Buffer+135*ms, float64(15*ms))
}

func TestGuessesHoldTheLocalInputThatLaterLands(t *testing.T) {
	s := resilientStar(t, conditions{delay: 50 * ms}, conditions{})
	guest := s.peers[1]
	require.NoError(t, s.peers[2].Input().SetHeld([]byte{9, 9}))
	s.advance(time.Second)
	for i := range byte(3) {
		s.advance(20 * ms)
		require.NoError(t, guest.Input().SetHeld([]byte{i, 0}))
		require.NoError(t, guest.Input().Command(command(t, "go")))
		guest.Input().Press(1 << i)
	}
	var guessed, confirmed []string
	var at cursor
	for i := range rules.Step(guest.horizon()) {
		guessed = append(guessed, fmt.Sprint(new(predictedInput).guess(&guest.core, guest.simulated+i, &at)))
	}
	assert.Greater(t, len(guessed), 6)
	guest.game.onStep = func(in rules.PlayerInputs, _ int) { confirmed = append(confirmed, fmt.Sprint(in)) }
	s.advance(time.Second)
	assert.Equal(t, confirmed[:len(guessed)], guessed)
	assert.Contains(t, guessed[len(guessed)-1], "[2 0] 4")
}

func TestStepsThatOverflowAPacketKeepUp(t *testing.T) {
	spec := withNetcode(smooth)
	spec.Held = rules.Packed[[8]byte]()
	s := newStar(t, spec, 12, 1)
	s.conditions = awful
	for range 1000 {
		for _, p := range s.peers {
			require.NoError(t, p.Input().SetHeld(binary.LittleEndian.AppendUint64(nil, s.random.Uint64())))
		}
		s.advance(16 * ms)
	}
	for _, p := range s.peers {
		assert.InDelta(t, int(s.peers[0].Status().Step), int(p.Status().Step), 30)
	}
}

func TestACongestedLinkCarriesOnlyHeartbeatsUntilItDrains(t *testing.T) {
	for _, netcode := range []rules.Netcode{rules.Classic, smooth} {
		s := newStar(t, withNetcode(netcode), 2, 1)
		packetsInFiveSeconds := func(delay time.Duration) int {
			s.delay = delay
			s.advance(2 * time.Second)
			s.peers[1].packets = 0
			s.advance(5 * time.Second)
			return s.peers[1].packets
		}
		assert.Less(t, packetsInFiveSeconds(550*ms), 70)
		assert.InDelta(t, 300, packetsInFiveSeconds(10*ms), 10)
	}
}
