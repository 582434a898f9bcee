package turn

import (
	"net"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pion/stun/v4"
	pion "github.com/pion/turn/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/signal/server"
)

var allowLoopback = []netip.Prefix{netip.PrefixFrom(loopback, 32)}

func TestWithoutAPublicIPItOnlyAnswersSTUN(t *testing.T) {
	s := start(t, Options{})
	mapped, err := newClient(t, s, signal.ICE{}).SendBindingRequest()
	require.NoError(t, err)
	assert.Equal(t, loopback, addrPortOf(mapped).Addr())
	_, err = tryAllocate(t, s, s.Credentials(campus))
	assert.Error(t, err)
}

func TestOnlyItsOwnCredentialsAllocate(t *testing.T) {
	s, other := start(t, Options{PublicIP: loopback}), start(t, Options{PublicIP: loopback})
	own := s.Credentials(campus)
	assert.Equal(t, []string{"turn:" + s.socket.UDPConn.LocalAddr().String() + "?transport=udp"}, own.URLs)
	for _, ice := range []signal.ICE{other.Credentials(campus), {Username: "9" + own.Username, Credential: own.Credential}, {Username: "u", Credential: "c"}} {
		_, err := tryAllocate(t, s, ice)
		assert.Error(t, err)
	}
	allocate(t, s, own)
	assert.EqualValues(t, 3, s.Stats().Refusals["credentials"])
}

func TestExpiredCredentialsOnlyKeepAnAllocationGoing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		i := issuer{secret: []byte("a secret of enough bytes")}
		username := i.Credentials(campus).Username
		serves := func(method stun.Method) bool {
			_, _, ok := i.key(&pion.RequestAttributes{Username: username, Method: method})
			return ok
		}
		time.Sleep(24*time.Hour - time.Second)
		assert.True(t, serves(stun.MethodAllocate))
		time.Sleep(time.Second)
		assert.False(t, serves(stun.MethodAllocate))
		time.Sleep(overtime - time.Second)
		assert.True(t, serves(stun.MethodRefresh) && serves(stun.MethodCreatePermission) && serves(stun.MethodChannelBind))
		time.Sleep(time.Second)
		assert.False(t, serves(stun.MethodRefresh))
	})
}

func TestAnOutsideServerTakesTheCredentials(t *testing.T) {
	const secret = "a secret of enough bytes"
	outside, err := Outside([]string{"turns:example.com:443"}, []byte(secret))
	require.NoError(t, err)
	ice := outside.Credentials(campus)
	_, key, ok := pion.LongTermTURNRESTAuthHandler(secret, nil)(&pion.RequestAttributes{Username: ice.Username, Realm: "r"})
	assert.True(t, ok)
	assert.Equal(t, pion.GenerateAuthKey(ice.Username, "r", ice.Credential), key)
	assert.NotContains(t, ice.Username, campus.Addr().String())

	_, err = Outside(ice.URLs, []byte("short"))
	assert.Error(t, err)
	for _, urls := range [][]string{nil, {"example.com"}, {"turn:" + strings.Repeat("h", 300)}} {
		outside, err = Outside(urls, []byte(secret))
		assert.Error(t, err, urls)
		assert.Nil(t, outside)
	}
}

func TestBadOptions(t *testing.T) {
	for _, options := range []Options{
		{PublicIP: netip.IPv4Unspecified()}, {PublicIP: netip.IPv6Loopback()}, {MinPort: 2, MaxPort: 1},
		{PerMember: -1}, {BytesPerSecond: 1}, {URLs: []string{"http://h"}},
	} {
		_, err := New(listen(t), options)
		assert.Error(t, err, "%+v", options)
	}
}

// Only the check is asked: nothing is sent to any of these.
func TestWhereItRelaysTo(t *testing.T) {
	s := &Server{
		options: Options{PublicIP: netip.MustParseAddr("203.0.113.1"), Allow: []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16")}},
		ownIPs:  []netip.Addr{netip.MustParseAddr("203.0.113.2")},
	}
	for _, peer := range []string{"198.51.100.7", "2001:db8::7", "10.1.2.3"} {
		assert.True(t, s.relaysTo(addrOf(net.ParseIP(peer))), peer)
	}
	refused := []string{
		"127.0.0.1", "0.0.0.0", "0.1.2.3", "10.2.0.1", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "224.0.0.1",
		"255.255.255.255", "203.0.113.2", "::", "::1", "fe80::1", "fc00::1", "fec0::1", "ff02::1", "::ffff:10.2.0.1",
		"::10.2.0.1", "64:ff9b::10.2.0.1", "2002:a02:1::", "2001::1", "203.0.113.1", "none",
	}
	for _, peer := range refused {
		assert.False(t, s.relaysTo(addrOf(net.ParseIP(peer))), peer)
	}
}

func TestItRelaysToAnAllowedRange(t *testing.T) {
	s := start(t, Options{PublicIP: loopback, Allow: allowLoopback})
	a := allocate(t, s, s.Credentials(campus))
	link(t, a, listen(t))
	assert.Equal(t, 1, s.Stats().Allocations)
	assert.EqualValues(t, 2*len("hello"), s.Stats().Bytes)
}

func TestARefusedPeerIsGrantedAndNothingPasses(t *testing.T) {
	// The second is the server's own address, at a port that is no relay's.
	for _, ip := range []netip.Addr{netip.MustParseAddr("127.0.0.3"), loopback} {
		allowed := listenAt(t, loopback.Next())
		s := start(t, Options{PublicIP: loopback, Allow: []netip.Prefix{netip.PrefixFrom(loopback.Next(), 32)}})
		a, refused := allocate(t, s, s.Credentials(campus)), listenAt(t, ip)
		require.NoError(t, a.client.CreatePermission(refused.LocalAddr()))

		// The first packet goes as an indication, and has the client bind a channel.
		r, sent := s.relayOf(clientID{addr: addrPortOf(a.socket.LocalAddr())}), 0
		for _, channels := range []int{0, 1} {
			until(t, func() bool {
				r.mu.Lock()
				defer r.mu.Unlock()
				return r.channels == 2*channels
			})
			for range 1 + channels {
				send(t, refused, a, "in")
				send(t, a, refused, "out")
				sent += 2
				link(t, a, allowed) // which would get "in" first
			}
		}
		assert.EqualValues(t, sent, s.Stats().Refusals["peer"])

		send(t, allowed, refused, "first")
		text, _ := receive(t, refused)
		assert.Equal(t, "first", text)
	}
}

func TestARelaysLastPacketIsReadAfterItHasClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &Server{closedAt: map[uint16]time.Time{1: time.Now()}}
		assert.True(t, s.wasRelay(1))
		assert.False(t, s.wasRelay(2))
		time.Sleep(time.Second)
		assert.False(t, s.wasRelay(1), "another program may have the port by now")
	})
}

func TestRelaysReachEachOtherAndNoOtherPortOfTheMachine(t *testing.T) {
	// Behind a NAT the public address is none that the server listens on.
	for _, public := range []netip.Addr{loopback, loopback.Next()} {
		s := start(t, Options{PublicIP: public})
		a, b := allocate(t, s, s.Credentials(campus)), allocate(t, s, s.Credentials(home))
		link(t, a, b)

		service := addrPortOf(listen(t).LocalAddr()).Port()
		_, err := a.WriteTo([]byte("refused"), net.UDPAddrFromAddrPort(netip.AddrPortFrom(public, service)))
		require.NoError(t, err)
		link(t, a, b)
		assert.EqualValues(t, 1, s.Stats().Refusals["peer"])
		assert.EqualValues(t, 8*len("hello"), s.Stats().Bytes)
	}
}

func TestQuotasLeaveLiveAllocationsAlone(t *testing.T) {
	s := start(t, Options{PublicIP: loopback, PerMember: 2, PerAddress: 3})
	first, second := s.Credentials(campus), s.Credentials(campus)
	a, b := allocate(t, s, first), allocate(t, s, first)
	_, err := tryAllocate(t, s, first)
	assert.ErrorContains(t, err, "486")
	spare := allocate(t, s, second)
	_, err = tryAllocate(t, s, second)
	assert.ErrorContains(t, err, "486")
	allocate(t, s, s.Credentials(home))
	link(t, a, b)

	require.NoError(t, spare.Close())
	until(t, func() bool { return s.Stats().Allocations == 3 })
	allocate(t, s, second)
	assert.EqualValues(t, 1, s.Stats().Refusals["member_quota"])
	assert.EqualValues(t, 1, s.Stats().Refusals["address_quota"])
}

func TestRelayPortsStayInTheirRange(t *testing.T) {
	held := listen(t)
	port := addrPortOf(held.LocalAddr()).Port()
	s := start(t, Options{PublicIP: loopback, MinPort: port, MaxPort: port})
	_, err := tryAllocate(t, s, s.Credentials(campus))
	assert.ErrorContains(t, err, "508")

	client := newClient(t, s, s.Credentials(campus)) // first, or its own socket could take the port
	require.NoError(t, held.Close())
	relayed, err := client.Allocate()
	require.NoError(t, err)
	assert.Equal(t, port, addrPortOf(relayed.LocalAddr()).Port())
	_, err = tryAllocate(t, s, s.Credentials(home))
	assert.ErrorContains(t, err, "508")
	assert.EqualValues(t, 2, s.Stats().Refusals["no_port"])
	assert.NoError(t, relayed.Close())
}

func TestAnAllocationHasOnlySoManyPeers(t *testing.T) {
	s := start(t, Options{PublicIP: loopback, Allow: []netip.Prefix{netip.PrefixFrom(loopback, 8)}})
	a, peer := allocate(t, s, s.Credentials(campus)), loopback
	for n := range maxPeers + 1 {
		peer = peer.Next()
		err := a.client.CreatePermission(net.UDPAddrFromAddrPort(netip.AddrPortFrom(peer, 1)))
		require.Equal(t, n < maxPeers, err == nil, "%d: %v", n, err)
	}
	assert.EqualValues(t, 1, s.Stats().Refusals["peer_quota"])
}

func TestAFloodIsCutToItsRateAndSparesOthers(t *testing.T) {
	s := start(t, Options{PublicIP: loopback, Allow: allowLoopback, BytesPerSecond: 16 << 10})
	flooder, honest, sink := allocate(t, s, s.Credentials(campus)), allocate(t, s, s.Credentials(campus)), listen(t)
	began := time.Now()
	for i := 0; s.Stats().Refusals["rate"] == 0; i++ {
		require.Less(t, i, 1000)
		for range 10 {
			send(t, flooder, sink, strings.Repeat("x", 1000))
		}
		link(t, honest, listen(t))
	}
	assert.Less(t, float64(s.Stats().Bytes), (1+time.Since(began).Seconds())*(16<<10))
}

func TestShutdownServesLiveAllocationsUntilTheyEnd(t *testing.T) {
	s := start(t, Options{PublicIP: loopback, Allow: allowLoopback})
	a, done := allocate(t, s, s.Credentials(campus)), make(chan struct{})
	go func() {
		defer close(done)
		s.Shutdown(t.Context())
	}()
	until(t, func() bool {
		s.mu.RLock()
		defer s.mu.RUnlock()
		return s.draining
	})
	_, err := tryAllocate(t, s, s.Credentials(home))
	assert.Error(t, err)
	link(t, a, listen(t))
	require.NoError(t, a.Close())
	<-done
}

func TestASubjectHasOneQuotaAtAllItsAddresses(t *testing.T) {
	s := start(t, Options{PublicIP: loopback, PerMember: 1})
	for range subjectShare {
		allocate(t, s, s.CredentialsFor(server.Caller{Address: campus, Subject: "ann"}))
	}
	ice := s.CredentialsFor(server.Caller{Address: home, Subject: "ann"})
	assert.NotContains(t, ice.Username, "ann")
	_, err := tryAllocate(t, s, ice)
	assert.ErrorContains(t, err, "486")
	allocate(t, s, s.CredentialsFor(server.Caller{Address: home, Subject: "bob"}))
	assert.EqualValues(t, 1, s.Stats().Refusals["subject_quota"])
}
