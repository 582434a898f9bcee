package coop_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
)

// land is a large state that no compression shrinks.
type land struct {
	marks []uint16
	soil  []byte
	notes string
	mines []*mine
}

type mine struct{ ore int32 }

type landRules struct {
	rules.Defaults[land]
	netcode rules.Netcode
	size    int
	// fault, if set, strikes on step 23.
	fault func(*land)
}

func (r landRules) Spec() rules.Spec {
	return rules.Spec{Name: "land", Netcode: r.netcode, StepRate: 10, HashInterval: 10}
}

func (r landRules) New(rules.Setup, *rules.Events) (*land, error) {
	l := &land{soil: make([]byte, r.size), mines: []*mine{{}, {}}}
	_, _ = rand.NewChaCha8([32]byte{}).Read(l.soil)
	return l, nil
}

func (r landRules) Step(l *land, in rules.PlayerInputs, _ *rules.Events) {
	l.soil[int(in.Step)*4099%r.size]++
	if in.Step == 23 && r.fault != nil {
		r.fault(l)
	}
}

// landTable starts a run of three, of whom one has a fault.
func landTable(t *testing.T, sound landRules, link cooptest.Conditions, odd int, fault func(*land)) *cooptest.Table[land] {
	rulesOf := func(player int) landRules {
		r := sound
		if player == odd {
			r.fault = fault
		}
		return r
	}
	tb := cooptest.NewTable(t, rulesOf(0), cooptest.TableOptions{Players: 1, Conditions: link})
	for player := 1; player < 3; player++ {
		tb.Add(rulesOf(player), coop.Options{}).Join(string(tb.Code), coop.JoinOptions{})
		tb.Until("it is linked", func() bool {
			players := tb.Players[0].Lobby().Players
			return len(players) > player && players[player].Linked
		})
	}
	tb.Start()
	return tb
}

// shiftAndMine moves all the soil in the saved form, and changes what lies after it.
func shiftAndMine(l *land) { l.marks, l.mines[1].ore = []uint16{7}, 5 }

func TestALargeStateIsExplainedAndHealedByItsDifferences(t *testing.T) {
	for _, c := range []struct {
		size int
		link cooptest.Conditions
		odd  []int
	}{
		{1 << 20, awfulLink, []int{0, 2}},
		{17 << 20, cooptest.Conditions{Delay: 50 * ms}, []int{2}},
	} {
		for _, odd := range c.odd {
			t.Run(fmt.Sprint(c.size, " bytes, odd slot ", odd), func(t *testing.T) {
				c.link.Bandwidth = mbit // the whole state would take 8 s a megabyte
				tb := landTable(t, landRules{netcode: rules.Resilient | rules.Healing, size: c.size}, c.link, odd, shiftAndMine)
				tb.Play(30)
				took := tb.Until("it is healed", func() bool { return len(eventsIn[coop.Resynced](tb.Players[odd].Events)) > 0 })
				t.Log(took)
				assert.Less(t, took, 8*time.Second)

				tb.Play(tb.Players[odd].Stats().Step + 30)
				for _, p := range tb.Players {
					reports := eventsIn[coop.Desynced](p.Events)
					require.Len(t, reports, 1)
					assert.EqualValues(t, 24, reports[0].Latest)
					assert.Equal(t, []replay.Field{{Path: "marks", Sound: "nil", Odd: "[7]"}, {Path: "mines[1].ore", Sound: "0", Odd: "5"}}, reports[0].Comparison.Fields)
					assert.Nil(t, p.State().marks)
				}
			})
		}
	}
}

func flood(l *land) {
	for i := len(l.soil) / 8; i < len(l.soil); i++ {
		l.soil[i] ^= 1
	}
}

func TestAStateThatDiffersThroughoutIsExplainedByItsStart(t *testing.T) {
	tb := landTable(t, landRules{size: 8 << 20}, poorLink, 1, flood)
	tb.Play(29)
	host := tb.Players[0]
	assert.Less(t, tb.Until("the report", func() bool { return host.Failed().Reason != "" }), 4*time.Second)
	compared := host.Failed().Desync.Comparison
	assert.True(t, compared.More)
	assert.Len(t, compared.Fields, 32)
	assert.Equal(t, "soil[1048576]", compared.Fields[0].Path)
}

func TestALongStringThatDiffersThroughoutIsNamed(t *testing.T) {
	tb := landTable(t, landRules{size: 200_000}, goodLink, 1, func(l *land) { l.notes = fmt.Sprintf("%X", l.soil) })
	host := tb.Players[0]
	tb.Until("the report", func() bool { return host.Failed().Reason != "" })
	assert.Equal(t, "notes", host.Failed().Desync.Comparison.Fields[0].Path)
}

func TestAStateThatDiffersThroughoutIsHealedHoweverLongThatTakes(t *testing.T) {
	for odd := range 2 {
		tb := landTable(t, landRules{netcode: rules.Resilient | rules.Healing, size: 1 << 20}, cooptest.Conditions{Delay: 50 * ms, Bandwidth: mbit / 3}, odd, flood)
		took := tb.Until("it is healed", func() bool { return len(eventsIn[coop.Resynced](tb.Players[odd].Events)) > 0 })
		assert.Greater(t, took, 25*time.Second)
		tb.Play(tb.Players[odd].Stats().Step + 30)
		assert.Len(t, eventsIn[coop.Desynced](tb.Players[2].Events), 1)
	}
}
