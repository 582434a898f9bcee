package lockstep

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/rules"
)

func TestAnAnswerLandsThoughItsRetakeIsLost(t *testing.T) {
	s := classicStar(t, 0, conditions{delay: 200 * ms})
	host, guest := s.peers[0], s.peers[1]
	landed := false
	host.game.onStep = func(in rules.PlayerInputs, _ int) { landed = landed || in.Inputs[1].Answer != nil }
	host.Host().SetPace(rules.MaxPace)
	s.advance(8 * time.Second)
	host.Host().SetPace(rules.MinPace)
	s.advance(time.Second)
	s.until(func() bool { return guest.game.steps%16 == 14 }) // the game calls it settled two steps later
	require.Less(t, guest.local.samples.next+32, guest.local.retaken)

	require.NoError(t, guest.Input().SetAnswer([]byte{7, 7}))
	guest.conditions = &conditions{loss: 1}
	s.advance(time.Second)
	guest.conditions = nil
	s.advance(3 * time.Second)
	assert.True(t, landed)
}
