package room_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "github.com/coopkit/coopkit/internal/seeded"
	"github.com/coopkit/coopkit/signal"
)

// checkAgreement holds between any two calls: the members of a room are the
// clients who believe so, and all have the same roster.
func (w *world) checkAgreement(size int) {
	rooms, seats := map[signal.Code][]*client{}, 0
	for _, c := range w.clients {
		if c.seated() {
			rooms[c.welcome.Code] = append(rooms[c.welcome.Code], c)
			seats++
		}
	}
	for _, members := range rooms {
		require.LessOrEqual(w.t, len(members), size)
		for _, c := range members {
			require.Equal(w.t, members[0].roster, c.roster)
			require.Len(w.t, c.roster.Members, len(members))
			require.True(w.t, c.sees(c.welcome.Self))
		}
	}
	gotRooms, gotSeats := w.hub.Counts()
	require.Equal(w.t, [2]int{len(rooms), seats}, [2]int{gotRooms, gotSeats})
}

// receiveHarmlessly gives the hub a frame, and checks that nobody else loses a
// seat by it, unless it came from their host.
func (w *world) receiveHarmlessly(from *client, frame []byte) {
	var safe []*client
	for _, c := range w.clients {
		if c != from && c.seated() && (!from.hosts() || c.welcome.Code != from.welcome.Code) {
			safe = append(safe, c)
		}
	}
	w.hub.Receive(from.conn, frame, w)
	for _, c := range safe {
		require.True(w.t, c.seated())
	}
}

func TestAnyHistoryKeepsTheRules(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(1, 6).Draw(t, "size")
		w := newWorld(t, size)
		w.host()
		anyone := func(t *rapid.T) *client { return w.clients[rapid.IntRange(0, len(w.clients)-1).Draw(t, "client")] }
		given := map[signal.Welcome]bool{}
		t.Repeat(map[string]func(*rapid.T){
			"host": func(*rapid.T) { w.host() },
			"join": func(t *rapid.T) {
				if c := w.join(anyone(t), ""); c.seated() {
					require.False(t, given[c.welcome], "an id was given twice")
					given[c.welcome] = true
					names := c.names()
					require.NotContains(t, names[:len(names)-1], names[len(names)-1])
				}
			},
			"leave": func(t *rapid.T) { anyone(t).leave() },
			"say": func(t *rapid.T) {
				id := signal.MemberID(rapid.IntRange(1, 4).Draw(t, "id"))
				m := rapid.SampledFrom([]signal.Message{
					signal.Relay{Peer: id},
					signal.Choose{Pick: string(rune('a' + id))},
					signal.Dismiss{Member: id, Cause: signal.Removed},
					signal.Start{},
				}).Draw(t, "message")
				if c := anyone(t); c.seated() {
					w.receiveHarmlessly(c, signal.Encode(m))
				}
			},
			"junk": func(t *rapid.T) {
				if c := anyone(t); c.seated() {
					w.receiveHarmlessly(c, rapid.SliceOf(rapid.Byte()).Draw(t, "frame"))
				}
			},
			"": func(*rapid.T) { w.checkAgreement(size) },
		})
	})
}

func FuzzReceive(f *testing.F) {
	code := newWorld(f, 0).host().welcome.Code
	for who, m := range []signal.Message{
		signal.Dismiss{Member: 2, Cause: signal.LeftOut},
		signal.Relay{Peer: 1, Data: []byte("offer")},
		signal.Choose{Pick: "mage"},
		signal.Start{},
		signal.Join{Version: signal.Version, Game: "g", Code: code},
	} {
		f.Add(uint8(who), signal.Encode(m), signal.Encode(signal.Create{Version: signal.Version}))
	}
	f.Fuzz(func(t *testing.T, who uint8, first, second []byte) {
		w := newWorld(t, 4)
		host := w.host()
		w.join(host, "")
		w.join(host, "")
		w.host()
		w.connect()
		for _, frame := range [][]byte{first, second} {
			w.receiveHarmlessly(w.clients[int(who)%len(w.clients)], frame)
			w.checkAgreement(4)
		}
	})
}
