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

// run follows the run that a bot plays, to sum it up at the end.
type run struct {
	coop.Started
	outcome string
	// warmStep is where the warm-up ends, or zero before the start. warm has the stats there.
	warmStep        rules.Step
	warm            coop.Stats
	warmAt, endedAt time.Time
}

func (r *run) observe(e coop.Event) {
	switch e := e.(type) {
	case coop.Started:
		if e.From == 0 { // a run that goes on alone keeps its figures
			*r = run{warmStep: e.Step + WarmUp}
		}
		r.Started = e
	case coop.Run:
		if ended, ok := e.Event.(rules.Ended); ok {
			r.outcome, r.endedAt = ended.Outcome, time.Now()
		}
	}
}

// ended takes the name to give a spectator, who has none in the run.
func (r *run) ended(final coop.Agreed, stats coop.Stats, name string) Ended {
	if r.Slot != rules.NoSlot {
		name = r.Names[r.Slot]
	}
	return Ended{Slot: slotNumber(r.Slot), Name: name, Step: final.Step, Hash: final.Hash.String(), Outcome: r.outcome, Stats: r.stats(stats)}
}

func (r *run) watchWarmUp(client *coop.Client[demo.Game]) {
	if r.warmStep == 0 || !r.warmAt.IsZero() {
		return
	}
	if stats := client.Stats(); stats.Step >= r.warmStep {
		r.warm, r.warmAt = stats, time.Now()
	}
}

func (r *run) stats(final coop.Stats) Stats {
	var s Stats
	if len(final.Links) > 0 && final.Links[0].ToHost {
		s.Path, s.RTTMs = final.Links[0].Path, milliseconds(final.Links[0].RoundTrip)
	}
	if r.warmAt.IsZero() || final.Step <= r.warm.Step {
		return s
	}
	s.Steps = final.Step - r.warm.Step
	s.Speed = math.Round(1000*float64(s.Steps)/demo.StepRate/r.endedAt.Sub(r.warmAt).Seconds()) / 1000
	s.LateSteps = final.LateSteps - r.warm.LateSteps
	if int(r.Slot) < min(len(final.Players), len(r.warm.Players)) {
		s.ReplacedInputs = final.Players[r.Slot].ReplacedInputs - r.warm.Players[r.Slot].ReplacedInputs
	}
	if used := final.UsedInputs - r.warm.UsedInputs; used > 0 {
		s.InputLatencyMs = milliseconds((final.TotalInputDelay - r.warm.TotalInputDelay) / time.Duration(used))
	}
	return s
}

func milliseconds(d time.Duration) float64 {
	return float64(d.Round(100*time.Microsecond)) / float64(time.Millisecond)
}
