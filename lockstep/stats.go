package lockstep

import (
	"time"

	"github.com/coopkit/coopkit/rules"
)

// Stats describe how a run is going for one peer. Counts are since its start.
type Stats struct {
	// Step is the number of steps simulated.
	Step rules.Step
	// LateSteps counts those simulated more than two steps' time after the one
	// before.
	LateSteps int
	// InputDelay is the recent time from sampling the local input to simulating
	// the confirmed step that holds it.
	InputDelay time.Duration
	// UsedInputs counts the local samples that steps held, and TotalInputDelay
	// adds up their delays.
	UsedInputs      int
	TotalInputDelay time.Duration
}

// PlayerStats describe one slot, as every peer sees it.
type PlayerStats struct {
	// ReplacedInputs counts the steps on which the host filled in for the
	// player, whether or not that changed anything.
	ReplacedInputs int
	// Missing says that the player is still in the run, but has been silent
	// for too long to repeat its input.
	Missing bool
	// Slow says that the player's processor does not keep pace.
	Slow bool
}

// LinkStats describe one link, from this end.
type LinkStats struct {
	// RoundTrip is smoothed, and includes the wait for a tick at each end.
	RoundTrip time.Duration
	// Jitter is the mean difference in transit of one packet from the next.
	Jitter time.Duration
	// Loss is the recent share of the other end's packets that never came.
	Loss float64
	// Lead is how long before a step is due the guest samples for it. Buffer is
	// how long a guest holds a step that came without delay, and is zero on the
	// host. Both are zero without adaptive delay.
	Lead, Buffer time.Duration
	// BytesSent and BytesReceived count the run's messages, without the headers
	// of the transport.
	BytesSent, BytesReceived int64
}

// Stats returns this peer's figures.
func (s *Session) Stats() Stats {
	stats := s.stats
	stats.Step = s.simulated
	return stats
}

// PlayerStats returns the figures of a slot of the run.
func (s *Session) PlayerStats(slot rules.Slot) PlayerStats {
	o := &s.decoder.occupants[slot]
	return PlayerStats{ReplacedInputs: o.Replaced, Missing: o.hasInput() && o.sample.presence == missing, Slow: s.Slow().Has(slot)}
}

// LinkStats returns the figures of the link to a peer, or zeros if there is none.
func (s *Session) LinkStats(peer Peer) LinkStats {
	l := s.role.link(peer)
	if l == nil {
		return LinkStats{}
	}
	stats := LinkStats{
		RoundTrip: l.roundTrip, Jitter: l.jitter, Loss: l.losses.share,
		BytesSent: l.bytesSent, BytesReceived: l.bytesReceived,
	}
	if s.timing.adaptive {
		stats.Lead, stats.Buffer = s.role.delays(peer)
	}
	return stats
}

// countStep counts the step that has just been decoded.
func (s *Session) countStep(step rules.Step) {
	if s.steppedAt > 0 && s.clock.wall-s.steppedWall > 2*s.timing.step {
		s.stats.LateSteps++
	}
	s.steppedAt, s.steppedWall = s.clock.now, s.clock.wall

	own, o := &s.local.samples, s.own()
	if o == nil || !o.hasInput() || o.sample.presence != onTime || step < max(own.first, s.timing.delay) || step >= own.next {
		return
	}
	delay := s.clock.wall - own.at(step).takenAt
	if s.stats.UsedInputs == 0 {
		s.stats.InputDelay = delay
	}
	s.stats.UsedInputs++
	s.stats.TotalInputDelay += delay
	s.stats.InputDelay += (delay - s.stats.InputDelay) / 8
}
