package lobby_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/signal"
)

func TestTheLargestSetupFitsTheServerAndComesBack(t *testing.T) {
	setup := lobby.Setup{Settings: make([]byte, lobby.MaxSettings), Bots: math.MinInt, Seed: math.MaxUint64}
	assert.LessOrEqual(t, len(setup.Encode()), signal.MaxSetup)
	back, err := lobby.DecodeSetup(setup.Encode())
	require.NoError(t, err)
	assert.Equal(t, setup, back)

	setup.Settings = append(setup.Settings, 0)
	_, err = lobby.DecodeSetup(setup.Encode())
	assert.ErrorContains(t, err, "unreadable setup")
}

func FuzzDecodeSetup(f *testing.F) {
	f.Add(lobby.Setup{Settings: []byte{1}, Bots: 2, Seed: 3}.Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		setup, err := lobby.DecodeSetup(data)
		if err != nil {
			return
		}
		again, err := lobby.DecodeSetup(setup.Encode())
		require.NoError(t, err)
		require.Equal(t, setup.Encode(), again.Encode())
	})
}
