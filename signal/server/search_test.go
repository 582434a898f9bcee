package server

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal"
)

func (c *client) search(serial uint32, players uint8) *client {
	c.say(signal.Search{Serial: serial, Playlist: signal.Playlist{Players: players, Teams: 1, MinPlayers: players, TimeoutMs: 5000}})
	return c
}

func (c *client) expectOutcome(outcome signal.Outcome, cause signal.Cause) {
	var state signal.SearchState
	for state.Outcome == "" {
		state = expect[signal.Roster](c).Search
	}
	require.Equal(c.t, outcome, state.Outcome)
	require.Equal(c.t, cause, state.Cause)
}

func TestTicketsAreLimitedForAsLongAsTheySearch(t *testing.T) {
	tripped := besideAnHonestRoom(t, Options{Limits: Limits{Tickets: 2, TicketsPerAddress: 1}}, func(t *testing.T, r *rig) {
		first := r.from(campus).enter(create).search(1, 4)
		expect[signal.Progress](first)
		second := r.from(campus).enter(create).search(1, 4)
		second.expectOutcome(signal.OutcomeDropped, signal.AddressFull)
		expect[signal.Progress](r.from(home).enter(create).search(1, 4))
		r.from(elsewhere).enter(create).search(1, 4).expectOutcome(signal.OutcomeDropped, signal.ServerFull)
		assert.Equal(t, 2, r.server.Stats().Tickets)

		first.expectOutcome(signal.OutcomeTimeout, "")
		time.Sleep(time.Second)
		expect[signal.Found](second.search(2, 1))
		stats := r.server.Stats()
		assert.Zero(t, stats.Tickets)
		assert.Equal(t, map[signal.Outcome]uint64{"found": 1, "timeout": 2, "dropped": 2, "cancelled": 0, "unfillable": 0}, stats.Searches)
		assert.InDelta(t, 0.25, stats.SearchSeconds, 1e-6, "a party of one waits for the queue's next pass")
	})
	assert.Equal(t, map[Guard]uint64{GuardTickets: 1, GuardAddressTickets: 1}, tripped)
}

func TestAnAddressWithNoRoomsLeftCostsNobodyAMatch(t *testing.T) {
	besideAnHonestRoom(t, Options{Limits: Limits{RoomsPerAddress: 2}}, func(_ *testing.T, r *rig) {
		full := r.from(campus).enter(create).search(1, 2)
		expect[signal.Progress](full)
		expect[signal.Found](r.from(home).enter(create).search(1, 2))
		expect[signal.Found](full)
	})
}

func TestKindsOfTwoBytesReplaceOnlyTheirOwn(t *testing.T) {
	var q queue
	for range 10 * backlog {
		q.push(item{frame: signal.Encode(signal.Progress{})})
	}
	for range 10 {
		q.push(item{frame: signal.Encode(signal.Found{})})
	}
	require.Len(t, q.items, backlog+1)
}
