package player

import (
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo/progress"
)

// Standing is the player's progress, and the part of it that the last report has.
type Standing struct {
	progress.Summary
	// Payout is nil unless the player played that run to its end.
	Payout *progress.Payout `json:"payout"`
	// Others are those of that run who can be blocked.
	Others []progress.Other `json:"others"`
}

// reported is the last run that has had a report.
type reported struct {
	run    coop.RunID
	others []progress.Other
}

func (p *Player) changedStanding(newReport bool) *Standing {
	if !p.Progress.Changed() && !newReport {
		return nil
	}
	standing := &Standing{Summary: p.Progress.Summary(), Others: p.reported.others}
	if payout, ok := p.Progress.Payout(p.reported.run); ok {
		standing.Payout = &payout
	}
	return standing
}
