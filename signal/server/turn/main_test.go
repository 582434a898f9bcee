package turn

import (
	"context"
	"io"
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/pion/logging"
	pion "github.com/pion/turn/v5"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/coopkit/coopkit/signal"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patience only turns a hang into a failure.
const patience = 30 * time.Second

var (
	loopback = netip.MustParseAddr("127.0.0.1")
	// These only name members: no packet goes to them.
	campus, home = netip.MustParsePrefix("192.0.2.1/32"), netip.MustParsePrefix("192.0.2.2/32")
)

func listen(t *testing.T) *net.UDPConn { return listenAt(t, loopback) }

func listenAt(t *testing.T, ip netip.Addr) *net.UDPConn {
	socket, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(ip, 0)))
	require.NoError(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	return socket
}

func start(t *testing.T, options Options) *Server { return startOn(t, listen(t), options) }

func startOn(t *testing.T, socket *net.UDPConn, options Options) *Server {
	s, err := New(socket, options)
	require.NoError(t, err)
	t.Cleanup(func() {
		s.Shutdown(t.Context()) // which has ended
		require.Zero(t, len(s.byPort)+len(s.byClient)+len(s.held))
	})
	return s
}

func newClient(t *testing.T, s *Server, ice signal.ICE) *pion.Client {
	return clientOn(t, listen(t), s.socket.UDPConn.LocalAddr().String(), ice)
}

func clientOn(t *testing.T, socket net.PacketConn, address string, ice signal.ICE) *pion.Client {
	client, err := pion.NewClient(&pion.ClientConfig{
		STUNServerAddr: address, TURNServerAddr: address, Conn: socket, Username: ice.Username, Password: ice.Credential,
		RequestedAddressFamily: pion.RequestedAddressFamilyIPv4, // it then names none, like a browser
		RTO:                    patience,                        // loopback loses nothing, and a request that is sent again is refused twice
		LoggerFactory:          &logging.DefaultLoggerFactory{Writer: io.Discard},
	})
	require.NoError(t, err)
	require.NoError(t, client.Listen())
	t.Cleanup(client.Close)
	return client
}

// allocation is a client's end of one.
type allocation struct {
	net.PacketConn

	client *pion.Client
	socket net.PacketConn
}

func tryAllocate(t *testing.T, s *Server, ice signal.ICE) (allocation, error) {
	return tryAllocateOn(t, listen(t), s.socket.UDPConn.LocalAddr().String(), ice)
}

func tryAllocateOn(t *testing.T, socket net.PacketConn, address string, ice signal.ICE) (allocation, error) {
	client := clientOn(t, socket, address, ice)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	relayed, err := client.AllocateWithContext(ctx)
	if err == nil {
		t.Cleanup(func() { _ = relayed.Close() })
	}
	return allocation{relayed, client, socket}, err
}

func allocate(t *testing.T, s *Server, ice signal.ICE) allocation {
	a, err := tryAllocate(t, s, ice)
	require.NoError(t, err)
	return a
}

func send(t *testing.T, from, to net.PacketConn, text string) {
	_, err := from.WriteTo([]byte(text), to.LocalAddr())
	require.NoError(t, err)
}

func receive(t *testing.T, at net.PacketConn) (text, from string) {
	require.NoError(t, at.SetReadDeadline(time.Now().Add(patience)))
	packet := make([]byte, 1500)
	n, addr, err := at.ReadFrom(packet)
	require.NoError(t, err)
	return string(packet[:n]), addr.String()
}

// link checks that packets pass both ways, and show who sent them.
func link(t *testing.T, a allocation, other net.PacketConn) {
	if b, relayed := other.(allocation); relayed {
		require.NoError(t, b.client.CreatePermission(a.LocalAddr()))
	}
	for _, ends := range [][2]net.PacketConn{{a, other}, {other, a}} {
		send(t, ends[0], ends[1], "hello")
		text, from := receive(t, ends[1])
		require.Equal(t, "hello", text)
		require.Equal(t, ends[0].LocalAddr().String(), from)
	}
}

func until(t *testing.T, done func() bool) {
	t.Helper()
	require.Eventually(t, done, patience, time.Millisecond)
}
