package rtc

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// sender offers messages to a browser's channel, tick by tick.
type sender struct {
	backlog
	now     time.Time
	unsent  uint64
	dropped int
}

func (s *sender) offer(sizes ...uint64) {
	for _, size := range sizes {
		if s.admit(size, s.unsent, s.now) {
			s.unsent += size
		} else {
			s.dropped++
		}
	}
}

func (s *sender) wait(d time.Duration, sentMeanwhile uint64) {
	s.now = s.now.Add(d)
	s.unsent -= min(s.unsent, sentMeanwhile)
}

func TestAChannelThatFallsBehindKeepsAShortBacklog(t *testing.T) {
	for _, rate := range []uint64{0, 30, 90} {
		var s sender
		for range 600 {
			s.offer(100)
			assert.Less(t, s.unsent, uint64(1200), "at %d bytes a tick", rate)
			s.wait(time.Second/60, rate)
		}
		assert.InDelta(t, 600-6*rate, s.dropped, 12, "and stays busy")

		s.wait(time.Second/60, s.unsent)
		s.offer(100)
		assert.EqualValues(t, 100, s.unsent, "it takes messages again")
	}
}

func TestAChannelThatKeepsUpDropsNothingOfABurst(t *testing.T) {
	var s sender
	for range 600 {
		s.offer(1200, 1200, 900, 40)
		s.wait(time.Second/60, s.unsent)
	}
	assert.Zero(t, s.dropped)
}

func TestAPageThatHearsLateWhatWasSentDropsNothing(t *testing.T) {
	for tick, size := range map[time.Duration]uint64{time.Second / 60: 1200, 200 * time.Millisecond: 300} {
		var s sender
		for range 600 {
			earlier := s.unsent
			s.offer(size)
			s.wait(tick, earlier)
		}
		assert.Zero(t, s.dropped, "with ticks of %v", tick)
	}
}
