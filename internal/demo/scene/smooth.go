package scene

import (
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/smooth"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/rules"
)

// snapPixels is past a mistaken dash. Sliding farther looks worse than a jump.
const snapPixels = 200

// Smoother hides the corrections of the heroes. The camera follows a hero as drawn, so it
// is smoothed too. The zero value is ready to use, and snaps to the next frame.
type Smoother struct {
	attempt uint32
	heroes  smooth.Smoother[rules.Slot]
}

// AppendThings is [AppendThings] for the frame that is drawn at a given time.
func (s *Smoother) AppendThings(list List, f coop.Frame[demo.Game], now time.Duration) List {
	stage := newStage(list, f)
	s.heroes.Snap = snapPixels
	s.heroes.Begin(f.Step, f.Ahead, stage.Alpha, now)
	if s.attempt != f.Current.Attempt.Number {
		s.attempt = f.Current.Attempt.Number
		s.heroes.Cut()
	}
	place := func(h *demo.Hero) smooth.Point { return smooth.Point{X: pixels(h.Pos.X), Y: pixels(h.Pos.Y)} }
	for i := range f.Current.Heroes {
		if h := &f.Current.Heroes[i]; !h.Gone {
			offset := s.heroes.Offset(h.Slot, place(stage.before(h)), place(h))
			stage.offsets[i] = Point{offset.X, offset.Y}
		}
	}
	return stage.things()
}
