package lockstep

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/rules"
)

// steadyStar returns a function that takes a host and three guests, who all
// change their input and press, through one step and all of its ticks.
func steadyStar(t require.TestingT, netcode rules.Netcode) (step func()) {
	s := newStar(t, withNetcode(netcode), 4, 1)
	held := make([]byte, 2)
	step = func() {
		goal := s.peers[3].Status().Step + 1
		held[0] = byte(goal / 8)
		for _, p := range s.peers {
			_ = p.Input().SetHeld(held)
			p.Input().Press(uint32(goal%32) / 31)
		}
		for s.peers[3].Status().Step < goal {
			s.now += tick
			for from, p := range s.peers {
				p.Tick(s.now)
				for _, m := range p.Outgoing() {
					s.peers[m.To].Receive(s.now, Peer(from), m.Data)
				}
			}
		}
	}
	// Every bounded history has filled by then.
	filledAt := time.Minute
	if netcode.Has(rules.Rejoin) {
		filledAt = 12 * time.Minute
	}
	for s.now < filledAt {
		step()
	}
	return step
}

func TestSteadyStateDoesNotAllocate(t *testing.T) {
	for _, netcode := range append(netcodes, rules.Resilient) {
		step := steadyStar(t, netcode)
		require.Zero(t, testing.AllocsPerRun(1, func() {
			for range 600 {
				step()
			}
		}), netcode)
	}
}

// BenchmarkStep measures all four sessions together.
func BenchmarkStep(b *testing.B) {
	for _, netcode := range []rules.Netcode{rules.Classic, rules.Resilient} {
		b.Run(netcode.String(), func(b *testing.B) {
			step := steadyStar(b, netcode)
			b.ReportAllocs()
			for b.Loop() {
				step()
			}
		})
	}
}
