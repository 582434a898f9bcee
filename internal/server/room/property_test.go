package room_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "github.com/coopkit/coopkit/internal/seeded"
	"github.com/coopkit/coopkit/signal"
)

// history is a world, and what has been seen of its rooms so far.
type history struct {
	*world

	size   int
	latest map[signal.Code]signal.Roster
	// ended holds the tokens of the seats that have left a roster.
	ended map[signal.Token]bool
}

func newHistory(t require.TestingT, size int) *history {
	return &history{newWorld(t, size), size, map[signal.Code]signal.Roster{}, map[signal.Token]bool{}}
}

// check holds between any two calls: the connected members of a room are the
// clients who believe so, and all have the same roster.
func (h *history) check() {
	rooms, seats := map[signal.Code][]*client{}, 0
	for _, c := range h.clients {
		if c.seated() {
			require.False(h.t, h.ended[c.welcome.Token], "an ended seat came back")
			rooms[c.welcome.Code] = append(rooms[c.welcome.Code], c)
			seats++
		}
	}
	for code, members := range rooms {
		h.checkRoom(code, members)
	}
	for _, c := range h.clients {
		if members := rooms[c.welcome.Code]; c.welcome.Token != "" && members != nil && !members[0].sees(c.welcome.Self) {
			h.ended[c.welcome.Token] = true
		}
	}
	gotRooms, gotSeats := h.hub.Counts()
	require.Equal(h.t, seats, gotSeats)
	_, waits := h.hub.Next()
	require.Equal(h.t, gotRooms > 0, waits, "each room has a deadline, if only to renew its record")
	require.GreaterOrEqual(h.t, gotRooms, len(rooms))
}

func (h *history) checkRoom(code signal.Code, members []*client) {
	roster := members[0].roster
	require.LessOrEqual(h.t, len(roster.Members), h.size)
	connected := map[signal.MemberID]uint32{}
	for _, m := range roster.Members {
		require.False(h.t, m.Spectator && m.ID == roster.Host, "a spectator hosts")
		if !m.Away {
			connected[m.ID] = m.Claim
		}
	}
	require.Len(h.t, members, len(connected))
	for _, c := range members {
		require.Equal(h.t, roster, c.roster)
		require.Equal(h.t, c.welcome.Claim, connected[c.welcome.Self])
	}
	if before, seen := h.latest[code]; seen {
		require.GreaterOrEqual(h.t, roster.Term, before.Term)
		if roster.Term == before.Term {
			require.Equal(h.t, before.Host, roster.Host, "a term had two hosts")
			require.True(h.t, roster.Host == 0 || before.Members[0].Claim == roster.Members[0].Claim, "a term had two programs as its host")
		}
	}
	h.latest[code] = roster
}

// checkEnd hangs everyone up, and wants nothing left once the graces are over.
func (h *history) checkEnd() {
	for _, c := range h.clients {
		c.leave()
	}
	h.wait(signal.MaxGraceSeconds * time.Second)
	rooms, seats := h.hub.Counts()
	_, waits := h.hub.Next()
	require.Zero(h.t, rooms+seats)
	require.False(h.t, waits)
}

// receiveHarmlessly gives the hub a frame, and checks that nobody else loses a
// seat by it, unless it came from their host or they had none.
func (w *world) receiveHarmlessly(from *client, frame []byte) {
	var safe []*client
	for _, c := range w.clients {
		exposed := c.welcome.Code == from.welcome.Code && (from.hosts() || c.roster.Host == 0)
		if c != from && c.seated() && !exposed {
			safe = append(safe, c)
		}
	}
	from.write(frame)
	for _, c := range safe {
		require.True(w.t, c.seated())
	}
}

func anyMessage(t *rapid.T, from *client) signal.Message {
	id, flag := signal.MemberID(rapid.IntRange(1, 4).Draw(t, "id")), rapid.Bool().Draw(t, "flag")
	return rapid.SampledFrom([]signal.Message{
		signal.Start{},
		signal.Leave{Keep: flag},
		signal.Dismiss{Member: id, Cause: signal.Removed},
		signal.Relay{Peer: id},
		signal.Choose{Pick: string(rune('a' + id))},
		signal.SetReady{Ready: flag},
		signal.Lock{Locked: flag},
		signal.Reopen{},
		signal.Alive{},
		signal.Report{Term: from.roster.Term - 1, Hears: true, Able: flag},
	}).Draw(t, "message")
}

func TestAnyHistoryKeepsTheRules(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := newHistory(t, rapid.IntRange(1, 6).Draw(t, "size"))
		first := h.lasting()
		h.join(first, "").hears(true)
		h.join(first, "").hears(false)
		anyone := func(t *rapid.T) *client { return h.clients[rapid.IntRange(0, len(h.clients)-1).Draw(t, "client")] }
		member := func(act func(*rapid.T, *client)) func(*rapid.T) {
			return func(t *rapid.T) {
				if c := anyone(t); c.seated() {
					act(t, c)
				}
			}
		}
		given := map[signal.Welcome]bool{}
		t.Repeat(map[string]func(*rapid.T){
			"host": func(t *rapid.T) {
				h.open(signal.Create{
					GraceSeconds: rapid.SampledFrom([]uint32{0, 1, 5, 1 << 31}).Draw(t, "grace"),
					Migrate:      rapid.Bool().Draw(t, "migrate"),
					LateJoin:     rapid.Bool().Draw(t, "lateJoin"),
				})
			},
			"join": func(t *rapid.T) {
				if c := h.join(anyone(t), ""); c.seated() {
					seat := signal.Welcome{Code: c.welcome.Code, Self: c.welcome.Self}
					require.False(t, given[seat], "an id was given twice")
					given[seat] = true
					for _, m := range c.roster.Members {
						require.Equal(t, m.ID == seat.Self, m.Name == c.line(seat.Self).Name)
					}
				}
			},
			"watch":     func(t *rapid.T) { h.watch(anyone(t)) },
			"leave":     func(t *rapid.T) { anyone(t).leave() },
			"reconnect": func(t *rapid.T) { anyone(t).reconnect() },
			"restart":   func(t *rapid.T) { anyone(t).restart() },
			"freeze":    member(func(_ *rapid.T, c *client) { c.frozen = !c.frozen }),
			"report":    member(func(t *rapid.T, c *client) { c.hears(rapid.Bool().Draw(t, "hears")) }),
			"say":       member(func(t *rapid.T, c *client) { h.receiveHarmlessly(c, signal.Encode(anyMessage(t, c))) }),
			"junk":      member(func(t *rapid.T, c *client) { h.receiveHarmlessly(c, rapid.SliceOf(rapid.Byte()).Draw(t, "frame")) }),
			"wait": func(t *rapid.T) {
				h.wait(rapid.SampledFrom([]time.Duration{time.Second / 2, time.Second, 3 * time.Second, grace}).Draw(t, "time"))
			},
			"": func(*rapid.T) { h.check() },
		})
		h.checkEnd()
	})
}

func FuzzReceive(f *testing.F) {
	seat := newWorld(f, 0).lasting().welcome
	for who, m := range []signal.Message{
		signal.Dismiss{Member: 2, Cause: signal.LeftOut},
		signal.Relay{Peer: 1, Data: []byte("offer")},
		signal.Choose{Pick: "mage"},
		signal.Start{},
		signal.Join{Version: signal.Version, Game: "g", Code: seat.Code, Spectate: true},
		signal.Leave{Keep: true},
		signal.Report{Able: true},
		signal.SetReady{Ready: true},
		signal.Lock{Locked: true},
		signal.Join{Version: signal.Version, Game: "g", Code: seat.Code, Token: seat.Token},
		signal.Reopen{},
	} {
		f.Add(uint8(who), uint8(who), signal.Encode(m), signal.Encode(signal.Create{Version: signal.Version, GraceSeconds: 1}))
	}
	f.Fuzz(func(t *testing.T, who, seconds uint8, first, second []byte) {
		h := newHistory(t, 4)
		host := h.lasting()
		host.frozen = true
		h.join(host, "").hears(true)
		h.join(host, "").hears(false)
		h.host()
		h.connect()
		from := h.clients[int(who)%len(h.clients)]
		for _, frame := range [][]byte{first, second} {
			if m, _ := signal.Decode(frame); holdsToken(m) {
				from.write(frame) // whose seat it may rightly take
			} else {
				h.receiveHarmlessly(from, frame)
			}
			h.check()
			h.wait(time.Duration(seconds) * time.Second)
			h.check()
		}
		h.checkEnd()
	})
}

func holdsToken(m signal.Message) bool {
	join, ok := m.(signal.Join)
	return ok && join.Token != ""
}
