package player

import (
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/web/scene"
)

// Status is the player's insides, for the network panel and for tests.
type Status struct {
	Phase coop.Phase `json:"phase"`
	Step  rules.Step `json:"step"`
	Slot  rules.Slot `json:"slot"`
	// Hashes are the run's latest, oldest first.
	Hashes  []Hash      `json:"hashes"`
	Hero    scene.Point `json:"hero"`
	Paused  bool        `json:"paused"`
	Enemies int         `json:"enemies"`
	// Path and RTTMs are those of the slowest link, which sets the run's pace.
	// Path is empty if there is none.
	Path       coop.Path `json:"path"`
	RTTMs      float64   `json:"rttMs"`
	DelaySteps int       `json:"delaySteps"`
	DelayMs    float64   `json:"delayMs"`
}

// Hash is the state's hash after some steps.
type Hash struct {
	Step rules.Step `json:"step"`
	Hash string     `json:"hash"`
}

// Status needs no frames, so it is as good in a hidden tab.
func (p *Player) Status() Status {
	debug := p.Client.Debug()
	status := Status{
		Phase: p.Client.Phase(), Step: debug.Step, Slot: debug.Slot, Hashes: []Hash{},
		DelaySteps: p.spec.InputDelay, DelayMs: float64(p.spec.InputDelay) * 1000 / float64(p.spec.StepRate),
	}
	for _, h := range debug.Hashes {
		status.Hashes = append(status.Hashes, Hash{h.Step, h.Hash.String()})
	}
	if g := debug.State; g != nil {
		status.Hero, status.Paused, status.Enemies = scene.PointOf(g.Heroes[debug.Slot].Pos), g.Paused, len(g.Enemies)
	}
	for _, link := range p.Client.Stats().Links {
		if debug.State != nil && debug.State.Hero(link.Slot) == nil {
			continue // its player has left
		}
		if ms := float64(link.RoundTrip) / float64(time.Millisecond); ms >= status.RTTMs {
			status.Path, status.RTTMs = link.Path, ms
		}
	}
	return status
}
