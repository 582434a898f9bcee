package round_test

import (
	"fmt"
	"maps"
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
