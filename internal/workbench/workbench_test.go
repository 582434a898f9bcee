package workbench

import (
	"bytes"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/fixed"
)

type sums struct {
	Seed  uint64
	Total [8]int32
}

type sumRules struct{ rules.Defaults[sums] }

var held = rules.Packed[uint8]()

func (sumRules) Spec() rules.Spec {
	return rules.Spec{Name: "sums", MaxPlayers: 8, Netcode: rules.Resilient, Held: held}
}

func (sumRules) New(s rules.Setup, _ *rules.Events) (*sums, error) { return &sums{Seed: s.Seed}, nil }

func (sumRules) Step(g *sums, in rules.PlayerInputs, _ *rules.Events) {
	for slot, input := range in.Inputs {
		g.Total[slot] += int32(held.Read(input.Held))
	}
}

// lengthScreen holds the length of its line of input.
type lengthScreen struct{ client *coop.Client[sums] }

func (s lengthScreen) Update(input string, hear func(coop.Event)) {
	for e := range s.client.Update(coop.Controls{Held: uint8(len(input))}) {
		hear(e)
	}
}

func (s lengthScreen) Draw(Surface, time.Duration) { s.client.View(func(coop.Frame[sums]) {}) }

// play gives each action a second.
func play(t *testing.T, first int, actions ...Action) *Bench[sums] {
	b := New(Game[sums]{
		Rules: sumRules{}, Options: func() coop.Options { return coop.Options{} }, Host: func() coop.HostOptions { return coop.HostOptions{Password: "x"} },
		NewScreen: func(c *coop.Client[sums]) Screen { return lengthScreen{c} },
	}, 7)
	for range first - 1 {
		require.NoError(t, b.Do(Action{Kind: ActionAdd}))
	}
	for _, a := range append([]Action{{Kind: ActionAdd}}, actions...) {
		require.NoError(t, b.Do(a))
		for range 64 {
			b.Frame(nil)
		}
	}
	return b
}

func TestTheSameActionsLeadToTheSameMoment(t *testing.T) {
	actions := []Action{
		{Kind: ActionLink, Player: 1, Link: Link{DelayMs: 60, LossPercent: 10, Kbits: 500}},
		{Kind: ActionInput, Player: 1, Input: "abc"},
		{Kind: ActionAdd},
		{Kind: ActionInput, Player: 3, Input: "a"},
		{Kind: ActionKill},
		{Kind: ActionLink, Player: 2, Link: Link{Cut: true}},
		{Kind: ActionLink, Player: 2},
		{Kind: ActionInput}, {Kind: ActionInput}, {Kind: ActionInput}, {Kind: ActionInput},
	}
	b, again := play(t, 3, actions...), play(t, 3, actions...)
	open := []string{"/Total"}
	assert.Equal(t, b.Tree(3, open), again.Tree(3, open))
	state := b.players[3].client.Debug().State
	assert.True(t, state.Total[1] > 0 && state.Total[3] > 0 && state.Total[0] == 0, "%v", state)

	var phases []string
	hosts := 0
	for _, s := range b.Statuses() {
		phases = append(phases, s.Phase)
		if s.Hosts {
			hosts++
		}
	}
	assert.Equal(t, []string{"killed", "running", "running", "running"}, phases)
	assert.Equal(t, 1, hosts)
	assert.Positive(t, b.Statuses()[2].Rollbacks)
	recorded, err := replay.Read(bytes.NewReader(b.Recording(1)))
	require.NoError(t, err)
	assert.InDelta(t, int(b.Statuses()[1].Step), int(recorded.Last), 60)
	assert.Error(t, b.Do(Action{Kind: ActionKill, Player: 4}))
}

func TestOnlyAWrongGuessCountsAsARollback(t *testing.T) {
	far, same, other := Action{Kind: ActionLink, Player: 1, Link: Link{DelayMs: 60}}, Action{Kind: ActionInput}, Action{Kind: ActionInput, Input: "a"}
	rollbacks := func(actions ...Action) int { return play(t, 2, actions...).Statuses()[1].Rollbacks }
	before := rollbacks(far, same)
	assert.Equal(t, before, rollbacks(far, same, same, same))
	assert.Equal(t, before+1, rollbacks(far, same, other, other))
}

func TestATreeShowsOnlyWhatIsOpen(t *testing.T) {
	type ring struct{ next *ring }
	state := struct {
		at    fixed.Vec
		ring  *ring
		tiles []uint8
		names map[int]any
		none  any
	}{fixed.Vec{X: fixed.One / 2}, &ring{}, make([]uint8, 1_000_000), map[int]any{10: "b", 9: "a"}, nil}
	state.ring.next = state.ring
	state.tiles[10_203] = 7
	nodes := tree{[]string{"/ring", "/ring/next", "/names", "/tiles", "/tiles/10000+10000", "/tiles/10000+10000/10200+100"}}.children("", reflect.ValueOf(state))

	assert.Equal(t, "0.5, 0", nodes[0].Value)
	assert.Equal(t, []Node{{Path: "/ring/next/next", Name: "next", Value: "workbench.ring", Branch: true}}, nodes[1].Children[0].Children)
	require.Len(t, nodes[2].Children, maxChildren)
	tile := nodes[2].Children[1].Children[2].Children[3]
	assert.Equal(t, []string{"10203", "7"}, []string{tile.Name, tile.Value})
	assert.Equal(t, []Node{{Path: "/names/9", Name: "9", Value: `"a"`}, {Path: "/names/10", Name: "10", Value: `"b"`}}, nodes[3].Children)
	assert.Equal(t, "nil", nodes[4].Value)
}
