package turn

import (
	"net"
	"net/netip"
	"testing"

	"github.com/pion/stun/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// startOnAll returns a server that is bound to all addresses, and its port.
func startOnAll(t *testing.T, network string, options Options) (*Server, uint16) {
	socket, err := net.ListenUDP(network, nil)
	require.NoError(t, err)
	return startOn(t, socket, options), addrPortOf(socket.LocalAddr()).Port()
}

// The route to a client at 127.0.0.1 picks that address, and not the one that is asked.
func TestItAnswersAndRelaysFromTheAddressThatWasAsked(t *testing.T) {
	for _, network := range []string{"udp", "udp4"} {
		s, port := startOnAll(t, network, Options{PublicIP: loopback.Next(), Allow: allowLoopback})
		asked, client := netip.AddrPortFrom(netip.MustParseAddr("127.0.0.3"), port), listen(t)
		_, err := client.WriteToUDPAddrPort(stun.MustBuild(stun.TransactionID, stun.BindingRequest).Raw, asked)
		require.NoError(t, err)
		_, from := receive(t, client)
		require.Equal(t, asked.String(), from)

		a, err := tryAllocateOn(t, client, asked.String(), s.Credentials(campus))
		require.NoError(t, err)
		link(t, a, listen(t))
	}
}

func TestAClientOfTheOtherFamilyGetsARelay(t *testing.T) {
	probe, err := net.ListenPacket("udp6", "[::1]:0")
	if err != nil {
		t.Skip("this machine has no IPv6")
	}
	require.NoError(t, probe.Close())

	for public, client := range map[netip.Addr]netip.Addr{loopback: netip.IPv6Loopback(), netip.IPv6Loopback(): loopback} {
		s, port := startOnAll(t, "udp", Options{PublicIP: public, Allow: []netip.Prefix{netip.PrefixFrom(public, public.BitLen())}})
		a, err := tryAllocateOn(t, listenAt(t, client), netip.AddrPortFrom(client, port).String(), s.Credentials(campus))
		require.NoError(t, err)
		assert.Equal(t, public, addrPortOf(a.LocalAddr()).Addr())
		link(t, a, listenAt(t, public))
	}
}
