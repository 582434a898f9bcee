package player

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/internal/demo"
)

func TestEachRoundHasFreshEffects(t *testing.T) {
	w := newWorld(t)
	p := w.open(demo.Rules{}, Request{Alone: true, StartAtOnce: true, Mode: demo.Timed, Race: demo.Race{Seconds: 1}})
	w.until("the match", func() bool { return p.hud != nil })
	for played := range 2 {
		assert.Equal(t, played, p.freshRounds)
		p.Press("ready")
		w.until("the round", func() bool { return !p.hud.Round.Resting })
		w.until("its end", func() bool { return p.hud.Round.Resting })
	}
	assert.Equal(t, 2, p.freshRounds)
}
