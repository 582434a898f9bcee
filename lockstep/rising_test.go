package lockstep

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/rules"
)

const fourSteps = 4 * time.Second / 60

func classicStar(t *testing.T, delay int, link conditions) *star {
	spec := testSpec
	spec.InputDelay = delay
	s := newStar(t, spec, 4, 1)
	s.conditions = link
	s.advance(4 * time.Second)
	return s
}

func TestAnUnstatedDelayKeepsFullSpeedAndMakesUpNoInput(t *testing.T) {
	for _, link := range []conditions{good, poor, awful} {
		for _, f := range classicStar(t, 0, link).measure(time.Minute) {
			assert.InDelta(t, 1, f.speed, 0.003)
			assert.Less(t, f.late, 0.02)
			assert.Zero(t, f.replaced)
			assert.Greater(t, f.latency, fourSteps-ms)
		}
	}
}

func TestAnUnstatedDelayReturnsToFourSteps(t *testing.T) {
	s := classicStar(t, 0, poor)
	s.conditions = conditions{delay: tick}
	s.advance(15 * time.Second)
	for _, f := range s.measure(10 * time.Second) {
		assert.InDelta(t, fourSteps, f.latency, float64(ms))
	}
}

func TestAnUnstatedDelayStartsAsAStatedOne(t *testing.T) {
	landings := func(delay int) (steps []rules.Step) {
		spec := testSpec
		spec.InputDelay = delay
		s := newStar(t, spec, 2, 1)
		s.delay = tick
		guest := s.peers[1]
		guest.game.onStep = func(in rules.PlayerInputs, _ int) {
			if in.Step%10 == 0 {
				guest.Input().Press(1)
			}
			if in.Inputs[1].Pressed != 0 {
				steps = append(steps, in.Step)
			}
		}
		s.until(func() bool { return guest.Status().Step >= 40 })
		return steps
	}
	assert.Equal(t, []rules.Step{4, 14, 24, 34}, landings(4))
	assert.Equal(t, landings(4), landings(0))
}

func TestAStatedDelayStaysFixed(t *testing.T) {
	assert.InDelta(t, 0.39, classicStar(t, 4, poor).measure(time.Minute)[0].speed, 0.03)
}

func TestAnUnstatedDelayStillWaitsForASlowGuest(t *testing.T) {
	s := classicStar(t, 0, good)
	s.peers[1].game.cost = 40 * ms
	s.advance(4 * time.Second)
	for _, f := range s.measure(10 * time.Second) {
		assert.InDelta(t, 25.0/60, f.speed, 0.01)
		assert.Less(t, f.latency, 6*40*ms)
	}
	assert.Empty(t, s.peers[0].game.left)
}
