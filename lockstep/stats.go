package lockstep

import (
	"time"

	"github.com/coopkit/coopkit/rules"
)

// Stats describe how a run is going for one peer. Counts are since its start.
type Stats struct {
	// LateSteps counts those simulated more than two steps' time after the one before.
	LateSteps int
	// InputDelay is the recent time from sampling the local input to simulating the
	// confirmed step that holds it.
	InputDelay time.Duration
	// UsedInputs counts the local samples that steps held, and TotalInputDelay adds up their delays.
	UsedInputs      int
	TotalInputDelay time.Duration
	// TermStart is the first step of the term in [Session.Position].
	TermStart rules.Step
	// WaitingFor has held up the next step for 300 ms or more. A guest can only name the host.
	WaitingFor Slots
	// PacketGap is the time that a guest expects from one of the host's packets to the next.
	PacketGap time.Duration
	// Slow are the players whose processors have not kept pace for a second.
	Slow Slots
}

// LinkStats describe one link, from this end.
type LinkStats struct {
	// RoundTrip is smoothed. Jitter is the mean difference in transit of one packet from the next.
	RoundTrip, Jitter time.Duration
	// Loss is the recent share of the other end's packets that never came.
	Loss float64
	// Lead is how long before a step is due the guest samples for it, and Buffer the depth
	// of a guest's jitter buffer. Both are zero without adaptive delay.
	Lead, Buffer             time.Duration
	BytesSent, BytesReceived int64
}

// meter keeps a session's figures.
type meter struct {
	Stats
	// steppedAt is when the last step was simulated, and steppedWall the same by the wall clock.
	steppedAt, steppedWall time.Duration
}

// Stats returns this peer's figures.
func (s *Session) Stats() (stats Stats) {
	stats = s.meter.Stats
	stats.TermStart = s.lineage.start
	if g, isGuest := s.role.(*guest); isGuest {
		stats.PacketGap = g.packetGap()
	}
	if s.phase == Running {
		stats.WaitingFor, stats.Slow = s.role.waitingFor(), s.slowSlots()
	}
	return stats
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
func (s *core) countStep(step rules.Step) {
	m := &s.meter
	if m.steppedAt > 0 && s.clock.wall-m.steppedWall > 2*s.timing.step {
		m.LateSteps++
	}
	m.steppedAt, m.steppedWall = s.clock.now, s.clock.wall

	samples, own := &s.local.samples, s.own()
	used := own != nil && own.hasInput() && own.sample.presence == onTime
	sampled := step >= max(samples.first, s.timing.delay) && step < samples.next
	if !used || !sampled {
		return
	}
	delay := s.clock.wall - samples.at(step).takenAt
	if m.UsedInputs == 0 {
		m.InputDelay = delay
	}
	m.UsedInputs++
	m.TotalInputDelay += delay
	m.InputDelay += (delay - m.InputDelay) / 8
}
