package servername_test

import (
	"net/url"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/servername"
)

func TestWhichNamesAreOfOneServer(t *testing.T) {
	name := func(address string) servername.Name {
		u, err := url.Parse(address)
		require.NoError(t, err)
		return servername.OfURL(u)
	}
	home := []string{"localhost:8080", "192.168.1.5:8080", "[fd00::5]:8080", "game.example"}
	for _, c := range []struct {
		host, guest string
		known       []string
		same        bool
	}{
		{"wss://Game.example./signal", "wss://game.example:443", nil, true},
		{"wss://game.example", "wss://other.example", nil, false},
		{"wss://game.example", "ws://192.168.1.66:8080", nil, false},
		{"wss://game.example", "ws://127.0.0.1:8080", nil, true},
		{"ws://localhost:8080", "ws://192.168.1.5:8080", home, true},
		{"ws://192.168.1.5:8080", "ws://[::1]:8080", home, true},
		{"ws://localhost:8080", "ws://[FD00:0::5]:8080", home, true},
		{"ws://localhost:8080", "wss://game.example", home, true},
		{"ws://localhost:8080", "ws://192.168.1.66:8080", home, false},
		{"ws://localhost:8080", "ws://localhost:9090", home, false},
		{"ws://localhost:8080", "ws://192.168.1.5:8080", nil, true},
		{"ws://localhost:8080", "ws://den.local:8080", nil, true},
		{"ws://localhost:8080", "wss://other.example", home, false},
		{"ws://localhost:8080", "wss://tunnel.example", home[:3], true},
		{"ws://localhost:8080", "ws://[2001:db8::1]:8080", nil, true},
	} {
		named := slices.Contains(c.known, "game.example")
		assert.Equal(t, c.same, servername.Same(name(c.host), name(c.guest), c.known, named), "%+v", c)
	}
}
