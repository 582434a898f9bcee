package lockstep

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/rules"
)

func TestTheDropRule(t *testing.T) {
	var s stall
	assert.False(t, s.update(0, 249*ms))
	assert.False(t, s.open)

	assert.False(t, s.update(1000*ms, 250*ms))
	assert.False(t, s.update(1999*ms, 0))
	assert.True(t, s.open)
	assert.False(t, s.update(2000*ms, 0))
	assert.False(t, s.open, "a quiet second clears it")

	for now := 3000 * ms; now < 13000*ms; now += 999 * ms {
		assert.False(t, s.update(now, 250*ms))
	}
	assert.False(t, s.update(12999*ms, 0))
	assert.True(t, s.update(13000*ms, 0))
}

func TestAPlayerWhoStopsGoesOnTheFirstStepItLacks(t *testing.T) {
	s := newStar(t, testSpec, 3, 1)
	host := s.peers[0]
	s.until(func() bool { return s.peers[2].Status().Step == 100 })
	s.peers[2].frozen = true // it has sampled up to step 103

	s.until(func() bool { return host.Status().Step == 104 })
	named := s.until(func() bool { return host.Stats().WaitingFor != 0 })
	assert.Equal(t, Slots(0b100), host.Stats().WaitingFor)
	assert.InDelta(t, host.timing.step+300*time.Millisecond, named, float64(tick))
	s.advance(2 * tick)
	assert.Equal(t, Slots(0b001), s.peers[1].Stats().WaitingFor, "a guest can only name the host")

	removed := named + 2*tick + s.until(func() bool { return host.Status().Step > 104 })
	assert.InDelta(t, host.timing.step+10250*time.Millisecond, removed, float64(tick))
	s.advance(time.Second)
	for _, p := range s.peers[:2] {
		assert.Equal(t, map[rules.Slot]departure{2: {104, rules.Stalled}}, p.game.left)
		assert.Zero(t, p.Stats().WaitingFor)
		assert.Equal(t, Slots(0b011), p.Roster().Playing())
	}

	s.peers[2].frozen = false
	s.advance(tick)
	assert.Equal(t, &RemovedError{rules.Stalled}, s.peers[2].Status().Err)
}

// hiccups freezes a guest for 400 ms at a time, with pauses between.
func hiccups(s *star, pause, total time.Duration) (removedAfter time.Duration) {
	start := s.now
	for s.now-start < total {
		s.peers[1].frozen = (s.now-start)%(400*time.Millisecond+pause) < 400*time.Millisecond
		if s.advance(tick); len(s.peers[0].game.left) > 0 {
			return s.now - start
		}
	}
	return 0
}

func TestAPlayerWhoTricklesGoesAsSoonAsOneWhoStops(t *testing.T) {
	stopping, trickling := newStar(t, testSpec, 3, 1), newStar(t, testSpec, 3, 1)
	stopping.advance(time.Second)
	trickling.advance(time.Second)
	want := hiccups(stopping, 0, time.Minute)
	require.NotZero(t, want)
	assert.InDelta(t, want, hiccups(trickling, 100*time.Millisecond, time.Minute), float64(trickling.peers[0].timing.step))

	trickling.advance(time.Second)
	left := trickling.peers[0].game.left
	assert.Greater(t, left[1].step, stopping.peers[0].game.left[1].step, "it did move the run on")
	assert.Equal(t, left, trickling.peers[2].game.left)
}

func TestHiccupsASecondApartAreForgiven(t *testing.T) {
	s := newStar(t, testSpec, 2, 1)
	assert.Zero(t, hiccups(s, time.Second, time.Minute))
}

func TestAHostThatSleepsBlamesNobody(t *testing.T) {
	s := newStar(t, testSpec, 2, 1)
	s.advance(time.Second)
	s.peers[1].frozen = true
	s.advance(500 * time.Millisecond) // a stall is open
	s.peers[0].frozen = true
	s.advance(time.Minute)
	s.peers[0].frozen, s.peers[1].frozen = false, false
	s.advance(20 * time.Second)
	assert.Empty(t, s.peers[0].game.left)
	assert.NoError(t, s.peers[1].Status().Err)
}

func TestAGoodbyeOrAClosedLinkRemovesAtOnce(t *testing.T) {
	s := newStar(t, testSpec, 4, 1)
	s.until(func() bool { return s.peers[0].Status().Step == 50 })
	s.leave(1)
	s.peers[2].frozen = true
	s.peers[0].Disconnect(2)
	s.advance(time.Second)
	assert.Equal(t, map[rules.Slot]departure{1: {50, rules.Quit}, 2: {50, rules.Quit}}, s.peers[3].game.left)
	assert.EqualValues(t, 110, s.peers[0].Status().Step, "no time is lost")
}

func TestALostHost(t *testing.T) {
	silent, polite := newStar(t, testSpec, 2, 1), newStar(t, testSpec, 2, 1)
	silent.until(func() bool { return silent.peers[1].Status().Step == 50 })
	silent.peers[0].frozen = true
	assert.Equal(t, 10*time.Second, silent.until(silent.allOver))
	assert.Equal(t, ErrHostLost, silent.peers[1].Status().Err)

	polite.advance(time.Second)
	polite.leave(0)
	assert.Equal(t, tick, polite.until(polite.allOver))
	assert.Equal(t, ErrHostLost, polite.peers[1].Status().Err)
}
