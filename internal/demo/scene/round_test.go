package scene

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/rules"
)

func TestTheHUDFollowsARound(t *testing.T) {
	set, err := demo.Content()
	require.NoError(t, err)
	settings := demo.Settings{Mode: demo.Timed, Race: demo.Race{Seconds: 5}}
	g, err := demo.Rules{}.New(rules.Setup{Content: set, Settings: settings.Encode(), Players: []rules.Player{{Slot: 0}, {Slot: 1}}}, nil)
	require.NoError(t, err)
	press := func(first, second uint32) {
		demo.Rules{}.Step(g, rules.PlayerInputs{Inputs: []rules.Input{{Pressed: first}, {Pressed: second}}}, nil)
		demo.Rules{}.Step(g, rules.PlayerInputs{}, nil)
	}

	press(demo.ButtonReady, 0)
	check := HUDOf(g, 1).Round
	assert.Equal(t, []Standing{{Slot: 0, Place: 1, State: "ready"}, {Slot: 1, Place: 1, State: "waiting"}}, check.Rows)
	assert.Contains(t, check.Remark, "0:30")
	assert.Empty(t, HUDOf(g, rules.NoSlot).Round.Own)

	press(0, demo.ButtonReady)
	g.Heroes[1].Kills = 40
	press(0, 0)
	hud := HUDOf(g, 1)
	assert.Equal(t, "0:05", hud.Time)
	assert.Contains(t, hud.Round.Remark, "You came 1st")
	assert.Equal(t, Standing{Slot: 0, Place: 2, State: "playing", RoundPlace: "2nd", Feat: "0/40"}, hud.Round.Rows[1])

	press(demo.ButtonLeave, 0)
	next := HUDOf(g, 0).Round
	assert.Equal(t, "Round 2 of 3", next.Title)
	assert.Equal(t, Standing{Slot: 1, Place: 1, State: "waiting", RoundPlace: "1st", Feat: "0:00", Points: 3, Total: 3}, next.Rows[0])
}
