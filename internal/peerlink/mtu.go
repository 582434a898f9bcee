package peerlink

import "time"

const (
	// MaxFrame is the size in bytes of the largest frame.
	MaxFrame = 16 << 10
	// FullPacket is how much of a message WebRTC puts into one packet. That makes 1,256
	// bytes over IPv4, and neither pion nor a browser can be told to use less.
	FullPacket = 1156
	// SmallPacket is what passes an MTU of 1,000 under the headers of IPv6 and TURN, with
	// room for an input beside it.
	SmallPacket = 768
	// tinyPacket is the same for IPv4's least MTU of 576.
	tinyPacket = 384
	// chunkHead is what SCTP adds to each message in a packet, at most.
	chunkHead = 24
	probeSize = 1200

	// The wait between probes grows from the one to the other.
	probeInterval, longestProbeInterval = 150 * time.Millisecond, 30 * time.Second
	// A new path is narrow after narrowAfter with no probe answered. One that was
	// wide gets longer, since it will be hung up.
	narrowAfter, shrunkAfter = time.Second, 3 * time.Second
	// shrunkEvidence is how many control pings must be answered meanwhile. A peer that is
	// only slow to read answers neither kind.
	shrunkEvidence = 8
)

// Width is what is known of the packets that a path takes.
type Width uint8

const (
	// Unproven is a new path's. It is given small packets only.
	Unproven Width = iota
	// Narrow is that of a path on which probes vanish. It is given small packets only.
	Narrow
	// Tiny is that of a narrow path on which small packets vanish too.
	Tiny
	// Wide is that of a path that has carried a probe.
	Wide
	// Shrunk is that of a wide path on which probes now vanish. WebRTC will repeat what
	// it lost for ever, in packets that cannot pass, so the connection is of no more use.
	Shrunk
)

// MTU finds out whether a path takes full packets, by padded pings as in RFC 8899. Some
// VPNs drop them without a word, while heartbeats pass. The zero value is a new path's.
type MTU struct {
	width Width
	// doubted says that a wide path has to prove itself again.
	doubted bool
	// probing says that probes have gone unanswered from the time since.
	probing         bool
	since, probedAt time.Duration
	// controls counts the control pings that have been answered in that time.
	controls int
}

// Width returns what is known.
func (m *MTU) Width() Width { return m.width }

// Limited reports whether the path is known to drop full packets.
func (m *MTU) Limited() bool { return m.width == Narrow || m.width == Tiny }

// Safe returns the size of the largest message that needs no wide path.
func (m *MTU) Safe() int {
	if m.width == Tiny {
		return tinyPacket
	}
	return SmallPacket
}

// Prove notes that a probe was answered.
func (m *MTU) Prove() {
	m.width = Wide
	m.doubted, m.probing = false, false
}

// NoteControl notes that the small ping behind a probe was answered.
func (m *MTU) NoteControl() { m.controls++ }

// Stall notes that reliable frames go unacknowledged, though heartbeats pass.
func (m *MTU) Stall() {
	m.doubted = true
	if m.width == Narrow {
		m.width = Tiny
	}
}

// Doubt has a wide path probed again.
func (m *MTU) Doubt() { m.doubted = true }

// Tick reports whether to send a probe. Works says that small packets pass both ways:
// without that, a lost probe says nothing.
func (m *MTU) Tick(now time.Duration, works bool) (probe bool) {
	if !works {
		m.doubted, m.probing = true, false
		return false
	}
	if m.width == Wide && !m.doubted {
		return false
	}
	if !m.probing {
		return m.begin(now)
	}
	unanswered := now - m.since
	switch {
	case m.width == Unproven && unanswered >= narrowAfter:
		m.width = Narrow
	case m.width == Wide && unanswered >= shrunkAfter && m.controls >= shrunkEvidence:
		m.width = Shrunk
	}
	wait := probeInterval
	if m.Limited() {
		wait = min(max(wait, unanswered/2), longestProbeInterval)
	}
	if now-m.probedAt < wait {
		return false
	}
	m.probedAt = now
	return true
}

// begin starts to probe, unless a path that was proven has only just been probed.
func (m *MTU) begin(now time.Duration) bool {
	if m.width == Wide && now-m.probedAt < narrowAfter {
		return false
	}
	m.probing, m.controls = true, 0
	m.since, m.probedAt = now, now
	return true
}
