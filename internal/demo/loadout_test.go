package demo

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/rules"
)

func TestAnyLoadoutGivesVigorWithinItsLimit(t *testing.T) {
	for _, c := range []struct {
		loadout []byte
		health  int32
	}{{nil, 90}, {Loadout{Vigor: 2}.Encode(), 110}, {[]byte("junk"), 140}, {bytes.Repeat([]byte{255}, 4096), 140}} {
		s := setup(t, 1, 1)
		s.Players[0].Pick, s.Players[0].Loadout = "ranger", c.loadout
		tb := newTable(t, s)
		tb.step(rules.PlayerInputs{Joined: []rules.Player{{Slot: 1, Pick: "ranger", Loadout: c.loadout}}}, nil)
		assert.Equal(t, []int32{c.health, c.health}, []int32{tb.Heroes[0].Health, tb.Heroes[1].MaxHealth})
	}
}

func TestVigorAndDeedsOutlastAnAttempt(t *testing.T) {
	s := allBots(setup(t, 1, 1))
	s.Players[0].Loadout = Loadout{Vigor: 1}.Encode()
	tb := newTable(t, s)
	h := &tb.Heroes[0]
	health := h.MaxHealth
	tb.play(600)
	slain := h.Kills
	assert.Positive(t, slain)
	h.Shield = 0
	h.hurt(10_000, nil)

	tb.beginAttempt(nil)
	assert.Equal(t, Deeds{Stood: 600, Slain: slain, Falls: 1}, h.Deeds)
	assert.Equal(t, health, h.MaxHealth)
}
