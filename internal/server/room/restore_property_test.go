package room_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/coopkit/coopkit/signal"
)

// chronicle is one room through any number of servers.
type chronicle struct {
	*world

	// copies holds each client as it was at many moments: who might come back.
	copies []*client
	ids    map[signal.MemberID]bool
	// hosts holds the one program that each term has had.
	hosts map[uint32][2]uint32
}

func newChronicle(t *rapid.T) *chronicle {
	c := &chronicle{world: newWorld(t, 0), ids: map[signal.MemberID]bool{1: true}, hosts: map[uint32][2]uint32{}}
	c.lasting().hears(true)
	c.note()
	return c
}

func (c *chronicle) seatedClients() []*client {
	return slices.DeleteFunc(slices.Clone(c.clients), func(c *client) bool { return !c.seated() })
}

func (c *chronicle) note() {
	for _, client := range c.seatedClients() {
		c.copies = append(c.copies, client.asItIs())
		if roster := client.roster; roster.Host != 0 {
			program := [2]uint32{uint32(roster.Host), roster.Members[0].Claim}
			if named, seen := c.hosts[roster.Term]; seen {
				require.Equal(c.t, named, program, "term %d had two hosts", roster.Term)
			}
			c.hosts[roster.Term] = program
		}
	}
}

// live does one thing that members do.
func (c *chronicle) live(t *rapid.T) {
	defer c.note()
	seated := c.seatedClients()
	if len(seated) == 0 {
		return
	}
	member := seated[rapid.IntRange(0, len(seated)-1).Draw(t, "member")]
	switch rapid.IntRange(0, 9).Draw(t, "act") {
	case 0, 1, 2:
		if newcomer := c.join(member, ""); newcomer.seated() {
			require.False(t, c.ids[newcomer.welcome.Self], "an id was given twice")
			c.ids[newcomer.hears(false).welcome.Self] = true
		}
	case 3:
		member.leave()
	case 4:
		if again := member.restart(); again.seated() {
			again.hears(false)
		}
	case 5:
		c.wait(rapid.SampledFrom([]time.Duration{time.Second, returnWait}).Draw(t, "time"))
	case 6:
		if other := seated[len(seated)-1]; other != member {
			member.say(kick(other))
		}
	default:
		member.say(anyMessage(t, member))
	}
}

func (c *chronicle) someCopies(t *rapid.T) (copies []*client) {
	for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(c.copies)-1), 1, 6).Draw(t, "copies") {
		copies = append(copies, c.copies[i])
	}
	return copies
}

// lasts returns what a roster says, but for who is away.
func lasts(roster signal.Roster) signal.Roster {
	roster.Members = slices.Clone(roster.Members)
	for i := range roster.Members {
		roster.Members[i].Away = false
	}
	return roster
}

func TestTheNewestRecordWinsInAnyOrderOfArrival(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := newChronicle(t)
		for range rapid.IntRange(0, 40).Draw(t, "acts") {
			c.live(t)
		}
		newest := c.copies[len(c.copies)-1]
		arrivals := rapid.Permutation(append(c.someCopies(t), newest)).Draw(t, "order")
		c.reboot()
		for _, was := range arrivals {
			// The room revises itself with each arrival, and as they repeat their choices.
			if back, line := was.reconnect(), newest.line(was.welcome.Self); back.seated() {
				back.hears(false).say(signal.Choose{Pick: line.Pick}).say(signal.SetReady{Ready: line.Ready})
			}
			c.wait(returnWait / 8)
		}
		require.Equal(t, lasts(newest.roster), lasts(newest.reconnect().roster))
	})
}

func TestNoIDOrTermIsGivenTwiceThroughAnyRestarts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := newChronicle(t)
		t.Repeat(map[string]func(*rapid.T){
			"live":      c.live,
			"live more": c.live,
			"reboot":    func(*rapid.T) { c.reboot() },
			"come back": func(t *rapid.T) {
				for _, was := range c.someCopies(t) {
					if back := was.reconnect(); back.seated() {
						require.GreaterOrEqual(t, back.hears(false).roster.Term, was.roster.Term, "a migration was undone")
					}
					c.note()
				}
			},
		})
		for _, client := range c.clients {
			client.leave()
		}
		c.wait(2 * grace)
		require.Zero(t, c.rooms())
	})
}

func TestAKickHoldsWheneverItsRecordArrives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := newChronicle(t)
		host := c.clients[0]
		kicked := c.join(host, "").hears(true)
		c.join(host, "").hears(true)
		c.note()
		witness := host.say(kick(kicked)).asItIs()

		for range rapid.IntRange(1, 3).Draw(t, "restarts") {
			c.reboot()
			for _, was := range c.someCopies(t) {
				was.reconnect()
			}
			for range rapid.IntRange(0, 10).Draw(t, "acts") {
				c.live(t)
			}
		}
		witness.reconnect()
		for _, was := range c.someCopies(t) {
			was.reconnect()
		}
		require.False(t, kicked.restart().seated())
		for _, client := range c.seatedClients() {
			require.False(t, client.sees(kicked.welcome.Self))
		}
	})
}
