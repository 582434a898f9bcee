package flow_test

import (
	"io"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
)

var amongStrangers = flow.Options{Setup: flow.Setup{Search: &coop.SearchOptions{}}}

func TestTheJourneyTwiceOnFakes(t *testing.T) {
	k := newFake(t, amongStrangers)
	k.Request(flow.EventParty)
	party := k.seat
	for range 2 {
		require.True(t, k.Deploy())
		assert.Equal(t, "Found 1 of 4 players", k.Snapshot().Status)
		k.bring(t, flow.StateAfterAction)
	}
	k.Request(flow.EventToLobby)
	back := []string{"toLobby:lobby"}
	assert.Equal(t, slices.Concat([]string{"ready:mainMenu", "party:party", "play:lobby"}, oneMatch, back, oneMatch, back), k.trail())
	assert.Equal(t, party, k.seat)
	assert.Equal(t, 2, k.calls["begin"])
	assert.Len(t, k.paid, 2)
	assert.Len(t, newsOf[flow.Countdown](&k.screens), 2*(3+5))
	assert.Len(t, newsOf[flow.Search](&k.screens), 2)
}

func TestAFailureAtEachStageOnFakes(t *testing.T) {
	lost := &coop.Failed{Reason: coop.ReasonHostLost, Message: "gone"}
	drop := func(k *fake) { k.seat.Failure = lost; k.read(); k.ReturnToParty() }
	end := func(reason coop.SearchReason) func(*fake) {
		return func(k *fake) { k.search = coop.SearchStatus{Ended: &coop.SearchEnded{Reason: reason, Message: "no"}} }
	}
	for _, c := range []struct {
		in              flow.State
		inject          func(*fake)
		last            string
		kind            flow.FaultKind
		begins, reports int
	}{
		{"matchmaking", end(coop.SearchTimeout), "timeout:lobby", flow.FaultSearch, 0, 0},
		{"matchmaking", end(coop.SearchUnfillable), "unfillable:lobby", flow.FaultSearch, 0, 0},
		{"matchmaking", end(coop.SearchDropped), "dropped:lobby", flow.FaultSearch, 0, 0},
		{"matchmaking", func(k *fake) { k.pass(125 * time.Second) }, "timeout:lobby", flow.FaultSearch, 0, 0},
		{"loading", func(k *fake) { k.load.Failure = lost }, "loadFailed:lobby", flow.FaultLoad, 0, 0},
		{"loading", func(k *fake) { k.pass(90 * time.Second) }, "loadFailed:lobby", flow.FaultLoad, 0, 0},
		{"loading", drop, "dropped:lobby", flow.FaultNetwork, 0, 0},
		{"preMatch", drop, "dropped:lobby", flow.FaultNetwork, 0, 0},
		{"preMatch", func(k *fake) { k.run.Failure = lost }, "fail:fault", flow.FaultStart, 1, 0},
		{"live", drop, "dropped:afterAction", flow.FaultNetwork, 1, 1},
		{"live", func(k *fake) { k.seat.Failure = &coop.Failed{Reason: coop.ReasonBug, Message: "oh"} }, "fail:fault", flow.FaultGame, 1, 1},
		{"live", func(k *fake) { k.seat.Host = 0; k.pass(21 * time.Second) }, "migrateFailed:lobby", flow.FaultMigration, 1, 1},
		{"postMatch", drop, "dropped:afterAction", flow.FaultNetwork, 1, 1},
	} {
		t.Run(string(c.in)+"/"+c.last, func(t *testing.T) {
			k := newFake(t, amongStrangers)
			k.Deploy()
			k.bring(t, c.in)
			c.inject(k)
			k.pass(10 * time.Second)
			trail := k.trail()
			assert.Equal(t, c.last, trail[len(trail)-1])
			require.Equal(t, []flow.FaultKind{c.kind}, k.faults())
			fault := newsOf[flow.Fault](&k.screens)[0]
			assert.Equal(t, k.State() != flow.StateFault, fault.CanCarryOn)
			assert.NotEmpty(t, fault.Headline)
			assert.NotEmpty(t, fault.Detail)
			assert.Equal(t, c.begins, k.calls["begin"])
			assert.Len(t, newsOf[flow.Report](&k.screens), c.reports)
			assert.Equal(t, c.in == flow.StatePostMatch, len(k.paid) == 1)

			require.True(t, k.Deploy(), "and the journey goes on")
			k.bring(t, flow.StateAfterAction)
		})
	}
}

func TestAMigrationInMatchmakingResumesInTheLobby(t *testing.T) {
	k := newFake(t, amongStrangers)
	k.Deploy()
	k.trail()
	k.seat.Term, k.search = 1, coop.SearchStatus{}
	assert.Equal(t, []string{"hostLost:migrating", "resumeLobby:lobby"}, k.trail())
}

func TestTheFallbacksAloneMakeAJourney(t *testing.T) {
	s := screens{Flow: flow.New(flow.Options{PreMatch: -1, Setup: amongStrangers.Setup})}
	assert.False(t, s.Deploy(), "not from boot")
	s.Request(flow.EventReady)
	for range 2 {
		require.True(t, s.Deploy())
		require.Equal(t, flow.StateLive, s.State())
		assert.Len(t, s.Snapshot().Fallbacks, 7)
		s.Request(flow.EventAbandon)
	}
	assert.Len(t, newsOf[flow.Report](&s), 2)
	s.Join("ABCDEF", coop.JoinOptions{})
	assert.Equal(t, flow.StateMainMenu, s.State())
	assert.Equal(t, []flow.FaultKind{flow.FaultNetwork}, s.faults())
}

func TestIllegalRequestsAndStaleHandlesAreDropped(t *testing.T) {
	k := newFake(t, amongStrangers)
	menu, ok := k.InMainMenu()
	require.True(t, ok)
	require.True(t, menu.Party())
	assert.False(t, menu.Play(), "though play is legal in a party too")
	assert.False(t, menu.Fail(io.EOF))
	assert.False(t, flow.InLobby{}.Search())

	k.Deploy()
	k.bring(t, flow.StateLoading)
	k.trail()
	for _, e := range []flow.Event{flow.EventLoaded, flow.EventGo, flow.EventFail, flow.EventHostLost, "", "dance"} {
		assert.False(t, k.Request(e), e)
	}
	assert.False(t, k.Deploy())
	assert.Empty(t, k.trail())

	require.True(t, k.Fail(io.EOF))
	assert.False(t, k.Fail(io.EOF))
	require.True(t, k.Request(flow.EventQuit))
	assert.False(t, k.Join("ABCDEF", coop.JoinOptions{}))
	assert.Zero(t, k.seat.Serial)
}

func TestSnapshotsComeFourASecondAndAfterEachTransition(t *testing.T) {
	k := newFake(t, amongStrangers)
	k.Deploy()
	k.bring(t, flow.StateAfterAction)
	var snapshots, transitions []flow.State
	for _, n := range k.news {
		switch n := n.(type) {
		case flow.Transition:
			transitions = append(transitions, n.To)
		case flow.Snapshot:
			snapshots = append(snapshots, n.State)
		}
	}
	assert.Equal(t, transitions, slices.Compact(snapshots[slices.Index(snapshots, flow.StateMainMenu):]))

	k.news = nil
	k.pass(10 * time.Second)
	assert.Len(t, k.news, 40)
}

func TestUnreadNewsIsBoundedAndKeepsItsReports(t *testing.T) {
	s := screens{Flow: flow.New(flow.Options{PreMatch: -1})}
	s.Request(flow.EventReady)
	for range 300 {
		s.Deploy()
		s.Request(flow.EventAbandon)
	}
	assert.Len(t, newsOf[flow.Report](&s), 300)
	assert.Len(t, s.news, 1024)
}
