package round_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "github.com/coopkit/coopkit/internal/seeded"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/round"
)

// pair gives each call to a round and to the model.
type pair struct {
	r   round.Round
	m   model
	out rules.Events
	// ends holds every reason that a round was over for.
	ends round.Reason
}

var anySlot = rapid.Map(rapid.IntRange(0, slots-1), func(i int) rules.Slot { return rules.Slot(i) })

func (p *pair) call(t *rapid.T) {
	r, m, out, slot := &p.r, &p.m, &p.out, anySlot.Draw(t, "slot")
	switch rapid.SampledFrom([]string{
		"step", "start", "ready", "allReady", "step", "complete", "leave", "joinLobby", "leaveLobby", "joinCheck", "duration", "off", "stop",
	}).Draw(t, "call") {
	case "joinLobby":
		require.ErrorIs(t, r.JoinLobby(slot, out), m.joinLobby(slot))
	case "leaveLobby":
		require.ErrorIs(t, r.LeaveLobby(slot, out), m.leaveLobby(slot))
	case "start":
		further := rapid.SliceOfN(anySlot, 0, 3).Draw(t, "further")
		require.ErrorIs(t, r.Start(out, further...), m.start(further))
	case "joinCheck":
		require.Equal(t, m.move(slot, outside, unready), r.JoinCheck(slot))
	case "ready":
		require.Equal(t, m.move(slot, unready, ready), r.Ready(slot))
	case "allReady":
		for slot := range r.Awaited.All() {
			require.Equal(t, m.move(slot, unready, ready), r.Ready(slot))
		}
	case "complete":
		require.Equal(t, m.complete(slot), r.Complete(slot, out))
	case "leave":
		require.Equal(t, m.leave(slot), r.Leave(slot, out))
	case "duration":
		steps := rules.Step(rapid.IntRange(0, 4).Draw(t, "steps"))
		m.setDuration(steps)
		r.SetDuration(steps, out)
	case "off":
		r.Off = round.Reason(rapid.IntRange(0, 31).Draw(t, "off"))
		m.off = r.Off
	case "stop":
		m.stop = m.phase != round.Idle
		require.Equal(t, m.stop, r.Stop())
	case "step":
		in := p.drawStep(t, slot)
		change := r.Step(in, out)
		require.Equal(t, m.step(in), change)
		p.ends |= change.Reason
	}
}

// drawStep has a player come or go only in ways that the kit allows.
func (p *pair) drawStep(t *rapid.T, slot rules.Slot) rules.PlayerInputs {
	in := rules.Solo(0, rules.Input{Paused: rapid.IntRange(0, 3).Draw(t, "pause") == 3})
	who := p.m.players[slot]
	if !who.gone && rapid.IntRange(0, 2).Draw(t, "leaves") == 2 {
		who.gone = who.away || rapid.Bool().Draw(t, "final")
		who.away, in.Left = true, []rules.Departure{{Slot: slot, Final: who.gone}}
	}
	if who.away && rapid.Bool().Draw(t, "enters") {
		in.Joined = []rules.Player{{Slot: slot, Returning: !who.gone}}
	}
	return in
}

func (p *pair) compare(t *rapid.T) {
	r, m := &p.r, &p.m
	require.Equal(t, m.events, append([]rules.Event(nil), p.out.Take()...))
	m.events = nil
	require.Equal(t, m.phase, r.Phase)
	require.Equal(t, m.timer(), r.Timer)
	require.Equal(t,
		[...]round.Set{m.who(inLobby), m.who(unready, ready), m.who(unready), m.who(inGame)},
		[...]round.Set{r.Lobby, r.Check, r.Awaited, r.Active})
	for slot := range rules.Slot(slots) {
		require.Equal(t, m.status(slot), r.Status(slot))
	}
}

// requireAnEnd takes a copy, turns its ends on, and tries each way to one.
func requireAnEnd(t *rapid.T, from round.Round) {
	from.Off = 0
	ends := func(how string, within rules.Step, act func(*round.Round, rules.Slot) []rules.Departure) {
		r := from
		for range within {
			var in rules.PlayerInputs
			for slot := range (r.Check | r.Active).All() {
				in.Left = append(in.Left, act(&r, slot)...)
			}
			r.Step(in, nil)
		}
		require.Equal(t, round.Idle, r.Phase, "when %s, from %+v", how, from)
	}
	ends("all go away", 1, func(_ *round.Round, slot rules.Slot) []rules.Departure { return []rules.Departure{{Slot: slot}} })
	ends("all complete", 2, func(r *round.Round, slot rules.Slot) []rules.Departure {
		r.Ready(slot)
		r.Complete(slot, nil)
		return nil
	})
	if left, timed := from.TimeLeft(); timed || from.Phase == round.Loading && from.Timer.Next > 0 {
		ends("time passes", 1+max(left, from.Timer.Next), func(r *round.Round, slot rules.Slot) []rules.Departure {
			r.Ready(slot)
			return nil
		})
	}
}

func TestAnyOrderOfCallsMatchesTheModelAndNoRoundHangs(t *testing.T) {
	var ends round.Reason
	rapid.Check(t, func(t *rapid.T) {
		var p pair
		for range 150 {
			p.call(t)
			p.compare(t)
			requireAnEnd(t, p.r)
		}
		ends |= p.ends
	})
	assert.Equal(t, "stopCalled|checkEmptied|allCompleted|allGone|timeUp", ends.String(), "the calls reach every end")
}
