package server

import (
	"bytes"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheOperatorNamesTheHeaderOrTheHops(t *testing.T) {
	const trusted, stranger = "127.0.0.1:1", "198.51.100.1:1"
	named, twoHops := Options{ProxyHeader: "x-real-ip"}, Options{ProxyHops: 2}
	for name, test := range map[string]struct {
		options                   Options
		remote, realIP, forwarded string
		want                      string
	}{
		"the named header":         {named, trusted, campus, home, campus},
		"that from a stranger":     {named, stranger, campus, home, "198.51.100.1"},
		"no other in its place":    {named, trusted, "", home, "127.0.0.1"},
		"a header that is unnamed": {Options{}, trusted, campus, home, home},
		"two hops":                 {twoHops, trusted, "", home + ", " + campus + ", " + elsewhere, campus},
		"those from a stranger":    {twoHops, stranger, "", campus + ", " + elsewhere, "198.51.100.1"},
		"a hop too few":            {twoHops, trusted, "", campus, "127.0.0.1"},
		"a trusted proxy before":   {twoHops, trusted, "", campus + ", 127.0.0.1, " + elsewhere, campus},
	} {
		test.options.TrustedProxies = proxy
		options, err := test.options.withDefaults()
		require.NoError(t, err)
		r := &http.Request{RemoteAddr: test.remote, Header: http.Header{"X-Real-Ip": {test.realIP}, forwardedFor: {test.forwarded}}}
		assert.Equal(t, test.want+"/32", options.clientAddress(r).String(), name)
	}
}

func FuzzAClientCannotChooseItsAddress(f *testing.F) {
	f.Add("127.0.0.1, 192.0.2.9", uint8(0))
	f.Add(",,[::1]:1,", uint8(1))
	f.Fuzz(func(t *testing.T, forged string, moreHops uint8) {
		options, err := Options{TrustedProxies: proxy, ProxyHops: 1 + int(moreHops)%maxProxyHops}.withDefaults()
		require.NoError(t, err)
		header := forged + ", " + campus + strings.Repeat(", "+elsewhere, options.ProxyHops-1)
		r := &http.Request{RemoteAddr: "127.0.0.1:1", Header: http.Header{forwardedFor: {header}}}
		assert.Equal(t, campus+"/32", options.clientAddress(r).String())
	})
}

func TestAnAddressThatMostClientsShareIsLoggedEachHour(t *testing.T) {
	for name, test := range map[string]struct {
		options  Options
		warnings int
		remedy   string
	}{
		"a proxy that is not named":  {Options{}, 2, "--trusted-proxy"},
		"a proxy that adds itself":   {Options{TrustedProxies: proxy}, 2, "--proxy-hops"},
		"a campus with half of them": {Options{TrustedProxies: proxy, ProxyHops: 2}, 0, ""},
	} {
		var logs bytes.Buffer
		test.options.Logger = slog.New(slog.NewTextHandler(&logs, nil))
		onFakeClock(t, test.options, func(_ *testing.T, r *rig) {
			for range 2 {
				for i := range 2 * sharedFrom {
					r.from("198.51.100." + strconv.Itoa(i) + ", " + elsewhere)
					r.from(campus + ", " + elsewhere)
				}
				time.Sleep(sharedEvery)
			}
		})
		assert.Equal(t, test.warnings, strings.Count(logs.String(), "most clients share one address"), name)
		assert.Contains(t, logs.String(), test.remedy, name)
	}
}
