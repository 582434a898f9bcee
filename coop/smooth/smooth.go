// Package smooth hides the corrections of prediction.
//
// When a guess was wrong, a thing is suddenly not where the last frame had it heading. A
// [Smoother] goes on drawing it there, and lets the difference fade. What was predicted rightly,
// such as one's own hero, is drawn exactly where it is.
package smooth

import (
	"cmp"
	"math"
	"time"

	"github.com/coopkit/coopkit/rules"
)

// Point is a place, in any unit. A flat game leaves Z zero.
type Point struct{ X, Y, Z float64 }

func (p Point) plus(q Point, times float64) Point {
	return Point{p.X + q.X*times, p.Y + q.Y*times, p.Z + q.Z*times}
}

func (p Point) length() float64 { return math.Sqrt(p.X*p.X + p.Y*p.Y + p.Z*p.Z) }

// longestGuess is the most steps between frames over which a course says where a thing is due.
const longestGuess = 6

// Smoother places the things of one run, each known by an ID. The zero value is ready.
type Smoother[ID comparable] struct {
	// Fade is the time after which a twentieth of a correction is left. The default is 100 ms.
	Fade time.Duration
	// Snap, unless zero, is the longest correction that is smoothed. A farther one is a jump.
	Snap float64

	last, this map[ID]course
	frame      frame
	// gap is the number of steps from the last frame to this one, and kept the share of a correction that is left.
	gap  int
	kept float64
}

type frame struct {
	step      int
	predicted bool
	alpha     float64
	drawnAt   time.Duration
}

// course is a thing's way over one step, and how far from it the thing is drawn.
type course struct{ from, to, offset Point }

func (c course) at(alpha float64) Point { return c.from.plus(c.to.plus(c.from, -1), alpha) }

// Begin starts a frame, with its Step, Ahead and Alpha, and the time on any clock. A thing that
// the last frame did not place is forgotten.
func (s *Smoother[ID]) Begin(step rules.Step, ahead int, alpha float64, now time.Duration) {
	last := s.frame
	s.frame = frame{int(step) + ahead, ahead > 0, alpha, now}
	s.gap = s.frame.step - last.step
	s.kept = math.Pow(0.05, float64(max(0, now-last.drawnAt))/float64(cmp.Or(s.Fade, 100*time.Millisecond)))
	s.last, s.this = s.this, s.last
	clear(s.this)
	if guessed := last.predicted || s.frame.predicted; !guessed || max(s.gap, -s.gap) > longestGuess {
		s.Cut()
	}
}

// Cut has the things that are placed next jump to where they are, as after a change of scene.
// Call it after Begin.
func (s *Smoother[ID]) Cut() { clear(s.last) }

// At returns where to draw a thing, given its places in the frame's Previous and Current.
func (s *Smoother[ID]) At(id ID, previous, current Point) Point {
	return course{from: previous, to: current}.at(s.frame.alpha).plus(s.Offset(id, previous, current), 1)
}

// Offset is At for a game that does its own interpolation. It returns what to add to that.
func (s *Smoother[ID]) Offset(id ID, previous, current Point) Point {
	is := course{from: previous, to: current}
	if was, known := s.last[id]; known {
		moment := s.sharedMoment()
		is.offset = was.at(moment+float64(s.gap)).plus(is.at(moment), -1).plus(was.offset, s.kept)
	}
	if s.Snap > 0 && is.offset.length() > s.Snap {
		is.offset = Point{}
	}
	if s.this == nil {
		s.this = map[ID]course{}
	}
	s.this[id] = is
	return is.offset
}

// sharedMoment is one that this frame's step and the last's both cover, if there is one. Comparing
// them there takes no turn that was foreseen for a mistake.
func (s *Smoother[ID]) sharedMoment() float64 {
	if s.gap < 0 {
		return 1
	}
	return 0 // the end of a step may have changed with the controls
}
