package flow_test

import (
	"errors"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/testing/testgame"
)

func TestWithNoServerAHostFallsBackToAnOfflineRoom(t *testing.T) {
	w := newWorld(t, classic)
	w.Network.SetServerDown(true)
	p := w.add(flow.Options{})
	p.Request(flow.EventPlay)
	w.Until("the fault", func() bool { return len(p.faults()) > 0 })
	w.requireAlone(p)
	assert.Contains(t, p.Snapshot().Fallbacks, flow.ServiceNetwork)

	w.Network.SetServerDown(false)
	p.Request(flow.EventParty)
	w.Until("an online room", func() bool { return p.Snapshot().Room.Code != "" })
	assert.Equal(t, []flow.FaultKind{flow.FaultNetwork}, p.faults())
}

func TestAJoinThatFailsIsBackAtTheMenu(t *testing.T) {
	w := newWorld(t, classic)
	p := w.add(flow.Options{})
	p.Join("ABCDEF", coop.JoinOptions{})
	w.reach(flow.StateMainMenu, p)
	fault := p.Snapshot().Fault
	assert.True(t, fault.CanCarryOn)
	assert.Equal(t, signal.UnknownCode, fault.Failure.Cause)
}

func TestAPrivateRoomWithTooFewIsUnfillable(t *testing.T) {
	w := newWorld(t, classic)
	p := w.party(1, flow.Options{})[0]
	p.Deploy()
	assert.Equal(t, []string{"search:matchmaking", "unfillable:lobby"}, p.trail())
	assert.Equal(t, []flow.FaultKind{flow.FaultSearch}, p.faults())
}

func TestAHostsLoadThatFailsOrHangsKeepsTheRoomWhole(t *testing.T) {
	for detail, broken := range map[string]loader{
		"The map is broken.":     {ticks: 50, err: io.ErrUnexpectedEOF},
		"the load took too long": {ticks: 1 << 30},
	} {
		eachPreset(t, func(t *testing.T, r testgame.Rules) {
			w := newWorld(t, r)
			party := w.party(3, flow.Options{LoadTimeout: 2 * time.Second})
			party[0].loader = broken
			w.bring(flow.StateLoading, party)
			w.requireTogether(party...)
			for _, p := range party {
				assert.Equal(t, []string{"search:matchmaking", "found:loading", "loadFailed:lobby"}, p.trail())
				assert.Equal(t, []flow.FaultKind{flow.FaultLoad}, p.faults())
				assert.Equal(t, detail, p.Snapshot().Fault.Detail)
				assert.Zero(t, p.starts())
				assert.False(t, p.loader.wanted)
			}
			party[0].loader = loader{}
			party[0].Deploy()
			w.finish(party...)
		})
	}
}

func TestAGuestWhoseLoadFailsIsAloneAndTheRestPlay(t *testing.T) {
	w := newWorld(t, classic)
	party := w.party(3, flow.Options{})
	party[2].loader.err = io.ErrUnexpectedEOF
	party[0].Deploy()
	w.finish(party[:2]...)
	w.requireAlone(party[2])
	assert.Equal(t, []string{"search:matchmaking", "found:loading", "loadFailed:lobby"}, party[2].trail())
	assert.Equal(t, []flow.FaultKind{flow.FaultLoad}, party[2].faults())
	assert.Empty(t, newsOf[flow.Report](&party[2].screens))
}

func TestAHostCanAbortAndStartAgainAtOnce(t *testing.T) {
	for _, state := range []flow.State{flow.StateLoading, flow.StatePreMatch} {
		w := newWorld(t, classic)
		party := w.party(3, flow.Options{LoadTimeout: 2 * time.Second})
		w.bring(state, party)
		require.True(t, party[0].Request(flow.EventAbort))
		require.True(t, party[0].Deploy())
		w.finish(party...)
		for _, p := range party {
			assert.Contains(t, p.trail(), "abort:lobby")
			assert.Equal(t, 1, p.starts())
			assert.Empty(t, p.faults())
		}
	}
}

type unstartable struct{ testgame.Rules }

func (unstartable) New(rules.Setup, *rules.Events) (*testgame.Game, error) {
	return nil, errors.New("no spawn point")
}

func TestAStartThatFailsIsAFault(t *testing.T) {
	w := newWorld(t, unstartable{})
	party := w.party(2, flow.Options{})
	party[0].Deploy()
	w.reach(flow.StateFault, party...)
	for _, p := range party {
		assert.Equal(t, []flow.FaultKind{flow.FaultStart}, p.faults())
		assert.False(t, p.Snapshot().Fault.CanCarryOn)
		assert.Contains(t, p.Snapshot().Status, "no spawn point")
		assert.Empty(t, newsOf[flow.Report](&p.screens))
	}
}

func TestWithoutMigrationALostHostDropsItsGuestsFromEveryState(t *testing.T) {
	for state, lands := range landsAlone {
		t.Run(string(state), func(t *testing.T) {
			w := newWorld(t, classic)
			party := w.party(2, flow.Options{})
			w.bring(state, party)
			party[0].client.Kill()
			w.Advance(15 * time.Second)
			guest := party[1]
			assert.Equal(t, lands, guest.State())
			assert.True(t, guest.Snapshot().Hosting)
			switch state {
			case flow.StatePostMatch, flow.StateAfterAction:
				assert.Len(t, guest.bank.paid, 1)
				assert.Len(t, newsOf[flow.Report](&guest.screens), 1)
				assert.Empty(t, guest.faults())
			case flow.StateLive:
				guest.requireOneAbandonedReport(t)
				fallthrough
			default:
				assert.Equal(t, []flow.FaultKind{flow.FaultNetwork}, guest.faults())
			}
			require.True(t, guest.Deploy())
			w.finish(guest)
		})
	}
}

func TestOneWhoQuitsOrIsCutOffGetsOneAbandonedReport(t *testing.T) {
	for name, cut := range map[string]func(host, guest *player){
		"abandons":     func(_, guest *player) { guest.Request(flow.EventAbandon) },
		"is kicked":    func(host, guest *player) { host.client.Kick(guest.Snapshot().Self) },
		"is unplugged": func(_, guest *player) { guest.client.Endpoint.SetCut(true) },
		"fails":        func(_, guest *player) { guest.Fail(io.ErrShortWrite) },
		"leaves":       func(_, guest *player) { guest.client.Leave() },
		"joins on":     func(_, guest *player) { guest.Join("ABCDEF", coop.JoinOptions{}) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, resilient)
			party := w.party(3, flow.Options{})
			w.bring(flow.StateLive, party)
			cut(party[0], party[2])
			w.Advance(15 * time.Second)
			w.finish(party[:2]...)
			w.Advance(2 * time.Minute) // the grace
			party[2].requireOneAbandonedReport(t)
			assert.Empty(t, party[2].bank.paid)
			assert.Len(t, party[1].bank.paid, 1)
		})
	}
}

func TestAKickIsNotCalledAFailedConnection(t *testing.T) {
	w := newWorld(t, resilient)
	party := w.party(2, flow.Options{})
	party[0].client.Kick(party[1].Snapshot().Self)
	w.Advance(time.Second)
	assert.Equal(t, "You were removed from the room", party[1].Snapshot().Fault.Headline)
}

func TestAPanicInTheGamesServicesIsAFault(t *testing.T) {
	w := newWorld(t, resilient)
	party := w.party(2, flow.Options{})
	broken := w.add(flow.Options{Replay: func() string { panic("no tape") }})
	broken.Join(string(party[0].Snapshot().Room.Code), coop.JoinOptions{})
	w.Advance(time.Second)
	w.bring(flow.StateAfterAction, party)
	w.reach(flow.StateFault, broken)
	assert.Equal(t, []flow.FaultKind{flow.FaultGame}, broken.faults())
	assert.ErrorContains(t, broken.Snapshot().Fault.Failure.Err, "no tape")
	assert.Len(t, broken.bank.paid, 1)
}

// astray differs from the others on the last step alone.
type astray struct{ testgame.Rules }

func (r astray) Step(g *testgame.Game, in rules.PlayerInputs, out *rules.Events) {
	if r.Rules.Step(g, in, out); in.Inputs[0].Pressed&testgame.ButtonFinish != 0 {
		g.Seed++
	}
}

func TestARunWhoseFinalHashesDifferPaysNobody(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		w := newWorld(t, r)
		host := w.party(1, flow.Options{})[0]
		w.rules = astray{r}
		guest := w.add(flow.Options{})
		guest.Join(string(host.Snapshot().Room.Code), coop.JoinOptions{})
		w.Advance(time.Second)
		w.bring(flow.StateLive, w.players)
		host.client.Press(testgame.ButtonFinish)
		w.Advance(10 * time.Second)
		for _, p := range w.players {
			assert.Equal(t, coop.ReasonDesync, p.client.Failed().Reason)
			assert.Empty(t, p.bank.paid)
		}
	})
}
