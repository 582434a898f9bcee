package rtc

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestServerAddresses(t *testing.T) {
	for typed, want := range map[string]string{
		"ws://h:1":             "ws://h:1",
		"WSS://h/signal/":      "wss://h/signal/",
		"http://h:1/a?b=c#d":   "ws://h:1/a?b=c",
		"https://h":            "wss://h",
		"  localhost:8080\r\n": "ws://localhost:8080",
		"[::1]:8080/signal":    "ws://[::1]:8080/signal",
	} {
		r, err := New(Options{Server: typed})
		require.NoError(t, err)
		assert.Equal(t, want, r.(*rooms).url)
		assert.Empty(t, r.(*rooms).ICEServers, "there is no default ICE server")
	}
}

func TestBadOptions(t *testing.T) {
	ice := func(server ICEServer) Options { return Options{Server: "h:1", ICEServers: []ICEServer{server}} }
	for _, test := range []struct {
		options Options
		want    string
	}{
		{Options{}, "names no host"},
		{Options{Server: ":8080"}, "names no host"},
		{Options{Server: "localhost"}, "neither a scheme nor a port"},
		{Options{Server: "ftp://h"}, "scheme"},
		{Options{Server: "h:0"}, "port"},
		{Options{Server: "h:65536"}, "port"},
		{Options{Server: "h:port"}, "port"},
		{Options{Server: "h:1", DialTimeout: -1}, "negative"},
		{ice(ICEServer{}), "no URL"},
		{ice(ICEServer{URLs: []string{"h:3478"}}), "stun:host:port"},
		{ice(ICEServer{URLs: []string{"turn:h"}, Username: "u"}), "credential"},
	} {
		_, err := New(test.options)
		assert.ErrorContains(t, err, test.want)
	}
}
