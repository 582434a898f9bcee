package player

import (
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo/scene"
)

// Recording returns the replay of the seat's latest run, or nil. In mid-run it is
// cut off, up to a second behind.
func (p *Player) Recording() []byte { return p.recorder.Bytes() }

// DesyncFile returns the file of the desync that ended the seat, or nil.
func (p *Player) DesyncFile() []byte { return p.seat.desyncFile }

// explain adds to a failure what can be saved of its run.
func (p *Player) explain(failed coop.Failed) *scene.Failure {
	failure := scene.Explain(failed)
	if p.seat.listed {
		failure = scene.ExplainListed(failed)
	}
	failure.Recorded = len(p.Recording()) > 0
	if d := failed.Desync; d != nil {
		failure.Report, p.seat.desyncFile = d.String(), d.File
	}
	return &failure
}
