//go:build integration && !js

package e2e

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/testing/testgame"
)

// TestContract holds the fake rooms, the real ones and a cluster with each member on a node of
// its own to the same behaviour, so that what a game's tests find on the first is true of all.
//
// Its players, its servers and NATS share this process, and keep real time-outs. So that
// they do not starve each other it runs apart from other tests, and only a few cases at once.
func TestContract(t *testing.T) {
	turns := make(chan struct{}, 4)
	for _, c := range []struct {
		name     string
		play     func(*world)
		roomSize int
		alone    bool
	}{
		{name: "a whole run", play: wholeRun},
		{name: "the largest plan", play: largestPlan, alone: true},
		{name: "an unknown code", play: unknownCode},
		{name: "a code of another game", play: codeOfAnotherGame},
		{name: "a full room", play: fullRoom, roomSize: 2},
		{name: "a started room", play: startedRoom},
		{name: "another version of the protocol", play: anotherVersion},
		{name: "the host leaves the lobby", play: hostLeavesLobby},
		{name: "the host leaves the run", play: hostLeavesRun},
		{name: "the host leaves as the run ends", play: hostLeavesAtEnd},
		{name: "a guest leaves the lobby", play: guestLeavesLobby},
		{name: "a guest leaves the run", play: guestLeavesRun},
		{name: "the server is down", play: serverDown},
		{name: "the server restarts in the lobby", play: serverRestartsInLobby},
		{name: "a public room with a password", play: publicRoom},
		{name: "the server dies in the run", play: serverDiesInRun},
	} {
		for kind, newWorld := range map[string]func(*testing.T, int) *world{"fake": fakeWorld, "real": realWorld, "cluster": clusterWorld} {
			t.Run(kind+"/"+c.name, func(t *testing.T) {
				if !c.alone {
					t.Parallel()
				}
				turns <- struct{}{}
				t.Cleanup(func() { <-turns })
				c.play(newWorld(t, c.roomSize))
			})
		}
	}
}

func wholeRun(w *world) {
	host := w.host(coop.HostOptions{Pick: "green", Loadout: []byte("sword"), Settings: []byte("hard"), Seed: 7})
	typed := strings.ToLower(host.code()[:3] + "-" + host.code()[3:])
	ada := w.join(typed, coop.JoinOptions{Name: "Ada", Pick: "green", Loadout: []byte("bow")})
	players := []*player{host, ada, w.join(host.code(), coop.JoinOptions{})}
	w.awaitLinked(players...)
	ada.Choose("blue")
	for i, p := range players {
		w.until("the new pick shows", func() bool { return last[coop.Lobby](p).Players[1].Pick == "blue" })
		room := last[coop.Lobby](p)
		assert.Equal(w, host.code(), p.code())
		assert.Equal(w, i == 0, room.Role == coop.RoleHost)
		assert.Equal(w, room.Players[i].ID, room.Self)
		assert.Equal(w, last[coop.Lobby](host).Players[i], room.Players[i])
		assert.True(w, room.CanStart)
	}

	w.start(players...)
	for i, p := range players {
		assert.Equal(w, coop.Started{Run: last[coop.Started](players[0]).Run, Slot: rules.Slot(i), Slots: []rules.Slot{rules.Slot(i)}, Names: []string{"Host", "Ada", "Guest 3"}, Keys: make([]coop.PlayerKey, 3)}, last[coop.Started](p))
	}
	ada.controls = coop.Controls{Held: testgame.Held{Walk: 1}, Pressed: testgame.ButtonCount}
	require.NoError(w, ada.Command(testgame.Command{Text: "hello"}))
	w.play(60, players...)
	state := w.finish(players...)

	assert.Equal(w, uint64(7), state.Seed)
	assert.Equal(w, "hard", state.Settings)
	assert.Positive(w, state.Players[1].X)
	assert.Equal(w, []testgame.Player{
		{Pick: "green", Loadout: "sword"},
		{Pick: "blue", Loadout: "bow", X: state.Players[1].X, Presses: 1, Commands: []string{"hello"}},
		{Pick: "red"},
	}, state.Players)
	assert.Equal(w, coop.PathDirect, ada.Stats().Links[0].Path)
}

func largestPlan(w *world) {
	largest := func(i int) coop.JoinOptions {
		return coop.JoinOptions{
			Name:    strings.Repeat(string(rune('a'+i)), signal.MaxName),
			Loadout: bytes.Repeat([]byte{byte('A' + i)}, coop.MaxLoadout),
		}
	}
	settings := bytes.Repeat([]byte("s"), coop.MaxSettings)
	players := []*player{w.host(coop.HostOptions{Name: largest(0).Name, Loadout: largest(0).Loadout, Settings: settings})}
	for i := 1; i < rules.MaxSlots; i++ {
		players = append(players, w.join(players[0].code(), largest(i)))
	}
	w.awaitLinked(players...)
	w.start(players...)
	state := w.finish(players...)

	assert.Equal(w, string(settings), state.Settings)
	require.Len(w, state.Players, rules.MaxSlots)
	for i, p := range players {
		assert.Equal(w, string(largest(i).Loadout), state.Players[i].Loadout)
		assert.Equal(w, largest(i).Name, last[coop.Started](p).Names[i])
	}
}

func unknownCode(w *world) {
	w.awaitFailure(coop.ReasonRoom, signal.UnknownCode, w.join("ABCDEF", coop.JoinOptions{}))
	w.awaitFailure(coop.ReasonRoom, signal.BadCode, w.join("no such code", coop.JoinOptions{}))
}

type anotherGame struct{ testgame.Rules }

func (r anotherGame) Spec() rules.Spec {
	spec := r.Rules.Spec()
	spec.Name = "another"
	return spec
}

func codeOfAnotherGame(w *world) {
	host, stranger := w.host(coop.HostOptions{}), w.add(anotherGame{}, w.newRooms())
	stranger.Join(host.code(), coop.JoinOptions{})
	w.awaitFailure(coop.ReasonRoom, signal.UnknownCode, stranger)
	assert.Len(w, last[coop.Lobby](host).Players, 1)
}

func fullRoom(w *world) {
	players := w.gather(2)
	w.awaitFailure(coop.ReasonRoom, signal.Full, w.join(players[0].code(), coop.JoinOptions{}))
	w.start(players...)
	assert.Len(w, w.finish(players...).Players, 2)
}

func startedRoom(w *world) {
	players := w.gather(2)
	w.start(players...)
	w.awaitFailure(coop.ReasonRoom, signal.Started, w.join(players[0].code(), coop.JoinOptions{}))
	assert.Len(w, w.finish(players...).Players, 2)
}

// laterRooms claim the next version of the protocol.
type laterRooms struct{ coop.Rooms }

func (r laterRooms) Dial() coop.Conn { return laterConn{r.Rooms.Dial()} }

type laterConn struct{ coop.Conn }

func (c laterConn) Send(m signal.Message) {
	switch first := m.(type) {
	case signal.Create:
		first.Version++
		m = first
	case signal.Join:
		first.Version++
		m = first
	}
	c.Conn.Send(m)
}

func anotherVersion(w *world) {
	host, guest := w.add(testgame.Rules{}, laterRooms{w.newRooms()}), w.add(testgame.Rules{}, laterRooms{w.newRooms()})
	host.Host(coop.HostOptions{})
	guest.Join(w.host(coop.HostOptions{}).code(), coop.JoinOptions{})
	w.awaitFailure(coop.ReasonRoom, signal.WrongVersion, host, guest)
}

func hostLeavesLobby(w *world) {
	players := w.gather(3)
	w.leave(players[0])
	w.awaitFailure(coop.ReasonHostLost, "", players[1:]...)
	w.awaitFailure(coop.ReasonRoom, signal.UnknownCode, w.join(players[0].code(), coop.JoinOptions{}))
	assert.Empty(w, all[coop.Failed](players[0]))
}

func hostLeavesRun(w *world) {
	players := w.gather(3)
	w.start(players...)
	w.leave(players[0])
	w.awaitFailure(coop.ReasonHostLost, "", players[1:]...)
	assert.Empty(w, all[coop.Failed](players[0]))
}

func hostLeavesAtEnd(w *world) {
	players := w.gather(4)
	host := players[0]
	host.onEvent = func(e coop.Event) {
		if run, ok := e.(coop.Run); ok && run.Ended {
			host.Leave()
		}
	}
	w.start(players...)
	state := w.finish(players[1:]...)
	assert.Equal(w, coop.PhaseIdle, host.Phase())
	assert.Equal(w, last[coop.Run](host).Step+1, state.Steps)
	for _, guest := range players[1:] {
		w.until("a guest learns that no rematch can come", func() bool { return len(all[coop.NoRematch](guest)) == 1 })
		assert.Equal(w, coop.PhaseEnded, guest.Phase())
	}
}

func guestLeavesLobby(w *world) {
	players := w.gather(3)
	w.leave(players[1])
	stayers := []*player{players[0], players[2]}
	w.awaitLinked(stayers...)
	w.start(stayers...)
	assert.Equal(w, coop.Started{Run: last[coop.Started](players[0]).Run, Slot: 1, Slots: []rules.Slot{1}, Names: []string{"Host", "Guest 3"}, Keys: make([]coop.PlayerKey, 2)}, last[coop.Started](players[2]))
	assert.Len(w, w.finish(stayers...).Players, 2)
	assert.Empty(w, all[coop.Failed](players[1]))
}

func guestLeavesRun(w *world) {
	players := w.gather(3)
	w.start(players...)
	w.leave(players[1])
	stayers := []*player{players[0], players[2]}
	for _, p := range stayers {
		w.until("the departure shows", func() bool {
			return slices.ContainsFunc(all[coop.Run](p), func(e coop.Run) bool {
				return e.Event == testgame.Left{Slot: 1, Name: "Guest 2"}
			})
		})
	}
	assert.Equal(w, rules.Quit, w.finish(stayers...).Players[1].Left)
	assert.Empty(w, all[coop.Failed](players[1]))
}

func serverDown(w *world) {
	w.killServer()
	host := w.newPlayer()
	host.Host(coop.HostOptions{})
	w.awaitFailure(coop.ReasonRoom, signal.Unreachable, host, w.join("ABCDEF", coop.JoinOptions{}))
}

func serverRestartsInLobby(w *world) {
	players := w.gather(3)
	w.restartServer()
	players[2].Choose("blue")
	w.until("the pick gets through", func() bool { return last[coop.Lobby](players[0]).Players[2].Pick == "blue" })
	players = append(players, w.join(players[0].code(), coop.JoinOptions{}))
	w.awaitLinked(players...)
	w.start(players...)
	assert.Len(w, w.finish(players...).Players, 4)
}

func publicRoom(w *world) {
	w.host(coop.HostOptions{Info: []byte("private")})
	host := w.host(coop.HostOptions{Name: "Ada", Public: true, Info: []byte("caves"), Password: "swordfish"})
	browser := w.newPlayer()
	search := browser.Browse(0)
	var page *signal.Page
	w.until("a page lists it", func() bool {
		if page, _ = search.Poll(); page != nil && len(page.Rooms) == 0 { // in a cluster it takes a moment
			search, page = browser.Browse(0), nil
		}
		return page != nil
	})
	assert.Equal(w, &signal.Page{Rooms: []signal.PublicRoom{
		{Code: signal.Code(host.code()), Host: "Ada", Info: []byte("caves"), Players: 1, MaxPlayers: rules.MaxSlots, HasPassword: true},
	}}, page)
	w.awaitFailure(coop.ReasonRoom, signal.WrongPassword, w.join(host.code(), coop.JoinOptions{}))
	w.awaitLinked(host, w.join(host.code(), coop.JoinOptions{Password: "swordfish"}))
}

func serverDiesInRun(w *world) {
	players := w.gather(3)
	w.start(players...)
	w.killServer()
	for _, p := range players {
		w.until("the loss is noticed", func() bool { return p.Debug().Err != nil })
	}
	w.play(30, players...)
	for _, p := range w.finish(players...).Players {
		assert.Zero(w, p.Left)
	}
}
