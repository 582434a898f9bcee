package admin

import (
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/server/cluster"
	"github.com/coopkit/coopkit/internal/server/record"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/signal/server"
)

func banOf(subject signal.Subject) server.Order {
	return server.Order{Kind: server.OrderBan, Subject: subject}
}

func TestRoomsAreListedWithTheirMembers(t *testing.T) {
	aloneAndInACluster(t, func(t *testing.T, a, b, c *node) {
		code := a.connect("ann", home, create).code()
		b.connect("bob", campus, joining(code))
		var newest signal.Code
		for i := range roomsPerMail + 1 {
			newest = b.connect("host"+strconv.Itoa(i), home, create).code()
		}
		all := c.rooms(server.Query{})
		require.Len(t, all, roomsPerMail+2)
		assert.Equal(t, newest, all[0].Code)
		assert.Equal(t, all[:2], c.rooms(server.Query{Limit: 2}))
		assert.Empty(t, c.rooms(server.Query{Game: "another"}))

		found := c.rooms(server.Query{Subject: "bob"})
		require.Len(t, found, 1)
		assert.Equal(t, found, c.rooms(server.Query{Code: signal.Code(strings.ToLower(string(code)))}))
		assert.Equal(t, []any{code, a.server.Node(), true}, []any{found[0].Code, found[0].Node, found[0].Listed})
		assert.Equal(t, []server.Member{
			{ID: 1, Name: "Ann", Subject: "ann", Address: netip.MustParsePrefix(home + "/32"), Host: true},
			{ID: 2, Name: "Guest 2", Subject: "bob", Address: netip.MustParsePrefix(campus + "/32")},
		}, found[0].Members)
	})
}

func TestAClosedRoomEndsAndStaysClosed(t *testing.T) {
	aloneAndInACluster(t, func(t *testing.T, a, b, c *node) {
		host, bystander := a.connect("ann", home, create), a.connect("cy", home, create)
		guest := b.connect("bob", campus, joining(host.code()))
		given := c.give(server.Order{Kind: server.OrderClose, Code: host.code(), Reason: "spam", Until: time.Now().Add(time.Minute)})
		assert.Equal(t, record.Life, time.Until(given.Orders[0].Until), "or a record could bring it back")

		want := signal.Error{Cause: signal.Closed, Text: "the server's operator has closed the room: spam"}
		assert.Equal(t, []signal.Error{want, want, {}}, []signal.Error{host.seen().end, guest.seen().end, bystander.seen().end})
		assert.Equal(t, signal.Closed, b.connect("ann", home, host.returning()).cause())
		assert.Len(t, c.rooms(server.Query{}), 1)

		_, err := c.Give(t.Context(), server.Order{Kind: server.OrderClose, Code: "ABC234"})
		assert.ErrorIs(t, err, ErrNotFound)
	})
}

func TestAnUnlistedRoomGoesOnUnseen(t *testing.T) {
	aloneAndInACluster(t, func(t *testing.T, a, b, c *node) {
		code := a.connect("ann", home, create).code()
		require.Len(t, b.connect("bob", campus, list).seen().page.Rooms, 1)
		c.give(server.Order{Kind: server.OrderUnlist, Code: code})
		assert.Equal(t, code, b.connect("bob", campus, joining(code)).code())
		assert.Empty(t, b.connect("bob", campus, list).seen().page.Rooms)

		_, err := b.Lift(t.Context(), server.Order{Code: code})
		require.NoError(t, err)
		synctest.Wait()
		assert.Len(t, b.connect("bob", campus, list).seen().page.Rooms, 1)
	})
}

func TestABanEndsSeatsAndShutsOutForItsTime(t *testing.T) {
	for name, order := range map[string]server.Order{
		"a subject":          {Subject: "bob"},
		"an address":         {Address: netip.MustParsePrefix(campus + "/32")},
		"a range":            {Address: netip.MustParsePrefix("198.51.100.200/24")},
		"an address as IPv6": {Address: netip.MustParsePrefix("::ffff:" + campus + "/128")},
	} {
		t.Run(name, func(t *testing.T) {
			aloneAndInACluster(t, func(t *testing.T, a, b, c *node) {
				host := a.connect("ann", home, create)
				guest := b.connect("bob", campus, joining(host.code()))
				order.Kind, order.Reason, order.Until = server.OrderBan, "cheating", time.Date(2000, 1, 1, 0, 2, 0, 0, time.UTC)
				c.give(order)
				assert.Equal(t, signal.Error{Cause: signal.Banned, Text: "you are banned from this server until 2000-01-01 00:02 UTC: cheating"}, guest.seen().end)
				assert.Len(t, host.seen().roster.Members, 1)
				for _, n := range []*node{a, b, c} {
					for _, first := range []signal.Message{create, list, joining(host.code()), guest.returning()} {
						assert.Equal(t, signal.Banned, n.connect("bob", campus, first).cause())
					}
				}
				time.Sleep(time.Until(order.Until) + expireEvery)
				assert.Equal(t, host.code(), b.connect("bob", campus, joining(host.code())).code())
			})
		})
	}
}

func TestAnIPv6BanCoversWhatCountsAsOneAddress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := start(t, Options{})
		n.give(server.Order{Kind: server.OrderBan, Address: netip.MustParsePrefix("2001:db8:1::5/128")})
		assert.Equal(t, signal.Banned, n.connect("bob", "2001:db8:1:7::9", create).cause())
		assert.Empty(t, n.connect("bob", "2001:db8:2::5", create).cause())
		assert.Empty(t, n.connect("bob", home, create).cause())
		lifted, err := n.Lift(t.Context(), server.Order{Address: netip.MustParsePrefix("2001:db8:1::5/128")})
		require.NoError(t, err)
		assert.Equal(t, "2001:db8:1::/48", lifted.Orders[0].Address.String())
	})
}

func TestANoticeReachesOneRoomOrAll(t *testing.T) {
	aloneAndInACluster(t, func(t *testing.T, a, b, c *node) {
		host, other := a.connect("ann", home, create), b.connect("cy", home, create)
		guest := b.connect("bob", campus, joining(host.code()))
		heard := func(n Notice, told int) []string {
			report, err := c.Notify(t.Context(), n)
			require.NoError(t, err)
			assert.Equal(t, told, report.Matched())
			return []string{host.seen().notice.Text, guest.seen().notice.Text, other.seen().notice.Text}
		}
		assert.Equal(t, []string{"you", "you", ""}, heard(Notice{Text: "you", Code: host.code()}, 2))
		assert.Equal(t, []string{"all", "all", "all"}, heard(Notice{Text: "all"}, 3))
		_, err := c.Notify(t.Context(), Notice{Text: "nobody", Code: "ABC234"})
		assert.ErrorIs(t, err, ErrNotFound)
	})
}

func TestADedicatedHostGetsItsReservedCode(t *testing.T) {
	aloneAndInACluster(t, func(t *testing.T, a, b, c *node) {
		world, stranger := a.connect("world", home, dedicated), b.connect("ann", home, create)
		key := c.rooms(server.Query{Code: world.code()})[0].HostKey
		_, err := c.Give(t.Context(), server.Order{Kind: server.OrderReserve, Code: stranger.code(), HostKey: key})
		assert.ErrorContains(t, err, "another host's room")

		c.give(server.Order{Kind: server.OrderReserve, Code: "caves2", HostKey: key})
		assert.Equal(t, signal.Error{Cause: signal.Closed, Text: "the room has a new code: join again by CAVES2"}, world.seen().end)
		_, err = c.Give(t.Context(), server.Order{Kind: server.OrderReserve, Code: "CAVES2", HostKey: "0123456789abcdef"})
		assert.ErrorContains(t, err, "reserved for another host")

		assert.EqualValues(t, "CAVES2", b.connect("world", home, dedicated).code())
		assert.Len(t, a.connect("bob", campus, joining("CAVES2")).seen().roster.Members, 2)
		assert.Empty(t, stranger.cause())
	})
}

func TestADrainedNodeOpensNoRoomsAndKeepsItsOwn(t *testing.T) {
	aloneAndInACluster(t, func(t *testing.T, a, b, c *node) {
		host := a.connect("ann", home, create)
		report, err := c.Drain(t.Context(), Drain{Node: a.server.Node()})
		require.NoError(t, err)
		assert.Contains(t, report.Nodes, Node{Name: a.server.Node(), Rooms: 1, Members: 1, Draining: true})
		assert.Equal(t, []bool{false, a != b}, []bool{a.ready(), b.ready()})
		assert.Equal(t, signal.ShuttingDown, a.connect("cy", home, create).cause())
		assert.Equal(t, host.code(), b.connect("bob", campus, joining(host.code())).code())

		_, err = c.Drain(t.Context(), Drain{All: true, Undo: true})
		require.NoError(t, err)
		assert.True(t, a.ready())
		assert.NotEmpty(t, a.connect("cy", home, create).code())

		_, err = c.Drain(t.Context(), Drain{Node: "nobody"})
		assert.ErrorIs(t, err, ErrNotFound)
	})
}

func TestOrdersOutliveARestart(t *testing.T) {
	for _, clustered := range []bool{false, true} {
		file, bus := filepath.Join(t.TempDir(), "state", "orders.json"), newBus()
		synctest.Test(t, func(t *testing.T) {
			boot := func() *node {
				if clustered {
					clear(bus.listeners)
					return bus.start(t)
				}
				return start(t, Options{File: file})
			}
			n := boot()
			host, closed, world := n.connect("ann", home, create), n.connect("cy", home, create), n.connect("world", home, dedicated)
			guest := n.connect("bob", campus, joining(host.code()))
			stale, unsigned := host.returning(), guest.returning()
			n.give(banOf("bob"))
			n.give(server.Order{Kind: server.OrderClose, Code: closed.code()})
			n.give(server.Order{Kind: server.OrderReserve, Code: "CAVES2", HostKey: n.rooms(server.Query{Code: world.code()})[0].HostKey})
			n.stop()

			n = boot()
			assert.Len(t, n.connect("ann", home, stale).seen().roster.Members, 1, "an old record brings no banned seat back")
			assert.Equal(t, signal.Banned, n.connect("", campus, unsigned).seen().end.Detail)
			assert.Equal(t, signal.Banned, n.connect("bob", campus, create).cause())
			assert.Equal(t, signal.Closed, n.connect("cy", home, closed.returning()).cause())
			assert.EqualValues(t, "CAVES2", n.connect("world", home, dedicated).code())
		})
	}
}

func TestAnOrderThatCannotBeStoredIsNotGiven(t *testing.T) {
	file := filepath.Join(t.TempDir(), "orders.json")
	synctest.Test(t, func(t *testing.T) {
		n := start(t, Options{File: file})
		require.NoError(t, os.Mkdir(file, 0o700))
		_, err := n.Give(t.Context(), banOf("bob"))
		assert.ErrorContains(t, err, "storing the orders")
		assert.Empty(t, n.connect("bob", campus, create).cause())
	})
}

func TestAnUnreadableFileKeepsTheServerFromStarting(t *testing.T) {
	file := filepath.Join(t.TempDir(), "orders.json")
	for text, want := range map[string]string{"": "unexpected end", `{"format": 2}`: "format 2", strings.Repeat(" ", maxBookBytes+1): "over 900 KiB"} {
		require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
		_, err := New(nil, Options{File: file})
		assert.ErrorContains(t, err, want)
	}
}

func TestFormatOneOpens(t *testing.T) {
	b, err := decodeBook([]byte(`{"format":1,"first":5,"edition":7,"orders":[` +
		`{"kind":"ban","subject":"bob","until":"2030-01-02T03:04:05Z","reason":"why"},{"kind":"ban","address":"192.0.2.0/24"},` +
		`{"kind":"reserve","code":"CAVES2","hostKey":"0123456789abcdef"}]}`))
	require.NoError(t, err)
	assert.Equal(t, book{Format: 1, First: 5, Edition: 7, Orders: []server.Order{
		{Kind: server.OrderBan, Subject: "bob", Until: time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC), Reason: "why"},
		{Kind: server.OrderBan, Address: netip.MustParsePrefix("192.0.2.0/24")},
		{Kind: server.OrderReserve, Code: "CAVES2", HostKey: "0123456789abcdef"},
	}}, b)
}

func TestAClusterKeepsItsOrdersThroughFaults(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bus := newBus()
		a, b := bus.start(t), bus.start(t)
		banned := func(n *node, subject string) bool { return n.connect(subject, home, list).cause() == signal.Banned }

		bus.change(func() { bus.lost = everyone })
		report, err := a.Give(t.Context(), banOf("bob"))
		require.NoError(t, err)
		assert.Equal(t, []string{b.server.Node()}, report.Silent)
		_, err = b.Give(t.Context(), banOf("cy"))
		require.NoError(t, err)
		bus.change(func() { bus.lost = "" })
		time.Sleep(heartbeatEvery)
		assert.True(t, banned(a, "cy") && banned(b, "bob"), "neither order has replaced the other")

		bus.change(func() { delete(bus.entries, bookKey) })
		time.Sleep(syncEvery)
		a.stop()
		b.stop()
		bus.change(func() { bus.away = true })
		late := bus.start(t)
		_, err = late.Give(t.Context(), banOf("di"))
		assert.ErrorContains(t, err, "away")
		bus.change(func() { bus.away = false })
		time.Sleep(heartbeatEvery)
		assert.True(t, banned(late, "bob") && banned(late, "cy"), "the nodes wrote a lost store again")
	})
}

func TestAServerThatJoinsAClusterAddsItsOrders(t *testing.T) {
	file := filepath.Join(t.TempDir(), "orders.json")
	synctest.Test(t, func(t *testing.T) {
		bus := newBus()
		first := bus.start(t)
		first.give(banOf("before"))
		alone := start(t, Options{File: file})
		alone.give(banOf("own"))
		alone.stop()
		first.give(banOf("after"))

		joining := Options{File: file, Cluster: (*server.Bus)(cluster.Seal(bus))}
		start(t, joining).stop()
		assert.Equal(t, []server.Order{banOf("before"), banOf("after"), banOf("own")}, first.ledger.inForce())

		_, err := first.Lift(t.Context(), banOf("own"))
		require.NoError(t, err)
		assert.Len(t, start(t, joining).ledger.inForce(), 2, "a stale copy brings nothing back")
	})
}

func TestANodeThatIsCutOffSaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bus := newBus()
		n := bus.start(t)
		bus.change(func() { bus.away = true })
		time.Sleep(10 * time.Second)
		report, err := n.Rooms(t.Context(), server.Query{})
		require.NoError(t, err)
		assert.False(t, report.Whole())
		bus.change(func() { bus.away = false })
	})
}

func TestASeatInAMatchHasItsPartysSubject(t *testing.T) {
	search := signal.Search{Serial: 1, Playlist: signal.Playlist{Name: "duel", Players: 2, MinPlayers: 2, Teams: 1, PatienceMs: 10_000, TimeoutMs: 60_000}}
	aloneAndInACluster(t, func(t *testing.T, a, b, c *node) {
		a.connect("ann", home, create, search)
		_, err := c.Drain(t.Context(), Drain{Node: a.server.Node()})
		require.NoError(t, err)
		if a == b {
			a.server.Cordon(false)
		}
		found := b.connect("bob", campus, create, search).seen().found
		require.NotEmpty(t, found.Code, "a drain ends no search")
		unsigned := b.connect("", campus, signal.Join{Version: signal.Version, Code: found.Code, Token: found.Token, Record: found.Record, Claim: 1})
		assert.Equal(t, signal.Subject("bob"), unsigned.seen().roster.Members[1].Subject)
		c.give(banOf("bob"))
		assert.Equal(t, signal.Banned, unsigned.cause())
	})
}

func TestSpectatorsSeatsAreNoFreeSlots(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, open := start(t, Options{}), create
		open.LateJoin = true
		watching := joining(n.connect("ann", home, open).code())
		watching.Spectate = true
		for range signal.MaxMembers - 2 {
			n.connect("fan", home, watching)
		}
		assert.EqualValues(t, 2, n.connect("bob", campus, list).seen().page.Rooms[0].MaxPlayers)
	})
}

func TestBadOrdersAreRefusedByName(t *testing.T) {
	address := netip.MustParsePrefix(home + "/32")
	for want, order := range map[string]server.Order{
		"kind is":              {Kind: "kick", Subject: "bob"},
		"one subject, one":     {Kind: server.OrderBan, Subject: "bob", Address: address},
		"a ban is on":          {Kind: server.OrderBan, Code: "ABC234"},
		"is no room code":      {Kind: server.OrderClose, Code: "WORLD1"},
		"hexadecimal":          {Kind: server.OrderReserve, Code: "ABC234", HostKey: "secret"},
		"only a reservation":   {Kind: server.OrderClose, Code: "ABC234", HostKey: "0123456789abcdef"},
		"ended already":        {Kind: server.OrderBan, Subject: "bob", Until: time.Unix(1, 0)},
		"a reason is one line": {Kind: server.OrderBan, Subject: "bob", Reason: "two\nlines"},
		"a subject is 1 to":    {Kind: server.OrderBan, Subject: "bob\x1b"},
	} {
		err := checkOrder(&order, time.Unix(2, 0))
		assert.ErrorIs(t, err, ErrInvalid)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzBook(f *testing.F) {
	f.Add([]byte(`{"format":1,"orders":[{"kind":"ban","address":"::/0"},{"kind":"reserve","code":"x"}]}`))
	s, err := server.New(server.Options{})
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, data []byte) {
		b, err := decodeBook(data)
		if err == nil {
			require.Equal(t, bookFormat, b.Format)
			s.Enforce(b.Orders)
		}
	})
}
