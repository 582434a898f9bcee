package bench

import (
	"encoding/json"
	"math"
	"time"

	"github.com/coopkit/coopkit/internal/demo/bot"
	"github.com/coopkit/coopkit/rules"
)

// Figures describe a run after its warm-up.
type Figures struct {
	// These are each the worst of any player. The first three are shares of 1.
	Speed          float64 `json:"speed"`
	LateSteps      float64 `json:"lateShare"`
	ReplacedInputs float64 `json:"replacedShare"`
	InputLatencyMs float64 `json:"inputLatencyMs"`
	// GuestKbps is what the mean guest sends, and HostKbps what the host sends
	// to it. The host has no target.
	GuestKbps float64 `json:"guestKbps"`
	HostKbps  float64 `json:"hostKbps,omitempty"`
}

// Result is what one run measured.
type Result struct {
	Link   Link       `json:"-"`
	Preset Preset     `json:"preset"`
	Steps  rules.Step `json:"steps"`
	Figures
	// Players are in slot order, so the host is first.
	Players []bot.Stats `json:"players"`
}

// MarshalJSON gives the link as its name and its target.
func (r Result) MarshalJSON() ([]byte, error) {
	type fields Result
	return json.Marshal(struct {
		Event string `json:"event"`
		Link  string `json:"link"`
		fields
		Target Figures `json:"target"`
	}{"measured", r.Link.Name, fields(r), r.Link.Target})
}

// traffic is the bytes sent up to some moment.
type traffic struct {
	at           time.Time
	host, guests int64
}

func summarize(c Config, ends []bot.Ended, first, last traffic) Result {
	r := Result{Link: c.Link, Preset: c.Preset, Steps: c.steps()}
	r.Speed = ends[0].Stats.Speed
	for _, end := range ends {
		s := end.Stats
		r.Players = append(r.Players, s)
		r.Speed = min(r.Speed, s.Speed)
		r.LateSteps = max(r.LateSteps, ratio(float64(s.LateSteps), float64(s.Steps), 4))
		r.ReplacedInputs = max(r.ReplacedInputs, ratio(float64(s.ReplacedInputs), float64(s.Steps), 4))
		r.InputLatencyMs = max(r.InputLatencyMs, s.InputLatencyMs)
	}
	linkSeconds := last.at.Sub(first.at).Seconds() * float64(len(ends)-1)
	r.GuestKbps = ratio(float64(last.guests-first.guests)*8/1000, linkSeconds, 1)
	r.HostKbps = ratio(float64(last.host-first.host)*8/1000, linkSeconds, 1)
	return r
}

// ratio is rounded to some decimals, and is zero when nothing was measured.
func ratio(part, whole float64, decimals int) float64 {
	if whole == 0 {
		return 0
	}
	scale := math.Pow10(decimals)
	return math.Round(part/whole*scale) / scale
}

// byLink groups the results that follow each other on one link.
func byLink(results []Result) [][]Result {
	var groups [][]Result
	for i, r := range results {
		if i == 0 || r.Link != results[i-1].Link {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], r)
	}
	return groups
}
