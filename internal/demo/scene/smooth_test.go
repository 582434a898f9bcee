package scene

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/rules"
)

// guess is a frame halfway through a predicted step, on which a hero walks east.
func guess(g *demo.Game, step rules.Step, from, to int32) coop.Frame[demo.Game] {
	f := coop.Frame[demo.Game]{Previous: copyOf(g), Current: copyOf(g), Alpha: 0.5, Step: step, Ahead: 5}
	f.Previous.Heroes[0].Pos, f.Current.Heroes[0].Pos = at(from, 0), at(to, 0)
	return f
}

func drawnX(s *Smoother, f coop.Frame[demo.Game], ms time.Duration) float64 {
	return only(Hero, s.AppendThings(nil, f, ms*time.Millisecond))[0].At.X
}

func TestACorrectionFades(t *testing.T) {
	g, s := newGame(t, "ranger"), new(Smoother)
	drawnX(s, guess(g, 1, 100, 104), 0)

	assert.InDelta(t, 106, drawnX(s, guess(g, 2, 64, 68), 16), 0.01, "where it was expected")
	assert.InDelta(t, 66+9, drawnX(s, guess(g, 2, 64, 68), 66), 0.1)
	assert.InDelta(t, 66+2, drawnX(s, guess(g, 2, 64, 68), 116), 0.1)
}

func TestATrueGuessIsDrawnAsItIs(t *testing.T) {
	g, s := newGame(t, "ranger"), new(Smoother)
	drawnX(s, guess(g, 1, 100, 104), 0)

	assert.InDelta(t, 102, drawnX(s, guess(g, 2, 104, 100), 16), 0.01, "a turn")
	assert.InDelta(t, 90, drawnX(s, guess(g, 5, 92, 88), 66), 0.01, "a slow frame")
}

func TestSomeJumpsSnap(t *testing.T) {
	for name, change := range map[string]func(*Smoother, *coop.Frame[demo.Game]){
		"a long way":    func(_ *Smoother, f *coop.Frame[demo.Game]) { *f = guess(f.Current, 2, 900, 900) },
		"a new attempt": func(_ *Smoother, f *coop.Frame[demo.Game]) { f.Current.Attempt.Number++ },
		"a long gap":    func(_ *Smoother, f *coop.Frame[demo.Game]) { f.Step += 20 },
		"a reset":       func(s *Smoother, _ *coop.Frame[demo.Game]) { *s = Smoother{} },
	} {
		g, s := newGame(t, "ranger"), new(Smoother)
		drawnX(s, guess(g, 1, 100, 100), 0)
		f := guess(g, 2, 60, 60)
		change(s, &f)
		assert.InDelta(t, PointOf(f.Current.Heroes[0].Pos).X, drawnX(s, f, 16), 0.01, name)
	}
}

func TestASpectatorSeesANewcomerAppear(t *testing.T) {
	before, after := newGame(t, "ranger"), newGame(t, "ranger", "monk")
	after.Steps++
	f := coop.Frame[demo.Game]{Previous: before, Current: after, Alpha: 0.5, Local: rules.Local{Slot: rules.NoSlot}}
	var cues Cues
	cues.Append(nil, before, rules.NoSlot)

	heroes := only(Hero, new(Smoother).AppendThings(nil, f, 0))

	require.Len(t, heroes, 2)
	assert.Equal(t, PointOf(after.Heroes[1].Pos), heroes[1].At)
	assert.Empty(t, cues.Append(nil, after, rules.NoSlot))
}
