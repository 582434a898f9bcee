//go:build !js

package rtc

import (
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"github.com/pion/stun/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/turntest"
	"github.com/coopkit/coopkit/signal/server/turn"
)

// scriptedServer stands for a TURN server's socket. It keeps what is sent to it.
type scriptedServer struct {
	net.PacketConn

	requests  [][]byte
	responses [][]byte
}

func (s *scriptedServer) WriteTo(packet []byte, _ net.Addr) (int, error) {
	s.requests = append(s.requests, packet)
	return len(packet), nil
}

func (s *scriptedServer) ReadFrom(packet []byte) (int, net.Addr, error) {
	if len(s.responses) == 0 {
		return 0, nil, io.EOF
	}
	n := copy(packet, s.responses[0])
	s.responses = s.responses[1:]
	return n, nil, nil
}

var testKey = stun.NewLongTermIntegrity("u", "realm", "c")

func newScripted(t *testing.T) (*turnConn, *scriptedServer) {
	server := &scriptedServer{PacketConn: listenUDP(t)}
	return newTURNConn(server, []ICEServer{{Username: "u", Credential: "of another server"}, {Username: "u", Credential: "c"}}), server
}

func permissionRequest(peer int) *stun.Message {
	request := stun.MustBuild(stun.TransactionID, stun.NewType(stun.MethodCreatePermission, stun.ClassRequest), stun.NewRealm("realm"))
	_ = stun.XORMappedAddress{IP: net.IPv4(127, 1, byte(peer>>8), byte(peer))}.AddToAs(request, stun.AttrXORPeerAddress)
	_ = testKey.AddTo(request)
	return request
}

// askTwice has a request fail twice for pion, and then has the server answer it.
func askTwice(t *testing.T, class stun.MessageClass, attributes ...stun.Setter) (*turnConn, *scriptedServer) {
	c, server := newScripted(t)
	first := permissionRequest(1)
	for _, request := range []*stun.Message{first, permissionRequest(1)} {
		_, err := c.WriteTo(request.Raw, nil)
		require.ErrorIs(t, err, errPermissionPending)
	}
	require.Equal(t, [][]byte{first.Raw, first.Raw}, server.requests)

	response := stun.MustBuild(append([]stun.Setter{first, stun.NewType(stun.MethodCreatePermission, class)}, attributes...)...)
	server.requests, server.responses = nil, [][]byte{response.Raw}
	_, _, err := c.ReadFrom(make([]byte, 1500))
	require.NoError(t, err)
	return c, server
}

func TestARefusedPermissionIsNotAskedForAgain(t *testing.T) {
	c, server := askTwice(t, stun.ClassErrorResponse, stun.CodeForbidden, testKey)
	_, err := c.WriteTo(permissionRequest(1).Raw, nil)
	assert.ErrorIs(t, err, errPermissionRefused)
	assert.Empty(t, server.requests)
}

func TestAGrantedPermissionIsAnsweredAtOnceAndRefreshedByTheServer(t *testing.T) {
	c, server := askTwice(t, stun.ClassSuccessResponse, testKey)
	request, packet := permissionRequest(1), make([]byte, 1500)
	_, err := c.WriteTo(request.Raw, nil)
	require.NoError(t, err)
	n, _, err := c.ReadFrom(packet)
	require.NoError(t, err)
	response, ok := decodePermission(packet[:n])
	require.True(t, ok)
	assert.Equal(t, request.TransactionID, response.TransactionID)
	assert.Equal(t, stun.ClassSuccessResponse, response.Type.Class)
	assert.NoError(t, testKey.Check(response))

	refresh := permissionRequest(1)
	_, err = c.WriteTo(refresh.Raw, nil)
	require.NoError(t, err)
	assert.Equal(t, [][]byte{refresh.Raw}, server.requests)
}

func TestAStaleNonceOrAnUnsignedAnswerIsLeftToPion(t *testing.T) {
	for _, attributes := range [][]stun.Setter{{stun.CodeStaleNonce, testKey}, {stun.CodeForbidden}} {
		c, server := askTwice(t, stun.ClassErrorResponse, attributes...)
		request := permissionRequest(1)
		_, err := c.WriteTo(request.Raw, nil)
		require.NoError(t, err)
		assert.Equal(t, [][]byte{request.Raw}, server.requests)
	}
}

func TestPermissionsAreBounded(t *testing.T) {
	c, _ := newScripted(t)
	for peer := range maxPermissions + 1 {
		_, err := c.WriteTo(permissionRequest(peer).Raw, nil)
		require.Equal(t, peer == maxPermissions, errors.Is(err, errPermissionRefused))
	}
}

func FuzzDecodePermission(f *testing.F) {
	f.Add(permissionRequest(1).Raw)
	f.Add(stun.MustBuild(stun.BindingRequest).Raw)
	f.Fuzz(func(t *testing.T, packet []byte) {
		if message, ok := decodePermission(packet); ok {
			assert.Equal(t, stun.MethodCreatePermission, message.Type.Method)
			assert.NotEqual(t, permissionPending, verdict(message, testKey))
		}
	})
}

// linkByTURN opens a link of which one end may use nothing but its TURN server.
func linkByTURN(t *testing.T, server ICEServer) {
	c := connect(t, Options{ICEServers: []ICEServer{server}, RelayedOnly: true})
	c.(*conn).rooms.LoopbackOnly = false // pion would not use ::1, and it sends to nothing but the server
	guest, host := newEnd(t, c, true), newEnd(t, connect(t, Options{}), false)
	guest.Signal(encodeSignal(signalCandidate, "candidate:1 1 udp 2130706431 127.0.0.2 9 typ host")) // not relayed to
	awaitOpen(guest, host)
	guest.Send(coop.Reliable, []byte("relayed"))
	assert.Equal(t, []string{"relayed"}, host.awaitMessages(1))
	assert.Equal(t, coop.PathTURN, guest.Path())
}

func TestALinkOpensThroughAServerThatRefusesSomeAddresses(t *testing.T) {
	for _, url := range []string{turntest.Start(t), turntest.StartTCP(t)} {
		linkByTURN(t, ICEServer{URLs: []string{url}, Username: "u", Credential: "c"})
	}
}

func TestAPlayerOnIPv6GetsARelayOfIPv4(t *testing.T) {
	probe, err := net.ListenPacket("udp6", "[::1]:0")
	if err != nil {
		t.Skip("this machine has no IPv6")
	}
	require.NoError(t, probe.Close())

	socket, err := net.ListenUDP("udp", nil)
	require.NoError(t, err)
	loopback := netip.MustParsePrefix("127.0.0.1/32")
	relay, err := turn.New(socket, turn.Options{PublicIP: loopback.Addr(), Allow: []netip.Prefix{loopback}})
	require.NoError(t, err)
	t.Cleanup(func() { relay.Shutdown(t.Context()) })
	ice := relay.Credentials(loopback)
	url := strings.Replace(ice.URLs[0], "127.0.0.1", "[::1]", 1)
	linkByTURN(t, ICEServer{URLs: []string{url}, Username: ice.Username, Credential: ice.Credential})
}

func TestATURNSServersCertificateIsChecked(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	address := server.Listener.Addr().String()
	n, err := newNetwork(t.Context(), []ICEServer{{URLs: []string{"turns:" + address}}})
	require.NoError(t, err)
	_, err = turnDialer{n}.Dial("tcp4", address)
	assert.ErrorAs(t, err, new(*tls.CertificateVerificationError))
}
