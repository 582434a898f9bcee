package turn

import (
	"net/netip"
	"testing"
	"time"

	"github.com/pion/stun/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// allowed counts what gets through of a flood of 10,000 requests a second, for 10 s.
func allowed(l *requestLimiter, from func(i int) netip.AddrPort) (n int) {
	for i := range 100_000 {
		if l.allow(from(i), l.start.Add(time.Duration(i+1)*100*time.Microsecond)) {
			n++
		}
	}
	return n
}

func TestAFloodOfRequestsIsCutToItsRate(t *testing.T) {
	onePort := func(int) netip.AddrPort { return netip.AddrPortFrom(campus.Addr(), 1) }
	assert.InDelta(t, portBurst+10*portRate, allowed(newRequestLimiter(time.Time{}), onePort), 1)

	everyPort := func(i int) netip.AddrPort { return netip.AddrPortFrom(campus.Addr(), uint16(i)) }
	assert.InDelta(t, addressBurst+10*addressRate, allowed(newRequestLimiter(time.Time{}), everyPort), 1)

	ip := netip.MustParseAddr("2001:db8::")
	oneSubnet := func(int) netip.AddrPort {
		ip = ip.Next()
		return netip.AddrPortFrom(ip, 1)
	}
	assert.InDelta(t, addressBurst+10*addressRate, allowed(newRequestLimiter(time.Time{}), oneSubnet), 1)
}

func TestASchoolLinksAtOnceBesideAFlood(t *testing.T) {
	const players = 1500
	var now time.Time
	l := newRequestLimiter(now)
	for range 100_000 {
		l.allow(netip.AddrPortFrom(campus.Addr(), 0), now)
	}
	refused := 0
	for request := range 3 * players {
		if !l.allow(netip.AddrPortFrom(campus.Addr(), uint16(1+request/3)), now) {
			refused++
		}
	}
	assert.LessOrEqual(t, refused, 3*4, "one port in 65,536 shares the flood's bucket")
}

func TestAFloodOfBindingRequestsSparesOthers(t *testing.T) {
	s := start(t, Options{PublicIP: loopback, Allow: allowLoopback})
	a, flooder := allocate(t, s, s.Credentials(campus)), listen(t)
	for i := 0; s.Stats().Refusals["request_rate"] == 0; i++ {
		require.Less(t, i, 1000)
		for range 10 {
			send(t, flooder, s.socket.UDPConn, string(stun.MustBuild(stun.TransactionID, stun.BindingRequest).Raw))
		}
		_, err := a.client.SendBindingRequest()
		require.NoError(t, err)
	}
	link(t, allocate(t, s, s.Credentials(campus)), listen(t))
}
