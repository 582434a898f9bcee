package workbench

import (
	"slices"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
)

// Status is how one player stands. Its counts only rise, within a run.
type Status struct {
	Name string `json:"name"`
	// Phase is the client's, or else "killed" or "reconnecting".
	Phase string     `json:"phase"`
	Hosts bool       `json:"hosts"`
	Step  rules.Step `json:"step"`
	// DelayMs is from sampling an input to simulating the confirmed step that holds it.
	DelayMs   float64 `json:"delayMs"`
	Rollbacks int     `json:"rollbacks"`
	// Steps counts the calls of the game's Step, which took StepMicros in all.
	Steps      int     `json:"steps"`
	StepMicros float64 `json:"stepMicros"`
	Failure    string  `json:"failure"`
	Desync     string  `json:"desync"`
}

// Statuses returns every player's.
func (b *Bench[G]) Statuses() []Status {
	statuses := make([]Status, len(b.players))
	for i, p := range b.players {
		statuses[i] = p.status()
	}
	return statuses
}

func (p *player[G]) status() Status {
	stats, phase := p.client.Stats(), p.client.Phase()
	s := Status{
		Name: p.name, Phase: string(phase), Step: stats.Step, Failure: p.failure,
		DelayMs: stats.InputDelay.Seconds() * 1e3, Rollbacks: stats.Rollbacks, Steps: p.timed.steps, StepMicros: p.timed.spent.Seconds() * 1e6,
	}
	if phase == coop.PhaseLobby {
		s.Hosts = p.lobby.Role == coop.RoleHost
	} else if stats.Players != nil {
		s.Hosts = stats.Host == p.slot && !slices.ContainsFunc(stats.Links, func(l coop.LinkStats) bool { return l.ToHost })
	}
	switch {
	case p.killed:
		s.Phase, s.Hosts = "killed", false
	case p.failure != "":
		s.Hosts = false
	case p.lost:
		s.Phase = "reconnecting"
	}
	if p.desync != nil {
		s.Desync = p.desync.String()
	}
	return s
}

// Report returns the file of a player's last desync, or nil.
func (b *Bench[G]) Report(player int) []byte {
	if player < 0 || player >= len(b.players) || b.players[player].desync == nil {
		return nil
	}
	return b.players[player].desync.File
}

// Recording returns the replay of a player's latest run, or nil.
func (b *Bench[G]) Recording(player int) []byte {
	if player < 0 || player >= len(b.players) {
		return nil
	}
	return b.players[player].recording.Bytes()
}
