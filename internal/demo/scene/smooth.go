package scene

import (
	"math"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/rules"
)

const (
	// fadeTime leaves a twentieth of a correction.
	fadeTime = 100 * time.Millisecond
	// snapPixels is past a mistaken dash. Sliding farther looks worse than a jump.
	snapPixels = 200
	// longestGuess is the most steps between frames over which a course says
	// where a hero is due.
	longestGuess = demo.StepRate / 10
)

// Smoother hides the corrections of prediction. Where a hero is not where the
// last frame had it heading, it keeps the difference and lets it fade. The
// camera follows a hero as drawn, so it is smoothed too. The zero value is ready
// to use, and snaps to the next frame.
type Smoother struct {
	attempt uint32
	// step is that of the last frame's Current.
	step      int
	predicted bool
	drawnAt   time.Duration
	courses   [rules.MaxSlots]course
	offsets   [rules.MaxSlots]Point
}

// course is a hero's way over one step.
type course struct {
	known    bool
	from, to Point
}

func (c course) at(alpha float64) Point { return c.from.toward(c.to, alpha) }

// AppendThings is [AppendThings] for the frame that is drawn at a given time.
func (s *Smoother) AppendThings(list List, f coop.Frame[demo.Game], now time.Duration) List {
	stage := newStage(list, f)
	step := int(f.Step) + f.Ahead
	gap := step - s.step
	smooth := (s.predicted || f.Ahead > 0) && s.attempt == f.Current.Attempt.Number && max(gap, -gap) <= longestGuess
	fade := math.Pow(0.05, float64(now-s.drawnAt)/float64(fadeTime))
	// The frames are compared at a moment that both cover, if there is one, so
	// that a turn which was foreseen is not taken for a mistake.
	moment := 0.0
	if gap == 0 {
		moment = stage.Alpha
	} else if gap < 0 {
		moment = 1
	}
	for i := range f.Current.Heroes {
		h := &f.Current.Heroes[i]
		was, is := s.courses[i], course{!h.Gone, PointOf(stage.before(h).Pos), PointOf(h.Pos)}
		offset := s.offsets[i].times(fade).plus(was.at(moment + float64(gap)).minus(is.at(moment)))
		if !smooth || !was.known || offset.length() > snapPixels {
			offset = Point{}
		}
		s.courses[i], s.offsets[i] = is, offset
	}
	s.attempt, s.step = f.Current.Attempt.Number, step
	s.predicted, s.drawnAt = f.Ahead > 0, now
	stage.offsets = s.offsets
	return stage.things()
}
