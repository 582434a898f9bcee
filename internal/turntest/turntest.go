//go:build !js

// Package turntest runs a TURN server for a test, on loopback and relaying only
// to 127.0.0.1.
package turntest

import (
	"net"
	"testing"

	"github.com/pion/logging"
	"github.com/pion/turn/v5"
	"github.com/stretchr/testify/require"
)

var loopback = net.IPv4(127, 0, 0, 1)

// Start returns the URL of a server that lasts as long as the test. It takes the
// username "u" with the credential "c". Like coturn, it refuses a permission for an
// address that it does not relay to.
func Start(t *testing.T) (url string) {
	t.Helper()
	socket, err := net.ListenPacket("udp4", "127.0.0.1:0")
	require.NoError(t, err)
	serve(t, turn.ServerConfig{PacketConnConfigs: []turn.PacketConnConfig{
		{PacketConn: socket, RelayAddressGenerator: relayPorts(), PermissionHandler: permit},
	}})
	return "turn:" + socket.LocalAddr().String()
}

// StartTCP is [Start] for clients that come by TCP.
func StartTCP(t *testing.T) (url string) {
	t.Helper()
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	require.NoError(t, err)
	serve(t, turn.ServerConfig{ListenerConfigs: []turn.ListenerConfig{
		{Listener: listener, RelayAddressGenerator: relayPorts(), PermissionHandler: permit},
	}})
	return "turn:" + listener.Addr().String() + "?transport=tcp"
}

func serve(t *testing.T, config turn.ServerConfig) {
	t.Helper()
	config.Realm, config.LoggerFactory = "test", &logging.DefaultLoggerFactory{}
	config.AuthHandler = func(request *turn.RequestAttributes) (string, []byte, bool) {
		return request.Username, turn.GenerateAuthKey("u", request.Realm, "c"), true
	}
	server, err := turn.NewServer(config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = server.Close() })
}

func relayPorts() turn.RelayAddressGenerator {
	return &turn.RelayAddressGeneratorStatic{RelayAddress: loopback, Address: loopback.String()}
}

func permit(_ net.Addr, peer net.IP) bool { return peer.Equal(loopback) }
