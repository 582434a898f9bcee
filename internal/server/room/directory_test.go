package room_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal"
)

var public = signal.Listing{Public: true}

func (w *world) list(version string, from signal.Cursor) signal.Page {
	c := w.connect().say(signal.List{Version: signal.Version, Game: "g", GameVersion: version, From: from})
	require.True(w.t, c.gone && c.cause == "")
	return c.page
}

func (w *world) knock(host *client, password string) *client {
	return w.connect().say(signal.Join{Version: signal.Version, Game: "g", Code: host.welcome.Code, Password: password})
}

func TestAPasswordIsAskedOfNewcomersAlsoAfterARestart(t *testing.T) {
	w := newWorld(t, 0)
	host := w.open(signal.Create{GraceSeconds: 60, Password: "caf\u00e9"})
	for range 2 {
		for _, wrong := range []string{"", "cafe", "Caf\u00e9", "caf\u00e9 "} {
			assert.Equal(t, signal.WrongPassword, w.knock(host, wrong).cause)
		}
		ann := w.knock(host, "cafe\u0301")
		require.True(t, ann.seated())
		assert.True(t, ann.restart().seated(), "a token needs none")
		w.reboot()
		host = host.reconnect()
	}
	assert.True(t, w.knock(w.host(), "needless").seated())
}

func TestOnlyPublicRoomsOfTheGameAndVersionAreListed(t *testing.T) {
	w := newWorld(t, 0)
	w.open(signal.Create{GameVersion: "1", Listing: signal.Listing{Info: []byte("private")}})
	w.open(signal.Create{GameVersion: "2", Listing: public})
	w.connect().say(signal.Create{Version: signal.Version, Game: "other", GameVersion: "1", Listing: public})
	host := w.open(signal.Create{GameVersion: "1", Name: "Ada", MaxPlayers: 4, LateJoin: true, Password: "p", Listing: public})
	w.knock(host, "p").say(signal.Choose{Pick: "mage"})
	w.connect().say(signal.Join{Version: signal.Version, Game: "g", Code: host.welcome.Code, Password: "p", Spectate: true})
	host.say(signal.Listing{Public: true, Info: []byte("caves")}).say(signal.Start{})

	want := signal.Page{Rooms: []signal.PublicRoom{
		{Code: host.welcome.Code, Host: "Ada", Info: []byte("caves"), Players: 2, MaxPlayers: 4, HasPassword: true, Started: true},
	}}
	assert.Equal(t, want, w.list("1", 0))
	w.reboot()
	assert.Empty(t, w.list("1", 0))
	host.reconnect()
	assert.Equal(t, want, w.list("1", 0))
}

func TestARoomIsListedOnlyWhileItCanBeJoined(t *testing.T) {
	for name, shut := range map[string]func(host *client){
		"private": func(host *client) { host.say(signal.Listing{}) },
		"locked":  func(host *client) { host.say(signal.Lock{Locked: true}) },
		"started": func(host *client) { host.say(signal.Start{}) },
		"away":    (*client).leave,
		"ended":   func(host *client) { host.say(signal.Leave{}) },
	} {
		w := newWorld(t, 0)
		host := w.open(signal.Create{GraceSeconds: 60, Listing: public})
		assert.Len(t, w.list("", 0).Rooms, 1, name)
		shut(host)
		assert.Empty(t, w.list("", 0), name)
	}
}

func TestAGuestCannotMakeARoomPublic(t *testing.T) {
	w := newWorld(t, 0)
	host := w.open(signal.Create{GraceSeconds: 60, Listing: public})
	stale := w.join(host, "").asItIs()
	host.say(signal.Listing{})
	assert.Equal(t, signal.BadMessage, w.join(host, "").say(public).cause)
	w.reboot()
	stale.reconnect()
	assert.Empty(t, w.list("", 0), "by a stale record")
	host.reconnect()
	assert.Empty(t, w.list("", 0))
}

func TestPagesShowEachRoomOnceWhileOthersComeAndGo(t *testing.T) {
	w := newWorld(t, 0)
	var hosts []*client
	var want, got []signal.Code
	for range 2*signal.PageSize + 5 {
		hosts = append(hosts, w.open(signal.Create{Listing: public}))
		want = append(want, hosts[len(hosts)-1].welcome.Code)
	}
	slices.Reverse(want)
	for page := w.list("", 0); ; page = w.list("", page.Next) {
		for _, room := range page.Rooms {
			got = append(got, room.Code)
		}
		if page.Next == 0 {
			break
		}
		assert.Len(t, page.Rooms, signal.PageSize)
		hosts[len(hosts)-len(got)].leave() // the one that the cursor stands at
		w.open(signal.Create{Listing: public})
	}
	assert.Equal(t, want, got)
}

func BenchmarkAPage(b *testing.B) {
	for _, rooms := range []int{100, 100_000} {
		w := newWorld(b, 0)
		for range rooms {
			w.open(signal.Create{Listing: public})
		}
		frame := signal.Encode(signal.List{Version: signal.Version, Game: "g", From: signal.Cursor(rooms / 2)})
		b.Run(fmt.Sprint(rooms, " rooms"), func(b *testing.B) {
			c := w.connect()
			for b.Loop() {
				c.unread, c.gone = nil, false
				c.write(frame).leave()
			}
		})
	}
}
