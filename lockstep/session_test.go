package lockstep

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/coopkit/coopkit/rules"
)

var netcodes = []rules.Netcode{rules.Classic, smooth, rules.AdaptiveDelay}

func TestEveryPressAndCommandLandsOnceOnAnyNetwork(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := withNetcode(rapid.SampledFrom(netcodes).Draw(t, "netcode"))
		spec.InputDelay = rapid.IntRange(1, 12).Draw(t, "input delay")
		spec.HashInterval = rapid.IntRange(1, 60).Draw(t, "hash interval")
		s := newStar(t, spec, rapid.IntRange(1, 5).Draw(t, "players"), rapid.Uint64().Draw(t, "seed"))
		s.delay = time.Duration(rapid.IntRange(0, 40).Draw(t, "delay")) * time.Millisecond
		s.jitter = time.Duration(rapid.IntRange(0, 40).Draw(t, "jitter")) * time.Millisecond
		s.loss = rapid.Float64Range(0, 0.25).Draw(t, "loss")
		s.duplication = rapid.Float64Range(0, 0.3).Draw(t, "duplication")
		if spec.Netcode != rules.Classic {
			s.delay, s.jitter, s.loss = 5*s.delay, 5*s.jitter, 2*s.loss
		}
		s.endAt(1200)

		var presses [rules.MaxSlots]int
		var commands [rules.MaxSlots][]string
		for range 60 {
			slot := s.random.IntN(len(s.peers))
			p := s.peers[slot]
			require.NoError(t, p.Input().SetHeld([]byte{byte(s.random.Uint32()), 0}))
			require.NoError(t, p.Input().SetAnswer([]byte{byte(s.random.Uint32()), 1}))
			p.Input().SetPaused(s.random.IntN(4) == 0)
			for range s.random.IntN(3) {
				p.Input().Press(1)
				presses[slot]++
				data := command(t, strings.Repeat("x", s.random.IntN(290)))
				require.NoError(t, p.Input().Command(data))
				commands[slot] = append(commands[slot], string(data))
			}
			s.advance(time.Duration(s.random.IntN(20)) * time.Millisecond)
		}
		s.until(s.allOver)
		for _, p := range s.peers {
			require.NoError(t, p.Status().Err)
			require.EqualValues(t, 1200, p.Status().Step)
			require.Equal(t, s.peers[0].game.digest, p.game.digest)
			require.Equal(t, presses, p.game.presses)
			require.Equal(t, commands, p.game.commands)
			require.Zero(t, p.Input().Backlog())
		}
	})
}

func TestInputLandsTheInputDelayLater(t *testing.T) {
	for _, slot := range []rules.Slot{0, 1} {
		s := newStar(t, testSpec, 2, 1)
		s.until(func() bool { return s.peers[slot].Status().Step == 10 })
		var landed rules.PlayerInputs
		s.peers[0].game.onStep = func(in rules.PlayerInputs, _ int) {
			if in.Inputs[slot].Pressed != 0 {
				landed = rules.PlayerInputs{Step: in.Step, Inputs: []rules.Input{in.Inputs[slot]}}
			}
		}
		require.NoError(t, s.peers[slot].Input().SetHeld([]byte{1, 2}))
		s.peers[slot].Input().Press(2)
		s.peers[slot].Input().Press(4)
		s.advance(time.Second)
		assert.Equal(t, rules.Solo(14, rules.Input{Held: []byte{1, 2}, Pressed: 6}), landed, "sampled on step 10")
	}
}

func TestAloneThereIsNoInputDelay(t *testing.T) {
	s := newStar(t, testSpec, 1, 1)
	s.peers[0].Input().Press(1)
	s.advance(tick)
	assert.Equal(t, 1, s.peers[0].game.presses[0])
}

func TestOnePacketAStepAndHeartbeatsWhenStalled(t *testing.T) {
	s := newStar(t, testSpec, 3, 1)
	s.delay = 10 * time.Millisecond
	s.advance(10 * time.Second)
	assert.InDelta(t, 600, int(s.peers[0].Status().Step), 1)
	assert.InDelta(t, 2*600, s.peers[0].packets, 4)
	assert.InDelta(t, 600, s.peers[1].packets, 4)
	assert.InDelta(t, 24*time.Millisecond, s.peers[1].LinkStats(0).RoundTrip, float64(4*time.Millisecond))

	s.peers[2].frozen = true
	s.advance(time.Second)
	s.peers[1].packets = 0
	s.advance(5 * time.Second)
	assert.InDelta(t, 50, s.peers[1].packets, 1)
}

func TestCatchingUpIsBoundedAndSkipsNothing(t *testing.T) {
	s := newStar(t, testSpec, 1, 1)
	s.advance(time.Second)
	p := s.peers[0]
	next := p.Status().Step
	var behinds []int
	p.game.onStep = func(in rules.PlayerInputs, behind int) {
		assert.Equal(t, next, in.Step)
		next++
		behinds = append(behinds, behind)
	}
	p.Tick(s.now + time.Minute)
	assert.Equal(t, []int{14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0}, behinds)
}

func TestALongRoundTripIsEvenSlowMotion(t *testing.T) {
	s := newStar(t, testSpec, 2, 1)
	s.delay, s.jitter, s.loss = 140*time.Millisecond, 20*time.Millisecond, 0.2
	s.advance(time.Minute)
	assert.Empty(t, s.peers[0].game.left, "slow is not stalled")
	assert.InDelta(t, 0.2, float64(s.peers[0].Status().Step)/3600, 0.03)
}

func TestAFloodOfCommandsDoesNotSlowTheRun(t *testing.T) {
	s := newStar(t, testSpec, 3, 1)
	s.delay = 20 * time.Millisecond
	for range MaxBacklog {
		require.NoError(t, s.peers[1].Input().Command(command(t, "small")))
		require.NoError(t, s.peers[0].Input().Command(command(t, strings.Repeat("large", 59))))
	}
	require.ErrorIs(t, s.peers[1].Input().Command(command(t, "one more")), ErrBacklog)
	require.NoError(t, s.peers[2].Input().Command(command(t, "quiet")))
	s.advance(200 * time.Millisecond)
	assert.Len(t, s.peers[0].game.commands[2], 1, "players take turns")
	s.advance(4800 * time.Millisecond)
	assert.InDelta(t, 300, int(s.peers[0].Status().Step), 3)
}

func TestPressesPastTheBacklogMergeButAreNotLost(t *testing.T) {
	s := newStar(t, testSpec, 1, 1)
	var seen uint32
	s.peers[0].game.onStep = func(in rules.PlayerInputs, _ int) { seen |= in.Inputs[0].Pressed }
	for range MaxBacklog + 5 {
		s.peers[0].Input().Press(1)
	}
	s.peers[0].Input().Press(8)
	s.advance(20 * time.Second)
	assert.Equal(t, MaxBacklog+1, s.peers[0].game.presses[0])
	assert.EqualValues(t, 9, seen)
}

func TestTheLargestSpecThatIsAcceptedFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := withNetcode(rapid.SampledFrom(netcodes).Draw(t, "netcode"))
		spec.MaxPlayers = rapid.IntRange(2, rules.MaxSlots).Draw(t, "players")
		size := rapid.IntRange(3, 900/spec.MaxPlayers/2-6).Draw(t, "size")
		spec.Held, spec.Answer = rules.CBOR[[]byte](size), rules.CBOR[[]byte](size)
		// The largest that goes in packets is among these.
		spec.Command = rules.CBOR[[]byte](commandRoom(spec) - rapid.IntRange(0, 4).Draw(t, "short of the room"))
		require.NoError(t, CheckSpec(spec))
		s := newStar(t, spec, spec.MaxPlayers, 1)
		largest := func(codec rules.AnyCodec, fill byte) []byte {
			for n := codec.MaxSize(); ; n-- {
				if data, err := codec.Append(nil, slices.Repeat([]byte{fill}, n)); err == nil {
					return data
				}
			}
		}
		for i := range byte(6) {
			for _, p := range s.peers {
				require.NoError(t, p.Input().SetHeld(largest(spec.Held, i)))
				require.NoError(t, p.Input().SetAnswer(largest(spec.Answer, i)))
				require.NoError(t, p.Input().Command(largest(spec.Command, i)))
				p.Input().SetPaused(i%2 == 0)
				p.Input().Press(1)
			}
			s.advance(16 * time.Millisecond)
		}
		s.until(func() bool { return len(s.peers[1].game.commands[1]) == 6 })
		require.Empty(t, s.peers[0].game.left)
	})
}

func TestASpecThatCannotFitIsRefused(t *testing.T) {
	spec := testSpec
	spec.Held = rules.Packed[[64]byte]()
	_, err := New(Config{Spec: spec, Seats: seats(2)}, &tally{}, 0)
	assert.ErrorContains(t, err, "16 players' held input (64 bytes)")
	_, err = New(Config{Spec: testSpec, Seats: seats(2), Self: 2}, &tally{}, 0)
	assert.ErrorContains(t, err, "peer 2 has no slot")
}

func TestGuestsFinishThoughTheHostLeavesAtOnce(t *testing.T) {
	s := newStar(t, testSpec, 3, 1)
	s.endAt(100)
	s.until(func() bool { return s.peers[0].Status().Step == 98 })
	s.loss = 1
	s.until(func() bool { return s.peers[0].Status().Phase == Comparing })
	s.leave(0)
	s.until(s.allOver)
	for _, p := range s.peers {
		assert.NoError(t, p.Status().Err)
		assert.EqualValues(t, 100, p.Status().Step)
	}
}

func TestAGameMayChangeTheInputsThatItIsGiven(t *testing.T) {
	for _, change := range []rules.Input{{}, {Pressed: 2, Commands: make([][]byte, 3)}} {
		s := newStar(t, testSpec, 2, 1)
		s.delay = 20 * time.Millisecond
		guest := s.peers[1]
		guest.game.onStep = func(in rules.PlayerInputs, _ int) { in.Inputs[1] = change }
		for range 50 {
			guest.Input().Press(1)
			require.NoError(t, guest.Input().Command(command(t, "go")))
			s.advance(20 * time.Millisecond)
		}
		s.advance(time.Second)
		assert.Equal(t, 50, guest.game.presses[1])
		assert.Len(t, guest.game.commands[1], 50)
		assert.Zero(t, guest.Input().Backlog())
	}
}
