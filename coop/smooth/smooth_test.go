package smooth_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/coop/smooth"
	"github.com/coopkit/coopkit/rules"
)

type smoother = smooth.Smoother[string]

// drawn places a hero halfway through a predicted step.
func drawn(s *smoother, step rules.Step, from, to float64, ms time.Duration) float64 {
	s.Begin(step, 5, 0.5, ms*time.Millisecond)
	return s.At("hero", smooth.Point{Z: from}, smooth.Point{Z: to}).Z
}

func TestACorrectionFades(t *testing.T) {
	var s smoother
	drawn(&s, 1, 100, 104, 0)
	assert.InDelta(t, 106, drawn(&s, 2, 64, 68, 16), 0.01, "where it was expected")
	assert.InDelta(t, 66+9, drawn(&s, 2, 64, 68, 66), 0.1)
	assert.InDelta(t, 66+2, drawn(&s, 2, 64, 68, 116), 0.1)

	slow := smoother{Fade: time.Second}
	drawn(&slow, 1, 100, 104, 0)
	drawn(&slow, 2, 64, 68, 0)
	assert.InDelta(t, 66+2, drawn(&slow, 2, 64, 68, 1000), 0.1)
}

func TestATrueGuessIsDrawnAsItIs(t *testing.T) {
	var s smoother
	drawn(&s, 1, 100, 104, 0)
	assert.InDelta(t, 102, drawn(&s, 2, 104, 100, 16), 0.01, "a turn")
	assert.InDelta(t, 106, drawn(&s, 2, 104, 108, 20), 0.01, "new controls within a step")
	drawn(&s, 2, 104, 100, 24)
	assert.InDelta(t, 90, drawn(&s, 5, 92, 88, 66), 0.01, "a slow frame")
	assert.InDelta(t, 94, drawn(&s, 4, 96, 92, 80), 0.01, "a step back")
}

func TestSomeJumpsSnap(t *testing.T) {
	for name, begin := range map[string]func(*smoother){
		"a long way":   func(s *smoother) { s.Snap = 39; s.Begin(2, 5, 0, 0) },
		"a cut":        func(s *smoother) { s.Begin(2, 5, 0, 0); s.Cut() },
		"a long gap":   func(s *smoother) { s.Begin(22, 5, 0, 0) },
		"a frame away": func(s *smoother) { s.Begin(2, 5, 0, 0); s.Begin(3, 5, 0, 0) },
		"no prediction": func(s *smoother) {
			s.Begin(6, 0, 0, 0)
			s.At("hero", smooth.Point{}, smooth.Point{})
			s.Begin(7, 0, 0, 0)
		},
	} {
		var s smoother
		drawn(&s, 1, 100, 100, 0)
		begin(&s)
		assert.Equal(t, smooth.Point{Z: 60}, s.At("hero", smooth.Point{Z: 60}, smooth.Point{Z: 60}), name)
	}
}
