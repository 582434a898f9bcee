package round_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/round"
)

func begun(t *testing.T, duration rules.Step, players ...rules.Slot) round.Round {
	var r round.Round
	r.SetDuration(duration, nil)
	require.NoError(t, r.Start(nil, players...))
	for _, slot := range players {
		r.Ready(slot)
	}
	require.True(t, r.Step(rules.PlayerInputs{}, nil).Began)
	return r
}

func TestEndsOnOneStepHaveAnOrder(t *testing.T) {
	r := begun(t, 1, 0)
	r.Complete(0, nil)
	everyoneLeaves := rules.PlayerInputs{Left: []rules.Departure{{Slot: 0}}}
	for _, want := range []round.Reason{round.AllCompleted, round.AllGone, round.TimeUp, 0} {
		left, stopped := r, r
		assert.Equal(t, want, left.Step(everyoneLeaves, nil).Reason)
		stopped.Stop()
		assert.Equal(t, round.StopCalled, stopped.Step(everyoneLeaves, nil).Reason)
		r.Off |= want
	}
}

func TestANewcomerInheritsNoPlace(t *testing.T) {
	r := begun(t, 0, 0, 1, 15)
	r.Complete(15, nil)
	r.Complete(1, nil)
	r.Step(rules.PlayerInputs{Left: []rules.Departure{{Slot: 15, Final: true}}, Joined: []rules.Player{{Slot: 15}}}, nil)
	assert.Equal(t, round.NotInRound, r.Status(15))
	assert.Equal(t, round.NotInRound, r.Status(rules.NoSlot))
	assert.Equal(t, map[int]rules.Slot{2: 1}, maps.Collect(r.Completed.All()))
	assert.Equal(t, 2, r.Active.Len())
}

func TestASlotThatNoRunHasChangesNothing(t *testing.T) {
	for _, slot := range []rules.Slot{rules.MaxSlots, rules.NoSlot} {
		var r round.Round
		assert.ErrorIs(t, r.JoinLobby(slot, nil), round.ErrNoPlayer)
		assert.ErrorIs(t, r.Start(nil, 0, slot), round.ErrNoPlayer)
		assert.Zero(t, r)
		require.NoError(t, r.Start(nil, 0))
		before := r
		assert.False(t, r.JoinCheck(slot) || r.Ready(slot) || r.Complete(slot, nil) || r.Leave(slot, nil))
		assert.Equal(t, before, r)
	}
}

func TestAQuietStepAllocatesNothing(t *testing.T) {
	r, in := begun(t, 1000, 0, 1), rules.Solo(0, rules.Input{})
	r.Complete(1, nil)
	var out rules.Events
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		r.Step(in, &out)
		r.SetDuration(1000, &out)
		for slot := range r.Active.All() {
			r.Ready(slot)
			_, _ = r.JoinLobby(slot, &out), r.Start(&out, slot)
		}
	}))
	assert.Equal(t, round.InGame, r.Phase)
}

func TestNames(t *testing.T) {
	assert.Equal(t, "in game, phase 9, loading", fmt.Sprintf("%v, %v, %v", round.InGame, round.Phase(9), round.InCheck))
}

func TestAPlayerQueuesForTheNextRound(t *testing.T) {
	r := begun(t, 0, 0, 1)
	var out rules.Events
	require.ErrorIs(t, r.JoinLobby(2, &out), round.ErrLobbyClosed)
	require.ErrorIs(t, r.LeaveLobby(2, &out), round.ErrLobbyClosed)
	require.ErrorIs(t, r.Queue(rules.NoSlot, &out), round.ErrNoPlayer)
	for _, slot := range []rules.Slot{1, 2, 2, 3, 4} {
		require.NoError(t, r.Queue(slot, &out))
	}
	require.NoError(t, r.LeaveLobby(3, &out))
	r.Step(rules.PlayerInputs{Left: []rules.Departure{{Slot: 4}}}, &out)
	assert.Equal(t, []rules.Event{
		round.LobbyPlayerAdded{Slot: 1}, round.LobbyPlayerAdded{Slot: 2}, round.LobbyPlayerAdded{Slot: 3}, round.LobbyPlayerAdded{Slot: 4},
		round.LobbyPlayerRemoved{Slot: 3}, round.LobbyPlayerRemoved{Slot: 4},
	}, out.Take())
	assert.Equal(t, []round.Status{round.Playing, round.InLobby}, []round.Status{r.Status(1), r.Status(2)})

	r.Complete(0, nil)
	require.True(t, r.Leave(1, nil), "it leaves the game, and stays in the queue")
	require.True(t, r.Step(rules.PlayerInputs{}, nil).Over, "nobody waits for those who have queued")
	require.NoError(t, r.Start(nil))
	assert.Equal(t, []rules.Slot{1, 2}, slices.Collect(r.Check.All()))
}

func TestAReadyCheckAwaitsOneWhoMayBeBack(t *testing.T) {
	away := func(awaits bool) round.Round {
		r := round.Round{AwaitsAway: awaits}
		require.NoError(t, r.Start(nil, 0, 1))
		r.Ready(0)
		r.Ready(1)
		assert.Equal(t, !awaits, r.Step(rules.PlayerInputs{Left: []rules.Departure{{Slot: 1}}}, nil).Began)
		return r
	}
	assert.Equal(t, 1, away(false).Active.Len())

	r := away(true)
	assert.False(t, r.Ready(1), "it cannot be ready while it is away")
	assert.False(t, r.Step(rules.PlayerInputs{Joined: []rules.Player{{Slot: 1, Returning: true}}}, nil).Began)
	assert.True(t, r.Ready(1))
	assert.True(t, r.Step(rules.PlayerInputs{}, nil).Began)
	assert.Equal(t, 2, r.Active.Len())

	r = away(true)
	assert.True(t, r.Step(rules.PlayerInputs{Left: []rules.Departure{{Slot: 1, Final: true}}}, nil).Began)
	r.Stop()
	r.Step(rules.PlayerInputs{}, nil)
	assert.True(t, r.AwaitsAway, "it holds for the next round")
}
