package lockstep

import (
	"time"

	"github.com/coopkit/coopkit/rules"
)

// Stats describe how a run is going for one peer. Package coop explains these fields, and those below.
type Stats struct {
	Step            rules.Step
	LateSteps       int
	InputDelay      time.Duration
	UsedInputs      int
	TotalInputDelay time.Duration
}

// PlayerStats describe one slot, as every peer sees it.
type PlayerStats struct {
	ReplacedInputs int
	Missing        bool
	Slow           bool
}

// LinkStats describe one link, from this end.
type LinkStats struct {
	RoundTrip                time.Duration
	Jitter                   time.Duration
	Loss                     float64
	Lead, Buffer             time.Duration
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
