//go:build !js

package rtc

import (
	"context"
	"net"
	"strings"
	"testing"

	"github.com/pion/stun/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/turntest"
)

func listenUDP(t *testing.T) net.PacketConn {
	socket, err := net.ListenPacket("udp4", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	return socket
}

func TestSilentICEServersHoldNothingUp(t *testing.T) {
	udp, tcp := listenUDP(t).LocalAddr().String(), mute(t).Addr().String()
	c := connect(t, Options{ICEServers: []ICEServer{
		{URLs: []string{"stun:" + udp}},
		{URLs: []string{"turn:" + udp, "turn:" + tcp + "?transport=tcp", "turns:" + tcp}, Username: "u", Credential: "c"},
	}})
	// Gathering never ends here, since the TLS handshake has no deadline.
	guest, host := openLink(t, c)
	guest.Send(coop.Reliable, []byte("hello"))
	assert.Equal(t, []string{"hello"}, host.awaitMessages(1))
	closeAndWait(t, c)
}

func TestADialToAnICEServerCanBeAbandoned(t *testing.T) {
	ctx, abandon := context.WithCancel(t.Context())
	n, err := newNetwork(ctx, nil)
	require.NoError(t, err)
	abandon()
	_, err = turnDialer{n}.Dial("tcp4", mute(t).Addr().String())
	assert.ErrorIs(t, err, context.Canceled)
}

func TestALinkThroughTURNSaysSo(t *testing.T) {
	c := connect(t, Options{ICEServers: []ICEServer{
		{URLs: []string{turntest.Start(t)}, Username: "u", Credential: "c"},
	}, RelayedOnly: true})
	guest, host := newEnd(t, c, true), newEnd(t, connect(t, Options{}), false)
	awaitOpen(guest, host)
	guest.Send(coop.Reliable, []byte("relayed"))
	assert.Equal(t, []string{"relayed"}, host.awaitMessages(1))
	assert.Equal(t, coop.PathTURN, guest.Path())
	assert.Equal(t, coop.PathTURN, host.Path())
}

func TestICEURLs(t *testing.T) {
	for _, url := range []string{
		"stun:h", "STUN:h:3478", "stuns:127.0.0.1:1", "stun:[::1]", "stun:[::1]:3478", "turn:h?transport=tcp", "turns:h:443?transport=udp",
	} {
		turn, err := checkICEURL(url)
		require.NoError(t, err, url)
		_, err = stun.ParseURI(url)
		assert.NoError(t, err, "pion must take %s too", url)
		assert.Equal(t, strings.HasPrefix(url, "turn"), turn, url)
	}
	for _, url := range []string{
		"", "stun", "stun:", "http:h", "stun://h", "stun:h/path", "stun:u@h", "stun:h#f", "stun::1", "stun:::1", "stun:a:b:1",
		"stun:h:", "stun:h:0", "stun:h:65536", "stun:h:x", "stun:h?transport=udp", "turn:h?transport=quic",
	} {
		_, err := checkICEURL(url)
		assert.Error(t, err, url)
	}
}
