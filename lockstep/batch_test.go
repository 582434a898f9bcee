package lockstep

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/rules"
)

// busyStar's players each change their held input ten times a second, on good links.
func busyStar(t *testing.T, players int) *star {
	s := newStar(t, withNetcode(smooth), players, 1)
	s.conditions = good
	for slot, p := range s.peers {
		p.game.onStep = func(in rules.PlayerInputs, _ int) {
			assert.NoError(t, p.Input().SetHeld([]byte{byte((int(in.Step) + slot) / 6), 1}))
		}
	}
	return s
}

// packetRate returns the packets a second that a peer sends over some time.
func (s *star) packetRate(slot int, d time.Duration) float64 {
	before := s.peers[slot].packets
	s.advance(d)
	return float64(s.peers[slot].packets-before) / d.Seconds()
}

func TestANarrowUplinkGetsFewerAndFullerPackets(t *testing.T) {
	for name, c := range map[string]struct {
		players, narrow, uplink int
		latency                 time.Duration
	}{
		"a host of eight":   {8, 0, 500_000, 130 * ms},
		"a host of sixteen": {16, 0, 1_000_000, 160 * ms},
		"a host of two":     {2, 0, 64_000, 150 * ms},
		"a guest":           {4, 1, 64_000, 180 * ms},
	} {
		t.Run(name, func(t *testing.T) {
			s := busyStar(t, c.players)
			s.peers[c.narrow].uplink = c.uplink
			s.advance(5 * time.Second)
			for slot, f := range s.measure(2 * time.Minute) {
				assert.InDelta(t, 1, f.speed, 0.002)
				assert.Less(t, f.late, 0.02)
				assert.Less(t, f.latency, c.latency)
				if c.narrow != 0 && slot != c.narrow {
					assert.Less(t, f.latency, 77*ms, "the others do not pay for it")
				}
			}

			s.peers[c.narrow].uplink = 0
			s.advance(2 * rarestTry)
			assert.InDelta(t, 60*(c.players-1), s.packetRate(0, 5*time.Second), float64(c.players), "it has room again")
		})
	}
}

func TestAQueueThatOverflowsInMidRunIsEmptied(t *testing.T) {
	s := busyStar(t, 16)
	s.advance(10 * time.Second)
	s.peers[0].uplink = 700_000
	s.advance(10 * time.Second)
	for _, f := range s.measure(time.Minute) {
		assert.InDelta(t, 1, f.speed, 0.002)
		assert.Less(t, f.latency, 200*ms)
	}
}

func TestJitterAndLossAreNoQueue(t *testing.T) {
	for _, links := range [][]conditions{{good}, {awful}, {good, poor, awful}} {
		s := resilientStar(t, links...)
		for range 6000 {
			s.advance(100 * ms)
			for _, g := range s.peers[0].Host().remotes {
				assert.Zero(t, g.batching)
			}
		}
	}
}

func TestALongerPathCostsNoLastingBatch(t *testing.T) {
	s := resilientStar(t, good, good, good)
	for _, p := range s.peers[1:] {
		p.conditions.delay += 100 * ms
	}
	s.advance(5 * time.Second)
	assert.InDelta(t, 180, s.packetRate(0, 10*time.Second), 3)
}
