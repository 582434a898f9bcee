package coop_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

var sofa = []coop.LocalPlayer{{Name: "Kit", Pick: "blue"}}

// secondPlays checks that a machine's second player has input of its own, on every peer.
func secondPlays(t *testing.T, tb *table, p *player, peers ...*player) {
	t.Helper()
	slots, before := latest[coop.Started](p).Slots, p.State()
	require.Len(t, slots, 2)
	p.Held, p.CouchHeld = testgame.Held{Walk: -1}, []any{testgame.Held{Walk: 1}}
	p.Local(1).Control(coop.Controls{Pressed: testgame.ButtonCount | testgame.ButtonOffer})
	require.NoError(t, p.Local(1).Command(testgame.Command{Text: "second"}))
	tb.Advance(time.Second)
	assert.Equal(t, slots[1], latest[testgame.Offered](p).Slot, "an event for the second player reaches its machine")
	require.NoError(t, p.Local(1).Answer(testgame.Answer{Offer: uint16(len(before.Players[slots[1]].Options)), Option: 2}))
	tb.Advance(time.Second)
	for _, peer := range append(peers, p) {
		first, second := peer.State().Players[slots[0]], peer.State().Players[slots[1]]
		was := before.Players[slots[1]]
		assert.Less(t, first.X, before.Players[slots[0]].X-30)
		assert.Greater(t, second.X, was.X+30)
		assert.Equal(t, before.Players[slots[0]].Presses, first.Presses)
		assert.Equal(t, was.Presses+1, second.Presses)
		assert.Equal(t, append(was.Commands, "second"), second.Commands)
		assert.Equal(t, append(was.Options, 2), second.Options)
		assert.Empty(t, first.Options)
	}
	p.Held, p.CouchHeld = nil, nil
}

func TestEachPlayerOnACouchHasItsOwnPickControlsAndAnswers(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		tb := lobbyOf(t, 2, r)
		host, guest := tb.Players[0], tb.Players[1]
		require.NoError(t, host.SetCouch(coop.LocalPlayer{Pick: "green"}))
		require.NoError(t, guest.SetCouch(sofa...))
		tb.Advance(time.Second)
		var lines []string
		for _, p := range guest.Lobby().Players {
			lines = append(lines, p.Name+"/"+p.Pick)
		}
		assert.Equal(t, []string{"Host/", "Host (2)/green", "Guest 2/", "Kit/blue"}, lines)

		tb.Start()
		assert.Equal(t, []rules.Slot{2, 3}, latest[coop.Started](guest).Slots)
		assert.Equal(t, "blue", host.State().Players[3].Pick)
		secondPlays(t, tb, guest, host)
		secondPlays(t, tb, host, guest)

		guest.Leave()
		tb.Advance(time.Second)
		g := host.State()
		assert.Equal(t, rules.Quit, g.Players[3].Left)
		assert.Equal(t, g.Players[2].LeftAt, g.Players[3].LeftAt)
	})
}

func TestACouchPlaysOfflineAndHasALimit(t *testing.T) {
	tb := emptyTable(t, testgame.Rules{})
	p := tb.Add(testgame.Rules{}, coop.Options{})
	p.Host(coop.HostOptions{Offline: true, Couch: sofa})
	tb.Advance(100 * ms)
	require.ErrorContains(t, p.SetCouch(make([]coop.LocalPlayer, 8)...), "9 players at one machine, where the most is 8")
	p.Start()
	tb.Advance(100 * ms)
	secondPlays(t, tb, p)
}

func TestACouchJoinsLateComesBackAndTakesOver(t *testing.T) {
	r := testgame.Rules{Netcode: rules.Resilient, MaxPlayers: 5}
	tb := runOf(t, 2, r)
	late := enter(tb, r, coop.JoinOptions{Couch: sofa})
	assert.Equal(t, []rules.Slot{2, 3}, latest[coop.Started](late).Slots)
	secondPlays(t, tb, late, tb.Players[0])
	assert.Equal(t, "the run has no free slot", fails(t, tb, enter(tb, r, coop.JoinOptions{Couch: sofa}), coop.ReasonLeftOut).Message)

	late.Kill()
	back := enter(tb, r, coop.JoinOptions{Token: late.Token()})
	assert.Equal(t, []rules.Slot{2, 3}, latest[coop.Started](back).Slots)
	secondPlays(t, tb, back, tb.Players[0])

	tb.Players[0].Kill()
	tb.Advance(5 * time.Second)
	tb.Players[1].Kill()
	tb.Advance(5 * time.Second)
	require.Equal(t, rules.Slot(2), back.Stats().Host)
	secondPlays(t, tb, back)

	back.Press(testgame.ButtonFinish)
	tb.Until("the run ends", func() bool { return back.Phase() == coop.PhaseEnded })
	back.Rematch()
	tb.Advance(time.Second)
	assert.Equal(t, "Kit", back.Lobby().Players[1].Name, "the seat keeps its couch for the next run")
}

func TestACouchsLargeCommandsAndPredictionsAreEachPlayersOwn(t *testing.T) {
	r := variant{Rules: testgame.Rules{Netcode: rules.Resilient}, spec: func(s *rules.Spec) { s.Command = rules.CBOR[testgame.Command](8 << 10) }}
	tb := cooptest.NewTable(t, r, cooptest.TableOptions{Conditions: cooptest.Conditions{Delay: 80 * ms}})
	guest := tb.Players[1]
	require.NoError(t, guest.SetCouch(sofa...))
	tb.Advance(time.Second)
	tb.Start()
	tb.Play(120)
	look(t, guest)
	guest.Local(1).Control(coop.Controls{Pressed: testgame.ButtonCount})
	tb.Advance(2 * cooptest.FrameInterval)
	f := look(t, guest)
	assert.Equal(t, []int{0, 1, 0}, []int{f.Current.Players[1].Presses, f.Current.Players[2].Presses, f.Confirmed.Players[2].Presses})

	require.NoError(t, guest.Local(1).Command(testgame.Command{Text: strings.Repeat("x", 5000)}))
	require.NoError(t, guest.Command(testgame.Command{Text: "small"}))
	tb.Advance(3 * time.Second)
	g := tb.Players[0].State()
	assert.Equal(t, []string{"small"}, g.Players[1].Commands)
	assert.Len(t, g.Players[2].Commands, 1)
}

func TestMatchmakingAndThePublicListCountACouch(t *testing.T) {
	inBothPresets(t, func(t *testing.T, a *arena) {
		pair, one, two := a.party(1), a.party(1), a.party(1)
		require.NoError(t, pair[0].SetCouch(sofa...))
		require.NoError(t, pair[0].SetListing(true, nil))
		a.Advance(200 * ms)
		page, err := browse(a.table, one[0])
		require.NoError(t, err)
		assert.EqualValues(t, 2, page.Rooms[0].Players)

		a.search(coop.Playlist{Players: 2, Teams: 2}, pair)
		a.searchEnds(coop.SearchUnfillable, pair...)
		a.search(coop.Playlist{Players: 4, Teams: 2, Patience: time.Hour}, pair, one, two)
		a.playing(pair[0], one[0], two[0])
		g, slots := pair[0].State(), latest[coop.Started](pair[0]).Slots
		require.Len(t, g.Players, 4)
		assert.Equal(t, g.Players[slots[0]].Team, g.Players[slots[1]].Team)
		assert.Equal(t, teamOf(one[0]), teamOf(two[0]))
	})
}

func TestASaveGivesACouchItsOwnSlotsBack(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		identities := []coop.Identity{cooptest.NewIdentity("ada"), cooptest.NewIdentity("bo")}
		tb := cooptest.NewTable(t, r, cooptest.TableOptions{Conditions: near, Identities: identities})
		require.NoError(t, tb.Players[0].SetCouch(sofa...))
		tb.Advance(time.Second)
		tb.Start()
		tb.Play(30)
		kept := saveOf(t, tb.Players[1])
		tb.Advance(100 * ms)

		next := emptyTable(t, r)
		bo := open(next, next.Add(r, coop.Options{Identity: identities[1]}), coop.HostOptions{Resume: kept})
		ada := next.Add(r, coop.Options{Identity: identities[0]})
		ada.Join(string(next.Code), coop.JoinOptions{Couch: sofa})
		next.Advance(time.Second)
		bo.Start()
		next.Advance(time.Second)
		assert.Equal(t, []rules.Slot{0, 1}, latest[coop.Started](ada).Slots)
		secondPlays(t, next, ada, bo)
	})
}
