//go:build integration && !js

package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/rtc"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

// world is a server, a network and a clock, fake or real, and the players on them.
type world struct {
	*testing.T

	newRooms                  func() coop.Rooms
	killServer, restartServer func()
	ticker                    coop.Ticker // nil is the real clock
	sleep                     func(time.Duration)
	players                   []*player
}

func fakeWorld(t *testing.T, roomSize int) *world {
	ticker := new(cooptest.Ticker)
	network := cooptest.NewNetwork(ticker, cooptest.NetworkOptions{
		Seed: 1, RoomSize: roomSize, Conditions: cooptest.Conditions{Delay: 10 * time.Millisecond},
	})
	w := &world{
		T: t, ticker: ticker, sleep: ticker.Advance,
		newRooms:      func() coop.Rooms { return network.NewEndpoint() },
		killServer:    func() { network.SetServerDown(true) },
		restartServer: network.RestartServer,
	}
	t.Cleanup(func() {
		w.leave(w.players...)
		assert.Zero(t, network.Unclosed(), "connections and links left open")
	})
	return w
}

func realWorld(t *testing.T, roomSize int) *world {
	url, kill, restart := serve(t, roomSize)
	w := worldAt(t, url)
	w.killServer, w.restartServer = kill, restart
	return w
}

// worldAt is a real world around a server that the test runs itself.
func worldAt(t *testing.T, url string) *world {
	return worldWith(t, rtc.Options{Server: url, LoopbackOnly: true})
}

func worldWith(t *testing.T, network rtc.Options) *world {
	rooms, err := rtc.New(network)
	require.NoError(t, err)
	w := &world{T: t, sleep: time.Sleep, newRooms: func() coop.Rooms { return rooms }}
	t.Cleanup(func() { w.leave(w.players...) })
	return w
}

// until plays every player's frames until done holds.
func (w *world) until(what string, done func() bool) {
	w.Helper()
	for waited := time.Duration(0); !done(); waited += cooptest.TickInterval {
		if waited > patience {
			for i, p := range w.players {
				w.Logf("player %d is %s after %q: %v", i, p.Phase(), p.shape(), p.Debug().Err)
			}
			require.FailNow(w, "gave up waiting until "+what)
		}
		w.frame()
	}
}

func (w *world) frame() {
	w.sleep(cooptest.TickInterval)
	for _, p := range w.players {
		p.frame()
	}
}

// add adds a player with no seat.
func (w *world) add(r rules.CoopRules[testgame.Game], rooms coop.Rooms) *player {
	client, err := coop.NewClient(r, coop.Options{Rooms: rooms, Ticker: w.ticker, HashEvents: true})
	require.NoError(w, err)
	p := &player{Client: client}
	w.players = append(w.players, p)
	return p
}

func (w *world) newPlayer() *player {
	return w.add(testgame.Rules{MaxPlayers: rules.MaxSlots}, w.newRooms())
}

// host returns once the room is open.
func (w *world) host(options coop.HostOptions) *player {
	w.Helper()
	p := w.newPlayer()
	p.Host(options)
	w.until("the room opens", func() bool { return p.code() != "" })
	return p
}

// join returns once the guest is in the room or has failed, so that guests
// stand in the order of the calls.
func (w *world) join(code string, options coop.JoinOptions) *player {
	w.Helper()
	p := w.newPlayer()
	p.Join(code, options)
	w.until("the guest is answered", func() bool { return len(p.events) > 0 })
	return p
}

// gather returns a host and its guests, all linked.
func (w *world) gather(n int) []*player {
	w.Helper()
	players := []*player{w.host(coop.HostOptions{})}
	for range n - 1 {
		players = append(players, w.join(players[0].code(), coop.JoinOptions{}))
	}
	w.awaitLinked(players...)
	return players
}

// awaitLinked waits until each sees a lobby of just these players, all linked.
func (w *world) awaitLinked(players ...*player) {
	w.Helper()
	for _, p := range players {
		w.until("all are linked", func() bool {
			seen := last[coop.Lobby](p).Players
			return len(seen) == len(players) && !slices.ContainsFunc(seen, func(o coop.LobbyPlayer) bool { return !o.Linked })
		})
	}
}

// start has the first player start, and waits until all are some steps in.
func (w *world) start(players ...*player) {
	w.Helper()
	players[0].Start()
	w.play(10, players...)
}

// play waits until the players are that many steps past the first one's present.
func (w *world) play(steps rules.Step, players ...*player) {
	w.Helper()
	steps += players[0].Stats().Step
	for _, p := range players {
		w.until("steps are simulated", func() bool { return p.Stats().Step >= steps })
	}
}

// finish has the last player end the run, and returns the state that all agree on.
func (w *world) finish(players ...*player) *testgame.Game {
	w.Helper()
	players[len(players)-1].controls.Pressed |= testgame.ButtonFinish
	for _, p := range players {
		w.until("the run ends", func() bool { return p.Phase() == coop.PhaseEnded || p.Phase() == coop.PhaseIdle })
	}
	w.frame() // the phase may be ahead of the events
	state := players[0].Debug().State
	for _, p := range players {
		// The word that the room is gone may have come already.
		require.Regexp(w, `^L+S[RWH]+AN?$`, p.shape(), "%v", last[coop.Failed](p).Err)
		assert.True(w, last[coop.Run](p).Ended)
		assert.Equal(w, state, p.Debug().State)
		assert.Equal(w, state.Steps, last[coop.Hashed](p).Step)
		assert.Equal(w, all[coop.Hashed](players[0]), all[coop.Hashed](p))
	}
	return state
}

// awaitFailure checks why each player fails, and that nothing follows.
func (w *world) awaitFailure(reason coop.Reason, cause signal.Cause, players ...*player) {
	w.Helper()
	for _, p := range players {
		w.until("the seat fails", func() bool { return last[coop.Failed](p).Reason != "" })
		for range 20 {
			w.frame()
		}
		failed := last[coop.Failed](p)
		assert.Equal(w, reason, failed.Reason, failed.Message)
		assert.Equal(w, cause, failed.Cause, failed.Message)
		assert.NotEmpty(w, failed.Message)
		assert.Regexp(w, `^L*(S[RWH]*)?F$`, p.shape())
		assert.Equal(w, coop.PhaseIdle, p.Phase())
	}
}

// leave returns once the players' seats are released.
func (w *world) leave(players ...*player) {
	w.Helper()
	var seats []<-chan struct{}
	for _, p := range players {
		seats = append(seats, p.Leave())
	}
	for _, released := range seats {
		w.until("the seat is released", func() bool { return isClosed(released) })
	}
}
