//go:build !js

package rtc

import (
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/signal/server"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

func proxyTo(t *testing.T, address string) string {
	target, err := url.Parse(address)
	require.NoError(t, err)
	proxy := httptest.NewServer(httputil.NewSingleHostReverseProxy(target))
	t.Cleanup(proxy.Close)
	return proxy.URL
}

func TestAKeyIsProvenUnderTheServersOwnNamesOnly(t *testing.T) {
	_, address := serve(t)
	player := func(name, address string) *coop.Client[testgame.Game] {
		rooms, err := New(Options{Server: address, LoopbackOnly: true})
		require.NoError(t, err)
		c, err := coop.NewClient(testgame.Rules{}, coop.Options{Rooms: rooms, Identity: cooptest.NewIdentity(name)})
		require.NoError(t, err)
		t.Cleanup(func() { <-c.Leave() })
		return c
	}
	awaitEvent := func(c *coop.Client[testgame.Game], wanted func(coop.Event) bool) (found coop.Event) {
		until(t, "the event comes", func() bool {
			for found = range c.Update(coop.Controls{}) {
				if wanted(found) {
					return true
				}
			}
			return false
		})
		return found
	}
	host := player("Ada", address)
	host.Host(coop.HostOptions{})
	code := awaitEvent(host, func(e coop.Event) bool { _, ok := e.(coop.Lobby); return ok }).(coop.Lobby).Code
	join := func(name, address string) coop.Event {
		guest := player(name, address)
		guest.Join(string(code), coop.JoinOptions{})
		return awaitEvent(guest, func(e coop.Event) bool {
			lobby, inLobby := e.(coop.Lobby)
			return !inLobby || lobby.Players[0].Key != coop.PlayerKey{}
		})
	}
	assert.IsType(t, coop.Lobby{}, join("Bo", strings.Replace(address, "127.0.0.1", "localhost", 1)))
	failed, _ := join("Cy", proxyTo(t, address)).(coop.Failed)
	assert.Equal(t, signal.NotAdmitted, failed.Cause)
	assert.Contains(t, failed.Message, "another server")
}

func TestAServerTellsItsMachinesNamesOnlyToWhoDialsTheMachine(t *testing.T) {
	_, address := serveWith(t, server.Options{Names: []string{"Game.example"}})
	namesAt := func(address string) []string {
		c := connect(t, Options{Server: address})
		defer closeAndWait(t, c)
		c.Send(signal.Create{Version: signal.Version, WantsNames: true})
		return await[signal.Names](t, c).Names
	}
	assert.Subset(t, namesAt(address), []string{"game.example", strings.Replace(address, "http://127.0.0.1", "localhost", 1)})
	assert.Equal(t, []string{"game.example"}, namesAt(proxyTo(t, address)))

	for _, bad := range []string{"", "wss://game.example", "game.example/signal", "game.example:port"} {
		_, err := server.New(server.Options{Names: []string{bad}})
		assert.ErrorContains(t, err, "such as game.example", bad)
	}
}
