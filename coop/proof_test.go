package coop_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/signal"
)

// named is an endpoint that reaches the table's server under some name.
type named struct {
	coop.Rooms
	name string
}

func (n named) ServerName() string { return n.name }

// A server that passes on all that a player says is, to the host, one more name of its own.
func TestAProofThatAnotherServerPassesOnIsRefused(t *testing.T) {
	tb := lobbyOf(t, 1, resilient)
	told := false
	rooms := &watched{Rooms: tb.Network.NewEndpoint(), alter: func(m signal.Message) signal.Message {
		if roster, ok := m.(signal.Roster); ok && len(roster.Members) == 2 && !told {
			told = true // in place of a roster that the next makes up for
			return signal.Names{Names: []string{"localhost:8080", "192.168.1.5:8080", "game.example"}, Public: true}
		}
		return m
	}}
	host := tb.Add(resilient, coop.Options{Identity: ada, Rooms: named{rooms, "localhost:8080"}})
	host.Host(coop.HostOptions{})
	tb.Advance(time.Second)
	come := func(identity coop.Identity, name string) *player {
		p := tb.Add(resilient, coop.Options{Identity: identity, Rooms: named{tb.Network.NewEndpoint(), name}})
		p.Join(string(host.Lobby().Code), coop.JoinOptions{})
		tb.Advance(5 * time.Second)
		return p
	}
	come(bo, "192.168.1.5:8080")
	for _, name := range []string{"other.example:443", "192.168.1.66:8080"} {
		turnedAway(t, come(cy, name), "another server")
	}
	assert.Equal(t, keysOf(ada, bo), lobbyKeys(host))
}
