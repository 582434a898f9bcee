//go:build !js

// Package turntest runs a TURN server for a test, on loopback and relaying only
// to loopback.
package turntest

import (
	"net"
	"testing"

	"github.com/pion/logging"
	"github.com/pion/turn/v5"
	"github.com/stretchr/testify/require"
)

// Start returns the URL of a server that lasts as long as the test. It takes the
// username "u" with the credential "c".
func Start(t *testing.T) (url string) {
	t.Helper()
	socket, err := net.ListenPacket("udp4", "127.0.0.1:0")
	require.NoError(t, err)
	relay, err := turn.NewServer(turn.ServerConfig{
		LoggerFactory: &logging.DefaultLoggerFactory{},
		AuthHandler: func(request *turn.RequestAttributes) (string, []byte, bool) {
			return request.Username, turn.GenerateAuthKey("u", request.Realm, "c"), true
		},
		Realm: "test",
		PacketConnConfigs: []turn.PacketConnConfig{{
			PacketConn:            socket,
			RelayAddressGenerator: &turn.RelayAddressGeneratorStatic{RelayAddress: net.IPv4(127, 0, 0, 1), Address: "127.0.0.1"},
			PermissionHandler:     func(_ net.Addr, peer net.IP) bool { return peer.IsLoopback() },
		}},
	})
	require.NoError(t, err)
	t.Cleanup(func() { _ = relay.Close() })
	return "turn:" + socket.LocalAddr().String()
}
