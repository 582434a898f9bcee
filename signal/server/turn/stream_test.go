package turn

import (
	"context"
	"io"
	"net"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pion/stun/v4"
	pion "github.com/pion/turn/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal"
)

func listenTCP(t *testing.T) *net.TCPListener {
	listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(netip.AddrPortFrom(loopback, 0)))
	require.NoError(t, err)
	return listener
}

func serveTCP(t *testing.T, s *Server) net.Addr {
	listener := listenTCP(t)
	s.ServeTCP(listener)
	return listener.Addr()
}

func dial(t *testing.T, addr net.Addr) net.Conn {
	conn, err := net.Dial("tcp", addr.String())
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func tryAllocateOver(t *testing.T, conn net.Conn, ice signal.ICE) (allocation, error) {
	return tryAllocateOn(t, pion.NewSTUNConn(conn), conn.RemoteAddr().String(), ice)
}

func allocateOver(t *testing.T, conn net.Conn, ice signal.ICE) allocation {
	a, err := tryAllocateOver(t, conn, ice)
	require.NoError(t, err)
	return a
}

func awaitClose(t *testing.T, conn net.Conn) {
	require.NoError(t, conn.SetReadDeadline(time.Now().Add(patience)))
	_, err := io.Copy(io.Discard, conn)
	require.NoError(t, err)
}

func TestTCPClientsLinkWithAnyOtherButNoRefusedPeer(t *testing.T) {
	s := start(t, Options{PublicIP: loopback})
	addr := serveTCP(t, s)
	a := allocateOver(t, dial(t, addr), s.Credentials(campus))
	send(t, a, listen(t), "refused")
	link(t, a, allocate(t, s, s.Credentials(home)))
	link(t, a, allocateOver(t, dial(t, addr), s.Credentials(home)))
	assert.EqualValues(t, 1, s.Stats().Refusals["peer"])

	_, err := tryAllocateOver(t, dial(t, addr), signal.ICE{Username: "u", Credential: "c"})
	assert.Error(t, err)
	assert.EqualValues(t, 1, s.Stats().Refusals["credentials"])
}

// from is a connection that seems to come from some address.
type from struct {
	net.Conn

	addr netip.AddrPort
}

func (c from) RemoteAddr() net.Addr { return net.TCPAddrFromAddrPort(c.addr) }

func pipeTo(t *testing.T, s *Server, addr netip.AddrPort) net.Conn {
	near, far := net.Pipe()
	t.Cleanup(func() { _ = near.Close() })
	s.serveStream(from{far, addr})
	return from{near, netip.AddrPortFrom(loopback, 1)}
}

func TestClientsOfOneAddressAndPortAreKeptApart(t *testing.T) {
	s := start(t, Options{PublicIP: loopback, Allow: allowLoopback})
	udp := allocate(t, s, s.Credentials(campus))
	same := addrPortOf(udp.socket.LocalAddr())
	leaving := pipeTo(t, s, same)
	allocateOver(t, leaving, s.Credentials(campus))
	staying := allocateOver(t, pipeTo(t, s, same), s.Credentials(campus))

	require.NoError(t, leaving.Close())
	until(t, func() bool { return s.Stats().Allocations == 2 })
	link(t, udp, listen(t))
	link(t, staying, listen(t))
}

func TestAQuotaCountsEveryTransportAndHoldsInARace(t *testing.T) {
	s := start(t, Options{PublicIP: loopback, PerMember: 2})
	addr, ice := serveTCP(t, s), s.Credentials(campus)
	allocate(t, s, ice)
	var racers sync.WaitGroup
	for range 8 {
		conn := dial(t, addr)
		racers.Go(func() { _, _ = tryAllocateOver(t, conn, ice) })
	}
	racers.Wait()
	assert.Equal(t, 2, s.Stats().Allocations)
	assert.EqualValues(t, 7, s.Stats().Refusals["member_quota"])

	_, user, _ := strings.Cut(ice.Username, ":")
	_, _, err := ports{s}.AllocatePacketConn(pion.AllocateListenerConfig{Network: "udp4", UserID: user})
	assert.ErrorIs(t, err, errNoQuota, "for one that passed pion's check before the last was taken")
}

func TestTCPAllocationsAreRefused(t *testing.T) {
	s := start(t, Options{PublicIP: loopback, Allow: allowLoopback})
	conn := dial(t, serveTCP(t, s))
	_, err := clientOn(t, pion.NewSTUNConn(conn), conn.RemoteAddr().String(), s.Credentials(campus)).AllocateTCP()
	assert.ErrorContains(t, err, "508")
	assert.Zero(t, s.Stats().Allocations)
}

func TestAConnectionEndsWithItsAllocation(t *testing.T) {
	s := start(t, Options{PublicIP: loopback})
	a := allocateOver(t, dial(t, serveTCP(t, s)), s.Credentials(campus))
	require.NoError(t, a.Close())
	until(t, func() bool {
		_, err := a.socket.WriteTo([]byte{0x40, 0, 0, 0}, nil)
		return err != nil
	})
	assert.Zero(t, s.Stats().Refusals["tcp_timeout"])
}

func TestAConnectionThatIsNotTURNIsClosed(t *testing.T) {
	s := start(t, Options{PublicIP: loopback})
	addr := serveTCP(t, s)
	for _, prefix := range []string{"\xff\x00\x00\x00", "\x00\x01\xff\xfc", "GET "} {
		conn := dial(t, addr)
		_, err := conn.Write([]byte(prefix))
		require.NoError(t, err)
		awaitClose(t, conn)
	}
	assert.EqualValues(t, 3, s.Stats().Refusals["tcp_frame"])
}

func TestShutdownServesATCPAllocationUntilItsTimeIsUp(t *testing.T) {
	s := start(t, Options{PublicIP: loopback, Allow: allowLoopback})
	addr := serveTCP(t, s)
	idle, a := dial(t, addr), allocateOver(t, dial(t, addr), s.Credentials(campus))
	grace, end := context.WithCancel(t.Context())
	var stopping sync.WaitGroup
	stopping.Go(func() { s.Shutdown(grace) })
	link(t, a, listen(t))
	end()
	stopping.Wait()
	assert.Zero(t, s.Stats().Allocations)
	awaitClose(t, idle)

	late := listenTCP(t)
	s.ServeTCP(late)
	assert.ErrorIs(t, late.Close(), net.ErrClosed)
}

// onPipes runs a test on simulated time, with a server that has no sockets.
func onPipes(t *testing.T, test func(*testing.T, *Server)) {
	synctest.Test(t, func(t *testing.T) {
		s := &Server{streams: newStreams()}
		test(t, s)
		s.streams.stop()
		s.streams.owned.Wait()
		assert.Zero(t, s.streams.waiting+len(s.streams.waitingAt))
	})
}

var student = netip.AddrPortFrom(campus.Addr(), 1)

func TestSTUNAloneDoesNotKeepAConnection(t *testing.T) {
	onPipes(t, func(t *testing.T, s *Server) {
		conn, began := pipeTo(t, s, student), time.Now()
		time.Sleep(streamTimeout - time.Second)
		_, err := conn.Write(bindingRequest())
		require.NoError(t, err)
		answer, err := io.ReadAll(conn)
		require.NoError(t, err)
		assert.True(t, stun.IsMessage(answer))
		assert.Equal(t, streamTimeout, time.Since(began))
		assert.EqualValues(t, 1, s.Stats().Refusals["tcp_timeout"])
	})
}

func TestAnAllocationKeepsAConnectionUntilItStopsReading(t *testing.T) {
	onPipes(t, func(t *testing.T, s *Server) {
		_, far := net.Pipe()
		c := &stream{Conn: far, server: s, stopWaiting: func() {}, end: func() { _ = far.Close() }}
		require.NoError(t, far.SetDeadline(time.Now().Add(streamTimeout)))
		c.allocated()
		began := time.Now()
		time.AfterFunc(time.Hour, func() { _, _ = c.WriteTo([]byte("unread"), nil) })
		_, _, err := c.ReadFrom(make([]byte, 64))
		assert.ErrorIs(t, err, io.ErrClosedPipe)
		assert.Equal(t, time.Hour+streamTimeout, time.Since(began))
		assert.EqualValues(t, 1, s.Stats().Refusals["tcp_timeout"])
	})
}

func TestAConnectionsRequestsHaveARate(t *testing.T) {
	onPipes(t, func(t *testing.T, s *Server) {
		conn := pipeTo(t, s, student)
		go func() { _, _ = io.Copy(io.Discard, conn) }()
		for range portBurst + 7 {
			_, err := conn.Write(bindingRequest())
			require.NoError(t, err)
		}
		synctest.Wait()
		assert.EqualValues(t, 7, s.Stats().Refusals["request_rate"])
	})
}

func TestOnlySoManyConnectionsWaitForAnAllocation(t *testing.T) {
	onPipes(t, func(t *testing.T, s *Server) {
		refused := func() uint64 { return s.Stats().Refusals["tcp_waiting"] }
		for range maxWaitingPerAddress + 1 {
			pipeTo(t, s, student)
		}
		assert.EqualValues(t, 1, refused())

		ip := netip.MustParseAddr("198.18.0.0")
		for range maxWaiting - maxWaitingPerAddress {
			ip = ip.Next()
			done, ok := s.streams.wait(ip)
			require.True(t, ok)
			defer done()
		}
		ask := func(conn net.Conn) error {
			_, err := conn.Write(bindingRequest())
			return err
		}
		assert.Error(t, ask(pipeTo(t, s, netip.AddrPortFrom(home.Addr(), 1))))

		time.Sleep(streamTimeout)
		synctest.Wait()
		assert.NoError(t, ask(pipeTo(t, s, student)))
		assert.EqualValues(t, 2, refused())
	})
}
