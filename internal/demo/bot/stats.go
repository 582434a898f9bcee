package bot

import (
	"fmt"
	"math"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/rules"
)

// WarmUp is the number of steps that a player's stats leave out, while its
// delay settles.
const WarmUp rules.Step = 180

// Stats describe a player's run after the warm-up. The host's have no link.
type Stats struct {
	Path           coop.Path `json:"path"`
	RTTMs          float64   `json:"rttMs"`
	InputLatencyMs float64   `json:"inputLatencyMs"`
	LateSteps      int       `json:"lateSteps"`
	ReplacedInputs int       `json:"replacedInputs"`
	// Steps is the number that the figures cover, and Speed their rate as a
	// share of the game's.
	Steps rules.Step `json:"steps"`
	Speed float64    `json:"speed"`
}

func (s Stats) String() string {
	link := "host"
	if s.Path != "" {
		link = fmt.Sprintf("%s link, %.1f ms round trip", s.Path, s.RTTMs)
	}
	if s.Steps == 0 {
		return link
	}
	return fmt.Sprintf("%s, input latency %.0f ms, %d late steps, %d replaced inputs", link, s.InputLatencyMs, s.LateSteps, s.ReplacedInputs)
}

// meter notes where the warm-up and the run end.
type meter struct {
	started         bool
	first           rules.Step
	warm            coop.Stats
	warmAt, endedAt time.Time
}

func (m *meter) watch(client *coop.Client[demo.Game]) {
	if !m.started || !m.warmAt.IsZero() {
		return
	}
	if stats := client.Stats(); stats.Step >= m.first+WarmUp {
		m.warm, m.warmAt = stats, time.Now()
	}
}

func (m *meter) stats(final coop.Stats, slot rules.Slot) Stats {
	var s Stats
	if len(final.Links) > 0 && final.Links[0].ToHost {
		s.Path, s.RTTMs = final.Links[0].Path, milliseconds(final.Links[0].RoundTrip)
	}
	if m.warmAt.IsZero() || final.Step <= m.warm.Step {
		return s
	}
	s.Steps = final.Step - m.warm.Step
	s.Speed = math.Round(1000*float64(s.Steps)/demo.StepRate/m.endedAt.Sub(m.warmAt).Seconds()) / 1000
	s.LateSteps = final.LateSteps - m.warm.LateSteps
	if int(slot) < min(len(final.Players), len(m.warm.Players)) {
		s.ReplacedInputs = final.Players[slot].ReplacedInputs - m.warm.Players[slot].ReplacedInputs
	}
	if used := final.UsedInputs - m.warm.UsedInputs; used > 0 {
		s.InputLatencyMs = milliseconds((final.TotalInputDelay - m.warm.TotalInputDelay) / time.Duration(used))
	}
	return s
}

func milliseconds(d time.Duration) float64 {
	return float64(d.Round(100*time.Microsecond)) / float64(time.Millisecond)
}
