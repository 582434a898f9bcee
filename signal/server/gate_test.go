package server

import (
	"net"
	"net/http"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhichAddressARequestCountsAgainst(t *testing.T) {
	options, err := Options{TrustedProxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}}.withDefaults()
	require.NoError(t, err)
	for name, test := range map[string]struct {
		remote    string
		forwarded []string
		want      string
	}{
		"a client's own claim":       {"192.0.2.1:1", []string{"192.0.2.9"}, "192.0.2.1/32"},
		"a proxy's":                  {"10.0.0.1:1", []string{"192.0.2.1"}, "192.0.2.1/32"},
		"a claim before the proxy's": {"10.0.0.1:1", []string{"10.0.0.3, 192.0.2.9,192.0.2.1"}, "192.0.2.1/32"},
		"two proxies, two headers":   {"10.0.0.1:1", []string{"192.0.2.9", "192.0.2.1:555, 10.0.0.2"}, "192.0.2.1/32"},
		"junk from a proxy":          {"10.0.0.1:1", []string{"192.0.2.9, unknown"}, "10.0.0.1/32"},
		"nothing from a proxy":       {"10.0.0.1:1", nil, "10.0.0.1/32"},
		"IPv6":                       {"[2001:db8:1:2:3::4%eth0]:1", nil, "2001:db8:1::/48"},
		"IPv4 within IPv6":           {"[::ffff:10.0.0.1]:1", []string{"::ffff:192.0.2.1"}, "192.0.2.1/32"},
		"a Unix socket":              {"@", []string{"192.0.2.9"}, "127.0.0.1/32"},
	} {
		r := &http.Request{RemoteAddr: test.remote, Header: http.Header{"X-Forwarded-For": test.forwarded}}
		assert.Equal(t, test.want, options.clientAddress(r).String(), name)
	}
}

func TestTheTableOfGuessersIsBoundedAndEmpties(t *testing.T) {
	a := newAllowances[int](1)
	for key := range maxAllowances + 10 {
		a.take(key, 0)
	}
	assert.Len(t, a.by, maxAllowances)
	assert.False(t, a.has(maxAllowances+9, 0))

	a.take(-1, 61*time.Second)
	assert.Len(t, a.by, 1)
	assert.Equal(t, 1, a.order.Len())

	a.giveBack(-1, 61*time.Second)
	assert.Empty(t, a.by)
}

func TestSocketsThatAskNothingAreLimited(t *testing.T) {
	for _, test := range []struct {
		options Options
		kept    int
	}{
		{Options{Limits: Limits{ConnectionsPerAddress: 1}}, withSpare(1)},
		{Options{Limits: Limits{ConnectionsPerAddress: 1, Connections: 16}, TrustedProxies: proxy}, withSpare(16)},
	} {
		s, err := New(test.options)
		require.NoError(t, err)
		var kept []net.Conn
		for range test.kept + 3 {
			socket, _ := net.Pipe()
			if s.ConnState(socket, http.StateNew); socket.SetDeadline(time.Time{}) == nil {
				kept = append(kept, socket)
			} else {
				s.ConnState(socket, http.StateClosed)
			}
		}
		assert.Len(t, kept, test.kept)
		assert.EqualValues(t, 3, s.Stats().Guards[GuardSockets])
		for _, socket := range kept {
			s.ConnState(socket, http.StateHijacked)
		}
		assert.Zero(t, s.gate.sockets.total+len(s.gate.sockets.by)+len(s.gate.socketsFrom))
	}
}
