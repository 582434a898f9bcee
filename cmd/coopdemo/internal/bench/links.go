package bench

import (
	"fmt"
	"time"
)

// Link is the network between the host and each guest.
type Link struct {
	Name      string
	RoundTrip time.Duration
	// Jitter and Loss apply each way. A packet's transit is uniform within
	// Jitter of half the round trip, so packets can overtake each other.
	Jitter time.Duration
	Loss   float64
	// Target is what the resilient preset aims for with four players.
	Target Figures
}

const ms = time.Millisecond

// Links go from best to worst.
var Links = []Link{
	{"good", 50 * ms, 5 * ms, 0.01, Figures{Speed: 0.99, LateSteps: 0.01, ReplacedInputs: 0.01, InputLatencyMs: 77, GuestKbps: 100}},
	{"poor", 150 * ms, 10 * ms, 0.05, Figures{Speed: 0.99, LateSteps: 0.01, ReplacedInputs: 0.01, InputLatencyMs: 195, GuestKbps: 160}},
	{"awful", 300 * ms, 20 * ms, 0.20, Figures{Speed: 0.99, LateSteps: 0.02, ReplacedInputs: 0.02, InputLatencyMs: 430, GuestKbps: 290}},
}

func (l Link) conditions() string {
	return fmt.Sprintf("%d ms, ±%d ms, %.0f%% loss", l.RoundTrip/ms, l.Jitter/ms, 100*l.Loss)
}
