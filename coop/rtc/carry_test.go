//go:build !js

package rtc

import (
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
)

func TestCarryLeavesTheSocketOfMDNSAlone(t *testing.T) {
	n, err := newNetwork(t.Context(), nil)
	require.NoError(t, err)
	network := carried(n, func(int, func()) {})
	for ip, plain := range map[string]bool{"224.0.0.0": true, "127.0.0.1": false} {
		socket, err := network.ListenUDP("udp4", &net.UDPAddr{IP: net.ParseIP(ip)}) // nothing is sent
		require.NoError(t, err)
		_, isPlain := socket.(*net.UDPConn)
		assert.Equal(t, plain, isPlain, ip)
		require.NoError(t, socket.Close())
	}
}

func TestABrowsersCarryHoldsUnreliableMessagesAlone(t *testing.T) {
	guest, host := openLink(t, connect(t, Options{}))
	var held []func()
	// A link of its own around the same channels, so that no packet is carried.
	inner := newLink(&rooms{Options: Options{Carry: func(_ int, send func()) { held = append(held, send) }}}, true)
	inner.open.Store(guest.Link.(*link).open.Load())

	input := []byte("input")
	carriedLink{inner}.Send(coop.Unreliable, input)
	clear(input)
	carriedLink{inner}.Send(coop.Reliable, []byte("reliable"))
	assert.Equal(t, []string{"reliable"}, host.awaitMessages(1))
	require.Len(t, held, 1)
	held[0]()
	assert.Equal(t, []string{"reliable", "input"}, host.awaitMessages(2))
}
