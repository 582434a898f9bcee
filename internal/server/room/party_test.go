package room_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

func playlistOf(players uint8) signal.Playlist {
	return signal.Playlist{Players: players, Teams: 1, MinPlayers: 1, PatienceMs: 20_000, TimeoutMs: 60_000}
}

func (c *client) search(playlist signal.Playlist) *client {
	return c.say(signal.Search{Serial: c.roster.Search.Serial + 1, Playlist: playlist})
}

// found returns the latest seat that the client was given in a match.
func (c *client) found() (found signal.Found) {
	for _, m := range c.unread {
		if m, ok := m.(signal.Found); ok {
			found = m
		}
	}
	return found
}

func (c *client) showUp() *client {
	f := c.found()
	return c.world.connect().say(signal.Join{Version: signal.Version, Game: "g", Code: f.Code, Token: f.Token, Record: f.Record})
}

func TestAMatchIsARoomOnlyForThoseItWasFoundFor(t *testing.T) {
	w := newWorld(t, 0)
	first, second := w.host().search(playlistOf(3)), w.host()
	ada := w.join(second, "Ada")
	second.search(playlistOf(3))
	w.wait(time.Second)

	guest := ada.showUp()
	assert.Equal(t, []string{"Host", "Guest 2", "Ada"}, guest.names())
	assert.True(t, guest.roster.Members[0].Expected)
	assert.Equal(t, playlistOf(3), guest.roster.Match.Playlist)
	assert.NotZero(t, guest.roster.Match.Seed)
	assert.True(t, first.showUp().hosts())
	assert.Equal(t, signal.Locked, w.join(guest, "Eve").cause)

	assert.True(t, ada.line(second.welcome.Self).Playing)
	second.say(signal.Return{Token: second.found().Token})
	assert.False(t, ada.line(second.welcome.Self).Playing)
	assert.Equal(t, []string{"Host", "Ada"}, guest.names(), "a seat that is declined is not waited for")
}

func TestASearchWaitsBrieflyForAMemberWhoDropsOut(t *testing.T) {
	w := newWorld(t, 0)
	host := w.lasting()
	w.join(host, "Ada").leave()
	host.search(playlistOf(2))
	other := w.lasting().search(playlistOf(2))
	w.wait(2900 * time.Millisecond)
	assert.Zero(t, host.found())
	w.wait(time.Second)
	assert.Len(t, other.showUp().roster.Members, 2)
}

func TestAMatchLargerThanTheServersRoomsIsUnfillable(t *testing.T) {
	assert.Equal(t, signal.OutcomeUnfillable, newWorld(t, 3).host().search(playlistOf(4)).roster.Search.Outcome)
}

func TestNobodyIsInTwoMatchesAndEverySearchEnds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, lasting := newWorld(t, 0), rapid.Bool().Draw(t, "lasting")
		open := map[bool]func() *client{false: w.host, true: w.lasting}[lasting]
		out := map[*client]signal.Token{}
		some := func(do func(c *client)) func(*rapid.T) {
			return func(t *rapid.T) {
				if seated := slices.DeleteFunc(slices.Clone(w.clients), func(c *client) bool { return !c.seated() }); len(seated) > 0 {
					do(seated[rapid.IntRange(0, len(seated)-1).Draw(t, "who")])
				}
			}
		}
		asHost := func(do func(c *client)) func(*rapid.T) {
			return some(func(c *client) {
				if c.hosts() {
					do(c)
				}
			})
		}
		t.Repeat(map[string]func(*rapid.T){
			"open":      func(*rapid.T) { open().search(playlistOf(3)) },
			"join":      some(func(c *client) { w.join(c, "") }),
			"search":    asHost(func(c *client) { c.search(playlistOf(3)) }),
			"cancel":    asHost(func(c *client) { c.say(signal.Cancel{Serial: c.roster.Search.Serial}) }),
			"start":     asHost(func(c *client) { c.say(signal.Start{}) }),
			"hang up":   some((*client).leave),
			"reconnect": some(func(c *client) { c.reconnect() }),
			"show up":   some(func(c *client) { c.showUp() }),
			"return": some(func(c *client) {
				c.say(signal.Return{Token: c.found().Token})
				c.unread, out[c] = nil, ""
			}),
			"wait": func(t *rapid.T) { w.wait(time.Duration(rapid.IntRange(0, 25_000).Draw(t, "ms")) * time.Millisecond) },
			"": func(t *rapid.T) {
				for _, c := range w.clients {
					if token := c.found().Token; token != "" {
						require.Contains(t, []signal.Token{"", token}, out[c], "a second match came before the first was left")
						out[c] = token
					}
					require.True(t, c.roster.Match == nil || len(c.roster.Members) <= 3, "a match is overfull")
				}
			},
		})
		w.wait(time.Minute)
		for _, c := range w.clients {
			require.False(t, c.seated() && c.roster.Search.Serial != 0 && c.roster.Search.Outcome == "")
			c.leave()
		}
		w.wait(2 * grace)
		_, waits := w.hub.Next()
		require.False(t, waits || w.rooms() > 0)
	})
}

type nowhere struct{}

func (nowhere) Send(room.ConnID, []byte) {}
func (nowhere) Close(room.ConnID)        {}

// BenchmarkMatchmaking gives how long a hub's other work waits, while it finds and
// opens the matches of a crowd that came all at once.
func BenchmarkMatchmaking(b *testing.B) {
	for _, tickets := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(tickets), func(b *testing.B) {
			var holds []time.Duration
			for b.Loop() {
				b.StopTimer()
				hub, playlist := newWorld(b, 0).hub, playlistOf(4)
				playlist.SkillWindow = 100
				for conn := range room.ConnID(tickets) {
					hub.Receive(0, conn, signal.Encode(signal.Create{Version: signal.Version}), nowhere{})
					hub.Receive(0, conn, signal.Encode(signal.Search{Serial: 1, Playlist: playlist, Skill: rand.N[uint16](3000)}), nowhere{})
				}
				b.StartTimer()
				for last, _ := hub.Next(); ; {
					at, _ := hub.Next()
					if at > last+10*time.Millisecond { // the pass is through
						break
					}
					began := time.Now()
					hub.Tick(at, nowhere{})
					last, holds = at, append(holds, time.Since(began))
				}
			}
			slices.Sort(holds)
			b.ReportMetric(holds[len(holds)/2].Seconds()*1000, "median-hold-ms")
			b.ReportMetric(holds[len(holds)*99/100].Seconds()*1000, "p99-hold-ms")
			b.ReportMetric(holds[len(holds)-1].Seconds()*1000, "longest-hold-ms")
		})
	}
}
