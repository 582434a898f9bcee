package lockstep

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/rules"
)

// waitingStar plays a game with no held input, whose state stands still.
func waitingStar(t *testing.T, netcode rules.Netcode, link conditions) *star {
	spec := withNetcode(netcode)
	spec.Held, spec.InputDelay = nil, 0
	s := newStar(t, spec, 3, 1)
	s.conditions = link
	s.setState(1)
	s.advance(5 * time.Second)
	return s
}

func (s *star) setState(hash rules.Hash) {
	for _, p := range s.peers {
		p.game.still = hash
	}
}

func TestAGameThatWaitsIsNearlySilent(t *testing.T) {
	for _, netcode := range []rules.Netcode{rules.Classic, smooth} {
		s := waitingStar(t, netcode, good)
		assert.Less(t, s.packetRate(0, time.Minute), 2*6.0)
		assert.Less(t, s.packetRate(1, time.Minute), 6.0)
		for _, f := range s.measure(time.Minute) {
			assert.InDelta(t, 1, f.speed, 0.005)
			assert.Zero(t, f.late)
			assert.Zero(t, f.replaced)
		}
		for range 6000 {
			s.advance(10 * ms)
			require.Zero(t, s.peers[0].Stats().WaitingFor|s.peers[1].Stats().WaitingFor)
		}
	}
}

func TestAMoveInAQuietRunLandsAsSoonAsEver(t *testing.T) {
	s := waitingStar(t, rules.Classic, conditions{delay: 25 * ms})
	for i := range 20 {
		mover, watcher := s.peers[i%3], s.peers[(i+1)%3]
		had := len(watcher.game.commands[i%3])
		require.NoError(t, mover.Input().Command(command(t, "move")))
		took := s.until(func() bool { return len(watcher.game.commands[i%3]) > had })
		assert.Less(t, took, 7*time.Second/60, "four steps, the wait for a sample, and the way down")
		s.advance(3*time.Second + time.Duration(i)*12*ms)
		assert.Less(t, s.packetRate(1, time.Second), 7.0, "it is quiet again")
	}
}

func TestNoInputIsLostToAQuietRun(t *testing.T) {
	for _, netcode := range []rules.Netcode{rules.Classic, smooth} {
		s := waitingStar(t, netcode, awful)
		guest, seen := s.peers[1], map[string]bool{}
		s.peers[2].game.onStep = func(in rules.PlayerInputs, _ int) { seen[string(in.Inputs[1].Answer)] = true }
		var want []string
		for i := range byte(60) {
			want = append(want, string(command(t, fmt.Sprint(i))))
			require.NoError(t, guest.Input().SetAnswer([]byte{i, 1}))
			require.NoError(t, guest.Input().Command([]byte(want[i])))
			guest.Input().Press(1)
			s.advance(4*time.Second + time.Duration(i)*tick)
			assert.True(t, seen[string([]byte{i, 1})], i)
		}
		assert.Equal(t, want, s.peers[2].game.commands[1])
		assert.Equal(t, 60, s.peers[2].game.presses[1])
	}
}

func TestAStateThatChangesByItselfEndsTheQuiet(t *testing.T) {
	s := waitingStar(t, rules.Classic, good)
	s.advance(500 * ms) // far from a checkpoint
	s.setState(0)
	s.advance(quietBeat + 100*ms)
	assert.InDelta(t, 120, s.packetRate(0, 5*time.Second), 3)
}

func TestAQuietRunStillWaitsForASilentGuest(t *testing.T) {
	s := waitingStar(t, rules.Classic, good)
	before := s.peers[0].Status().Step
	s.peers[1].frozen = true
	s.advance(5 * time.Second)
	assert.Less(t, s.peers[0].Status().Step, before+70)
	assert.Equal(t, Slots(0b10), s.peers[0].Stats().WaitingFor)
	s.advance(8 * time.Second)
	assert.Equal(t, rules.Stalled, s.peers[2].game.left[1].cause)
}

func TestAQuietRunLeavesNoSlowGuestBehind(t *testing.T) {
	for _, netcode := range []rules.Netcode{rules.Classic, rules.AdaptiveDelay} {
		s := waitingStar(t, netcode, good)
		s.peers[1].game.cost = 25 * ms
		s.advance(90 * time.Second)
		require.NoError(t, s.peers[0].Input().Command(command(t, "move")))
		assert.Less(t, s.until(func() bool { return len(s.peers[1].game.commands[0]) > 0 }), time.Second)
		s.advance(20 * time.Second)
		assert.Empty(t, s.peers[0].game.left)
	}
}

func TestAGuestCannotStandForEver(t *testing.T) {
	for _, netcode := range []rules.Netcode{rules.Classic, smooth} {
		s := waitingStar(t, netcode, good)
		s.peers[1].frozen = true
		for i := range uint8(100) {
			packet := appendStamps(message(kindInput), stamps{sent: stampOf(s.now), sequence: i, stands: true})
			s.peers[0].Receive(s.now, 1, append(packet, 0, 0, 0, 0)) // it has no step, and gives no input
			s.advance(quietBeat)
		}
		assert.Equal(t, rules.Stalled, s.peers[2].game.left[1].cause)
		assert.Less(t, s.peers[0].log.len(), 60)
	}
}
