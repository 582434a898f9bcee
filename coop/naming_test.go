package coop_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/testing/testgame"
)

func TestANameCanChangeUntilTheStart(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		tb := lobbyOf(t, 2, r)
		host, guest, hasty := tb.Players[0], tb.Players[1], tb.Add(r, coop.Options{})
		host.SetName("Ada")
		host.SetName("")
		require.NoError(t, host.SetCouch(coop.LocalPlayer{}))
		hasty.Join(string(tb.Code), coop.JoinOptions{})
		tb.Advance(20 * ms)
		hasty.SetName("Cy") // before it has a seat
		tb.Advance(time.Second)
		guest.SetName(" Bo\n")
		tb.Network.RestartServer()
		tb.Advance(10 * time.Second)
		say(t, guest, coop.ToAll(), "hello")
		tb.Start()

		guest.SetName("Late")
		say(t, guest, coop.ToAll(), "again")
		tb.Advance(time.Second)
		for _, p := range tb.Players {
			assert.Equal(t, []string{"Ada", "Ada (2)", "Bo", "Cy"}, latest[coop.Started](p).Names)
			assert.Equal(t, []string{"Bo: hello", "Bo: again"}, chatOf(p))
		}
	})
}
