package demo

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/rules"
)

func TestPlayersWhoComeInMissNoLevel(t *testing.T) {
	set, err := Content()
	require.NoError(t, err)
	g, err := Rules{}.New(rules.Setup{Content: set, Players: []rules.Player{{Slot: 0}, {Slot: 1, Pick: "witch"}}}, nil)
	require.NoError(t, err)
	levelUp := func() {
		g.Attempt.XP = g.XPNeeded()
		g.step(rules.PlayerInputs{}, nil)
	}
	levelUp()
	g.Heroes[1].Kills = 7
	g.step(rules.PlayerInputs{Left: []rules.Departure{{Slot: 1}}}, nil)
	require.Nil(t, g.Hero(1))
	levelUp()

	var out rules.Events
	g.step(rules.PlayerInputs{Joined: []rules.Player{{Slot: 1, Returning: true}, {Slot: 2, Pick: "knight"}}}, &out)
	assert.Subset(t, out.Take(), []rules.Event{Joined{Slot: 1, Returning: true}, Joined{Slot: 2}})
	assert.EqualValues(t, 7, g.Hero(1).Kills)
	assert.Equal(t, "knight", g.Catalog.Heroes[g.Hero(2).Kind].ID)
	for slot := range rules.Slot(3) {
		h := g.Hero(slot)
		assert.True(t, h.Standing() && h.Offer.Open())
		assert.EqualValues(t, 1, h.Offer.Queued)
	}
}
