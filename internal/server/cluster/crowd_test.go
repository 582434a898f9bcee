package cluster

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal"
)

// TestACrowdInAStorm has players come, search and go while the faults last. Afterwards each
// must be where it meant to be, and once they have all left no node may hold anything.
func TestACrowdInAStorm(t *testing.T) {
	for seed := range max(1, *storms/4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			c := &crowd{world: newWorld(t, seed, 3), seats: map[*client]*client{}}
			c.weather()
			c.checkRooms()
			c.checkMatches()
			c.checkNothingIsLeft()
		})
	}
}

type crowd struct {
	*world

	// hosts have public rooms, which guests join.
	hosts, guests []*client
	// searchers have a room each, and seats are what they hold in their matches.
	searchers []*client
	seats     map[*client]*client
}

func (c *crowd) weather() {
	c.balanced = c.random.IntN(2) == 0
	for range 6 {
		mend := c.breakSomething(c.anyNode())
		c.bustle(time.Duration(c.random.Int64N(int64(10 * time.Second))))
		mend()
		c.bustle(time.Duration(c.random.Int64N(int64(8 * time.Second))))
	}
	// The seats of those whose Welcome or Leave was lost have to expire.
	for end := c.now + seatsEnd; c.now < end; c.run(50 * beat) {
		c.followUp()
	}
}

const seatsEnd = 70 * time.Second

var patient = signal.Create{Version: signal.Version, Game: "g", GraceSeconds: 50, Migrate: true, LateJoin: true}

func (c *crowd) bustle(d time.Duration) {
	for end := c.now + d; c.now < end; c.run(time.Duration(1+c.random.IntN(60)) * beat) {
		c.followUp()
		switch roll := c.random.IntN(24); {
		case roll == 0:
			public := patient
			public.Listing.Public = true
			c.hosts = append(c.hosts, c.dial(c.anyNode(), public))
		case roll < 3:
			if host := c.anyOf(c.hosts); host != nil {
				c.guests = append(c.guests, c.dial(c.anyNode(), joining(host.Code)))
			}
		case roll < 4:
			if guest := c.anyOf(c.guests); guest != nil {
				guest.leave()
			}
		case roll < 7:
			c.searchers = append(c.searchers, c.dial(c.anyNode(), patient))
		case roll < 8:
			if searcher := c.anyOf(c.searchers); searcher != nil && c.seats[searcher] == nil {
				searcher.leave()
			}
		case roll < 9:
			c.dial(c.anyNode(), signal.List{Version: signal.Version, Game: "g"})
		}
	}
}

// anyOf returns one that is in its room, or nil.
func (c *crowd) anyOf(clients []*client) *client {
	if clients = slices.DeleteFunc(slices.Clone(clients), func(o *client) bool { return !o.in || o.left }); len(clients) > 0 {
		return clients[c.random.IntN(len(clients))]
	}
	return nil
}

// followUp has each searcher ask until it has a match, and then go there.
func (c *crowd) followUp() {
	for _, s := range c.searchers {
		switch found := all[signal.Found](s); {
		case !s.in || s.left || c.seats[s] != nil:
		case len(found) > 0:
			join := joining(found[0].Code)
			join.Token, join.Record = found[0].Token, found[0].Record
			c.seats[s] = c.dial(c.anyNode(), join)
			c.seats[s].deaf = true // or it would vouch for a host that never came
		case s.Search.Serial == 0 || s.Search.Outcome == signal.OutcomeDropped:
			again := search(2)
			again.Serial = s.Search.Serial + 1
			s.say(again)
		}
	}
}

// staying returns those that were ever in their room, and have not chosen to leave.
func staying(clients []*client) []*client {
	return slices.DeleteFunc(slices.Clone(clients), func(c *client) bool { return c.Members == nil || c.left })
}

func (c *crowd) checkRooms() {
	for _, o := range slices.Concat(c.hosts, c.guests, c.searchers) {
		if o.Members == nil && o.ended != "" {
			assert.Contains(c, append(passing, signal.Full), o.ended, "a newcomer to %q is told to give up", o.join.Code)
		}
	}
	var codes []signal.Code
	for _, host := range staying(c.hosts) {
		guests := slices.DeleteFunc(staying(c.guests), func(g *client) bool { return g.Code != host.Code })
		c.awaitWhole(time.Second, append(guests, host)...)
		codes = append(codes, host.Code)
	}
	assert.ElementsMatch(c, codes, c.list(c.anyNode()))
}

func (c *crowd) checkMatches() {
	waiting := 0
	for _, s := range staying(c.searchers) {
		require.Empty(c, s.ended)
		if c.seats[s] == nil {
			waiting++
			continue
		}
		// One that was kept from its match for too long has lost its seat.
		assert.Contains(c, []signal.Cause{"", signal.UnknownSeat, signal.UnknownCode}, c.seats[s].ended)
		if seat := c.seats[s]; seat.Members != nil {
			assert.True(c, seat.in && seat.Host != 0, "seat %d of match %s ended with %q", seat.Self, seat.Code, seat.ended)
		}
		for _, found := range all[signal.Found](s) {
			assert.Equal(c, c.seats[s].join.Code, found.Code, "it is matched twice")
		}
	}
	assert.Less(c, waiting, 2, "parties that could play each other still wait")
}

func (c *crowd) checkNothingIsLeft() {
	for _, o := range c.clients {
		o.leave()
	}
	c.run(15 * time.Second)
	for _, s := range c.living() {
		rooms, members := s.Counts()
		assert.Zero(c, rooms+members+s.opened["somewhere"])
		assert.Empty(c, s.claims.byCode)
		assert.Zero(c, len(s.router.entering)+len(s.tunnels.forwarded)+len(s.tunnels.visitors)+len(s.liveness.suspects)+len(s.claims.openers)+len(s.claims.unwritten))
		_, waits := s.hub.Next()
		assert.False(c, waits)
	}
}
