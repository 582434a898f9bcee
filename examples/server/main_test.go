package main

import (
	"context"
	"io"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/rtc"
	"github.com/coopkit/coopkit/examples/dice"
)

func newPlayer(t *testing.T, server string) *coop.Client[dice.Game] {
	rooms, err := rtc.New(rtc.Options{Server: server, LoopbackOnly: true})
	require.NoError(t, err)
	c, err := coop.NewClient(dice.Rules{}, coop.Options{Rooms: rooms})
	require.NoError(t, err)
	t.Cleanup(func() { <-c.Leave() })
	return c
}

// next returns the client's next event of one type.
func next[E coop.Event](t *testing.T, c *coop.Client[dice.Game]) (found E) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for e := range c.Listen(ctx) {
		if found, ok := e.(E); ok {
			return found
		}
		failed, _ := e.(coop.Failed)
		require.NoError(t, failed.Err)
	}
	require.FailNow(t, "no event came", "%T", found)
	return found
}

func TestPlayersMeetOnTheGamesOwnServer(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	addr := listener.Addr().String()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	served := make(chan error, 1)
	go func() { served <- serve(ctx, listener, []byte{}) }()

	host, guest := newPlayer(t, "ws://"+addr+"/signal/"), newPlayer(t, "ws://"+addr+"/signal/")
	host.Host(coop.HostOptions{})
	lobby := next[coop.Lobby](t, host)
	guest.Join(string(lobby.Code), coop.JoinOptions{})
	for !lobby.CanStart {
		lobby = next[coop.Lobby](t, host)
	}

	response, err := http.Get("http://" + addr + "/online")
	require.NoError(t, err)
	online, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	assert.Equal(t, "2\n", string(online))

	host.Start()
	next[coop.Started](t, host)
	require.NoError(t, host.Command(dice.Roll{Turn: 1, Dice: 3}))
	assert.IsType(t, dice.Rolled{}, next[coop.Run](t, guest).Event)

	stop()
	assert.NoError(t, <-served)
}
