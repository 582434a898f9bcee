package flow_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/career"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/profiletest"
	"github.com/coopkit/coopkit/testing/testgame"
)

const grace = 2 * time.Minute

// needsTwo is lost as soon as fewer than two play.
type needsTwo struct{ testgame.Rules }

func (r needsTwo) Step(g *testgame.Game, in rules.PlayerInputs, out *rules.Events) {
	r.Rules.Step(g, in, out)
	playing := 0
	for _, p := range g.Players {
		if p.Left == 0 {
			playing++
		}
	}
	if playing < 2 {
		out.Emit(rules.Ended{Outcome: "lost"})
	}
}

func liveParty(t *testing.T, r rules.CoopRules[testgame.Game], size int) (*world, []*player) {
	w := newWorld(t, r)
	party := w.party(size, flow.Options{})
	w.bring(flow.StateLive, party)
	w.Advance(3 * time.Second)
	return w, party
}

func setCut(cut bool, players ...*player) {
	for _, p := range players {
		p.client.Endpoint.SetCut(cut)
	}
}

func eventsOf[E coop.Event](p *player) (found []E) {
	for _, e := range p.client.Events {
		if e, ok := e.(E); ok {
			found = append(found, e)
		}
	}
	return found
}

func (p *player) endings() (n int) {
	for _, e := range eventsOf[coop.Run](p) {
		if e.Ended {
			n++
		}
	}
	return n
}

// requireOneResult demands that each was told of one ending, and was paid for it once, all alike.
func requireOneResult(t *testing.T, players ...*player) flow.Result {
	t.Helper()
	require.Len(t, players[0].bank.paid, 1)
	want := players[0].bank.paid[0]
	for i, p := range players {
		require.Len(t, p.bank.paid, 1, "player %d", i)
		got := p.bank.paid[0]
		assert.Equal(t, []any{want.Run, want.Steps, want.Event, want.State, want.Keys}, []any{got.Run, got.Steps, got.Event, got.State, got.Keys})
		assert.Equal(t, 1, p.endings(), "player %d", i)
		reports := newsOf[flow.Report](&p.screens)
		require.Len(t, reports, 1, "player %d", i)
		assert.False(t, reports[0].Abandoned)
		audit(t, p, newsOf[flow.Transition](&p.screens)[0].From)
	}
	return want
}

func requireNoFaults(t *testing.T, players ...*player) {
	t.Helper()
	for _, p := range players {
		require.Empty(t, newsOf[flow.Fault](&p.screens))
	}
}

// reload has a player's page come back with its token.
func (w *world) reload(p *player) *player {
	p.client.StepAway()
	next := w.addAs(p.identity, flow.Options{})
	next.Join("", coop.JoinOptions{Token: p.client.Token()})
	return next
}

func TestARunThatEndsWhileItsHostIsCutOffHasOneResult(t *testing.T) {
	w, party := liveParty(t, resilient, 4)
	host := party[0]
	setCut(true, host)
	host.client.Press(testgame.ButtonFinish) // it ends a fork of its own
	w.Advance(30 * time.Second)
	assert.Equal(t, []coop.Reconnecting{{Lost: true}}, eventsOf[coop.Reconnecting](host))
	assert.Zero(t, host.endings())
	party[1].client.Press(testgame.ButtonFinish)
	w.Advance(30 * time.Second)
	assert.Empty(t, host.bank.paid)
	setCut(false, host)
	w.reach(flow.StateAfterAction, party...)
	assert.Greater(t, requireOneResult(t, party...).Steps, rules.Step(1500))
	requireNoFaults(t, party...)
}

func TestAHostThatIsCutOffStandsStillAndThenPlaysOn(t *testing.T) {
	for _, outage := range []time.Duration{5 * time.Second, 15 * time.Second, time.Minute, grace} {
		t.Run(outage.String(), func(t *testing.T) {
			w, party := liveParty(t, needsTwo{resilient}, 3)
			host := party[0]
			cutAt := host.client.Stats().Step
			setCut(true, host)
			w.Advance(outage)
			assert.Less(t, host.client.Stats().Step-cutAt, rules.Step(4*60+10))
			assert.Equal(t, flow.ConnectionReconnecting, host.Snapshot().Connection)
			assert.Equal(t, []coop.Reconnecting{{Lost: true}}, eventsOf[coop.Reconnecting](host))
			setCut(false, host)
			w.Advance(30 * time.Second)
			require.Equal(t, flow.StateLive, host.State())
			w.finish(party...)
			result := requireOneResult(t, party...)
			assert.Equal(t, rules.Ended{Outcome: "finished"}, result.Event)
			requireNoFaults(t, party...)
		})
	}
}

func TestEveryoneIsBackInOneRunAfterAnOutageWithinTheGrace(t *testing.T) {
	for _, outage := range []time.Duration{11 * time.Second, 40 * time.Second, grace} {
		for name, cut := range map[string][]int{"a guest": {2}, "the router": {0, 1, 2}} {
			t.Run(fmt.Sprint(name, outage), func(t *testing.T) {
				w, party := liveParty(t, needsTwo{resilient}, 3)
				for _, i := range cut {
					setCut(true, party[i])
				}
				w.Advance(outage)
				setCut(false, party...)
				w.Advance(15 * time.Second)
				w.finish(party...)
				result := requireOneResult(t, party...)
				assert.Equal(t, eventsOf[coop.Started](party[0])[0].Run, result.Run)
				for _, p := range result.State.(*testgame.Game).Players {
					assert.Zero(t, p.Left)
				}
				requireNoFaults(t, party...)
			})
		}
	}
}

func TestTheFirstBackFromASharedOutageWaitsForTheOthers(t *testing.T) {
	for first := range 2 {
		w, party := liveParty(t, needsTwo{resilient}, 2)
		setCut(true, party...)
		w.Advance(45 * time.Second)
		setCut(false, party[first])
		w.Advance(6 * time.Second)
		setCut(false, party...)
		w.Advance(15 * time.Second)
		w.finish(party...)
		assert.Equal(t, rules.Ended{Outcome: "finished"}, requireOneResult(t, party...).Event)
	}
}

func TestAGuestThatMissesTheEndGetsItWhereverTheOthersHaveGone(t *testing.T) {
	for name, moveOn := range map[string]func(w *world, others []*player){
		"still on the report": func(*world, []*player) {},
		"in the lobby":        func(_ *world, others []*player) { others[0].Request(flow.EventToLobby) },
		"the host has left":   func(_ *world, others []*player) { others[0].WalkAway() },
		"in the lobby with a new host": func(w *world, others []*player) {
			others[0].Request(flow.EventToLobby)
			w.Advance(time.Second)
			others[0].WalkAway()
		},
		"all have left": func(w *world, others []*player) {
			others[0].WalkAway()
			w.Advance(time.Second)
			others[1].WalkAway()
		},
	} {
		for _, reloads := range []bool{false, true} {
			t.Run(fmt.Sprint(name, reloads), func(t *testing.T) {
				w, party := liveParty(t, resilient, 3)
				setCut(true, party[2])
				w.Advance(500 * time.Millisecond)
				w.finish(party[:2]...)
				moveOn(w, party[:2])
				w.Advance(time.Minute)
				if reloads {
					party[2] = w.reload(party[2])
				}
				party[2].client.Endpoint.Move()
				setCut(false, party[2])
				w.Advance(30 * time.Second)
				requireOneResult(t, party...)
				requireNoFaults(t, party[2])
			})
		}
	}
}

func TestAHostThatLeavesAtTheEndLeavesItsLastSteps(t *testing.T) {
	// The host leaves before it asks the server, before the answer comes, or after that.
	for frames := range 15 {
		w, party := liveParty(t, resilient, 2)
		host, guest := party[0], party[1]
		host.client.Endpoint.SetConditions(cooptest.Conditions{Delay: 20 * time.Millisecond})
		w.Network.SetBlocked(host.client.Endpoint, guest.client.Endpoint, true)
		host.client.Press(testgame.ButtonFinish)
		w.Advance(time.Duration(frames) * cooptest.FrameInterval)
		setCut(true, guest)
		host.client.Leave()
		w.Advance(3 * time.Second)
		guest.client.Endpoint.Move()
		setCut(false, guest)
		w.Advance(30 * time.Second)
		if slices.ContainsFunc(eventsOf[coop.Run](host), func(e coop.Run) bool { return e.Ended }) {
			assert.Equal(t, flow.StateAfterAction, guest.State(), "the host left after %d frames", frames)
		}
		assert.Len(t, eventsOf[coop.Started](guest), 1, "the run has no fork after %d frames", frames)
	}
}

func TestAGuestThatMissesTheEndIsPaidAndThenJoinsTheRematch(t *testing.T) {
	for _, reloads := range []bool{false, true} {
		w, party := liveParty(t, resilient, 3)
		setCut(true, party[2])
		w.Advance(500 * time.Millisecond)
		w.finish(party[:2]...)
		party[0].Request(flow.EventRematch)
		w.reach(flow.StateLive, party[:2]...)
		if reloads {
			party[2] = w.reload(party[2])
		}
		party[2].client.Endpoint.Move()
		setCut(false, party[2])
		w.Advance(15 * time.Second)
		require.Len(t, party[2].bank.paid, 1)
		w.finish(party...)
		for _, p := range party {
			require.Len(t, p.bank.paid, 2)
			for i, paid := range party[0].bank.paid {
				assert.Equal(t, []any{paid.Run, paid.State}, []any{p.bank.paid[i].Run, p.bank.paid[i].State})
			}
			p.read()
			audit(t, p, newsOf[flow.Transition](&p.screens)[0].From)
		}
	}
}

func TestARestartOfTheServerInTheRematchLosesNoLastSteps(t *testing.T) {
	w, party := liveParty(t, resilient, 3)
	host, guest, absent := party[0], party[1], party[2]
	setCut(true, absent)
	w.Advance(500 * time.Millisecond)
	w.finish(host, guest)
	host.Request(flow.EventRematch)
	w.Advance(500 * time.Millisecond)
	w.Network.RestartServer()
	w.Advance(15 * time.Second)
	guest.client.Leave()
	host.client.Leave()
	absent.client.Endpoint.Move()
	setCut(false, absent)
	w.Advance(30 * time.Second)
	require.Len(t, absent.bank.paid, 1)
	assert.Equal(t, host.bank.paid[0].Run, absent.bank.paid[0].Run)
}

func TestAReloadAtMatchOverHasTheReportAndIsPaidOnce(t *testing.T) {
	for _, reloader := range []int{0, 1} {
		for wait := time.Duration(0); wait < 200*time.Millisecond; wait += cooptest.FrameInterval {
			w := newWorld(t, resilient)
			book, err := profile.Open(t.Context(), profiletest.NewStore(), profile.Options{})
			require.NoError(t, err)
			pay := career.New(book, career.Rules{Reward: func(r flow.Result) career.Reward {
				return career.Reward{Experience: int64(r.Steps)}
			}})
			party := w.party(2, flow.Options{})
			party[reloader].bank.next = pay
			w.bring(flow.StateLive, party)
			w.Advance(time.Second)
			party[0].client.Press(testgame.ButtonFinish)
			w.Advance(2*cooptest.FrameInterval + wait)
			back := w.reload(party[reloader])
			back.bank.next = pay
			w.Advance(30 * time.Second)

			result := requireOneResult(t, party[1-reloader], back)
			assert.EqualValues(t, result.Steps, book.Experience())
			require.NoError(t, book.Close())
		}
	}
}

func TestAHostThatGoesOnAlonePlaysAnotherRun(t *testing.T) {
	for name, wait := range map[string]func(*world, *player){
		"by choice":          func(w *world, p *player) { w.Advance(10 * time.Second); p.client.GoOnAlone() },
		"as the grace is up": func(w *world, _ *player) { w.Advance(grace + 15*time.Second) },
	} {
		t.Run(name, func(t *testing.T) {
			w, party := liveParty(t, resilient, 3)
			host := party[0]
			setCut(true, host)
			wait(w, host)
			w.Advance(time.Second)
			setCut(false, host)
			w.finish(party[1:]...)
			w.finish(host)

			theirs, own := requireOneResult(t, party[1:]...), requireOneResult(t, host)
			assert.NotEqual(t, theirs.Run, own.Run)
			started := eventsOf[coop.Started](host)
			require.Len(t, started, 2)
			assert.Equal(t, []coop.RunID{theirs.Run, own.Run}, []coop.RunID{started[1].From, started[1].Run})
			assert.Empty(t, eventsOf[coop.Migrated](host))
		})
	}
}

func TestAGuestCanGoOnAloneToo(t *testing.T) {
	w, party := liveParty(t, resilient, 3)
	party[1].client.GoOnAlone() // nothing stands still yet
	setCut(true, party[2])
	w.Advance(5 * time.Second)
	party[2].client.GoOnAlone()
	w.Advance(time.Second)
	w.finish(party[2])
	w.finish(party[:2]...)
	assert.NotEqual(t, requireOneResult(t, party[:2]...).Run, requireOneResult(t, party[2]).Run)
}

func TestAHiccupLongAfterTheServerHasGoneHasItsOwnGrace(t *testing.T) {
	w, party := liveParty(t, resilient, 2)
	w.Network.SetServerDown(true)
	w.Advance(2 * grace)
	setCut(true, party[1])
	w.Advance(15 * time.Second)
	setCut(false, party[1])
	w.Advance(5 * time.Second)
	w.finish(party...)
	assert.Equal(t, eventsOf[coop.Started](party[0])[0].Run, requireOneResult(t, party...).Run)
}

func TestAnEndingNeedsNoServerIfAllHaveIt(t *testing.T) {
	w, party := liveParty(t, resilient, 4)
	w.Network.SetServerDown(true)
	party[3].WalkAway()
	w.Advance(5 * time.Minute)
	party[0].client.Press(testgame.ButtonFinish)
	w.Advance(time.Second)
	assert.Equal(t, eventsOf[coop.Started](party[0])[0].Run, party[1].bank.paid[0].Run)
	w.reach(flow.StateAfterAction, party[:3]...)
	requireOneResult(t, party[:3]...)
}

func TestAnEndingThatAnAbsentPlayerCouldOverruleWaitsForTheServer(t *testing.T) {
	for name, serverAway := range map[string]time.Duration{"the same run": 30 * time.Second, "another run": 2 * grace} {
		t.Run(name, func(t *testing.T) {
			w, party := liveParty(t, resilient, 3)
			w.Network.SetServerDown(true)
			party[2].client.Kill()
			party[0].client.Press(testgame.ButtonFinish)
			w.Advance(20 * time.Second)
			for _, p := range party[:2] {
				assert.Zero(t, p.endings())
				assert.Equal(t, []coop.Reconnecting{{Lost: true}}, eventsOf[coop.Reconnecting](p))
			}
			w.Advance(serverAway - 20*time.Second)
			w.Network.SetServerDown(false)
			w.reach(flow.StateAfterAction, party[:2]...)
			same := requireOneResult(t, party[:2]...).Run == eventsOf[coop.Started](party[0])[0].Run
			assert.Equal(t, serverAway < grace, same)
		})
	}
}

func TestARecordFromBeforeAnEndingGivesNoSecondResult(t *testing.T) {
	for cut := range 2 {
		w, party := liveParty(t, resilient, 2)
		stale, other := party[cut], party[1-cut]
		setCut(true, stale)
		w.Advance(6 * time.Second)
		w.finish(other)
		other.WalkAway()
		w.Advance(time.Second)
		w.Network.RestartServer()
		stale.client.Endpoint.Move() // or what was on its way would still come
		setCut(false, stale)
		w.Advance(30 * time.Second)
		w.finish(stale)
		assert.NotEqual(t, requireOneResult(t, other).Run, requireOneResult(t, stale).Run)
	}
}

func TestAHostThatADeposedOneOverrulesPassesTheEndingOnInANewTerm(t *testing.T) {
	for _, size := range []int{2, 3} {
		for _, stays := range []bool{true, false} {
			t.Run(fmt.Sprint(size, " players, and the first host stays: ", stays), func(t *testing.T) {
				w, party := liveParty(t, resilient, size)
				deposed, rest := party[0], party[1:]
				setCut(true, deposed)
				deposed.client.Press(testgame.ButtonFinish)
				w.Advance(10 * time.Second)
				require.EqualValues(t, 1, rest[0].client.Stats().Term)
				setCut(true, rest...)
				w.Network.RestartServer()
				setCut(false, deposed)
				w.reach(flow.StateAfterAction, deposed)
				w.Advance(5 * time.Second)
				present := party
				if !stays {
					deposed.client.Leave()
					present = rest
					w.Advance(time.Second)
				}
				setCut(false, rest...)
				w.reach(flow.StateAfterAction, rest...)
				w.Advance(5 * time.Second)
				requireOneResult(t, party...)
				requireNoFaults(t, present...)
				for _, p := range present {
					assert.Greater(t, p.client.Stats().Term, coop.Term(1))
					assert.Empty(t, eventsOf[coop.NoRematch](p))
				}
			})
		}
	}
}

func TestATokenKeepsAnEndingThatDiedWithItsProgramAndTheServer(t *testing.T) {
	for cut := range 2 {
		w, party := liveParty(t, resilient, 2)
		stale, other := party[cut], party[1-cut]
		setCut(true, stale)
		w.Advance(6 * time.Second)
		w.finish(other)
		other.client.Kill()
		w.Network.RestartServer()
		back := w.reload(other)
		stale.client.Endpoint.Move()
		setCut(false, stale)
		w.Advance(time.Minute)
		w.finish(stale)
		assert.NotEqual(t, requireOneResult(t, other).Run, requireOneResult(t, stale).Run)
		assert.Empty(t, back.bank.paid, "its seat was paid already")
	}
}

func TestAGuestPastTheGraceBlamesItsOwnNetwork(t *testing.T) {
	w, party := liveParty(t, resilient, 2)
	setCut(true, party[1])
	w.Advance(grace + 15*time.Second)
	faults := newsOf[flow.Fault](&party[1].screens)
	require.Len(t, faults, 1)
	assert.Equal(t, "this player can reach neither the host nor the server", faults[0].Detail)
	party[1].requireOneAbandonedReport(t)
}

func TestAReloadAmongStrangersGetsTheEndingOverALossyLink(t *testing.T) {
	for wait := range time.Duration(12) {
		w := newWorld(t, resilient)
		ours, theirs, all := twoPairs(w)
		ours[0].Deploy()
		theirs[0].Deploy()
		w.reach(flow.StateLive, all...)
		all[1].client.Kill()
		w.finish(all[0], all[2], all[3])
		w.Network.SetConditions(cooptest.Conditions{Delay: 150 * time.Millisecond, Loss: 0.2})
		w.Advance(wait * 500 * time.Millisecond)
		all[1] = w.reload(all[1])
		w.Advance(30 * time.Second)
		requireOneResult(t, all...)
	}
}

func TestAProgramThatDiesWithTheLastStepUnreadGetsTheEnding(t *testing.T) {
	for name, moveOn := range map[string]func(host *player){
		"the host is in the lobby": func(host *player) { host.Request(flow.EventToLobby) },
		"the host has left":        func(host *player) { host.WalkAway() },
	} {
		t.Run(name, func(t *testing.T) {
			for frames := range time.Duration(12) {
				w, party := liveParty(t, resilient, 2)
				party[0].client.Press(testgame.ButtonFinish)
				w.Advance((frames + 1) * cooptest.FrameInterval)
				party[1].client.Kill()
				w.reach(flow.StateAfterAction, party[0])
				moveOn(party[0])
				w.Advance(10 * time.Second)
				back := w.reload(party[1])
				w.Advance(30 * time.Second)
				requireOneResult(t, party[0], back)
			}
		})
	}
}

func TestTheLastPlayerCanReloadAtMatchOver(t *testing.T) {
	w, party := liveParty(t, resilient, 2)
	party[0].client.Press(testgame.ButtonFinish)
	w.reach(flow.StatePostMatch, party...)
	party[0].WalkAway()
	w.Advance(time.Second)
	back := w.reload(party[1])
	w.Advance(30 * time.Second)
	requireOneResult(t, party[0], back)
}

func TestAGuestThatIsCutOffInALongLoadKeepsItsSeat(t *testing.T) {
	w := newWorld(t, resilient)
	party := w.party(2, flow.Options{})
	party[1].loader.ticks = 500
	w.bring(flow.StateLoading, party)
	w.Advance(500 * time.Millisecond)
	setCut(true, party[1])
	w.Advance(40 * time.Second)
	setCut(false, party[1])
	w.Advance(15 * time.Second)
	requireNoFaults(t, party...)
	w.finish(party...)
	requireOneResult(t, party...)
}

func TestGoingOnAloneIsNeitherAMigrationNorAFault(t *testing.T) {
	for _, next := range []flow.Event{flow.EventToLobby, flow.EventRematch} {
		for who := range 2 {
			w, party := liveParty(t, resilient, 2)
			p := party[who]
			p.trail()
			setCut(true, p)
			w.Advance(10 * time.Second)
			p.client.GoOnAlone()
			w.Advance(time.Second)
			w.finish(p)
			assert.Equal(t, []string{"finished:postMatch", "report:afterAction"}, p.trail())
			assert.Empty(t, newsOf[flow.Notice](&p.screens))

			require.True(t, p.Request(next))
			if next == flow.EventRematch {
				w.finish(p)
				assert.Len(t, p.bank.paid, 2)
			} else {
				w.requireAlone(p)
			}
			requireNoFaults(t, p)
		}
	}
}

func TestAGuestThatLoadsAPastRunIsNotCalledOffByTheLobby(t *testing.T) {
	for _, next := range []flow.Event{flow.EventToLobby, flow.EventRematch} {
		w, party := liveParty(t, resilient, 3)
		party[2].client.Kill()
		w.finish(party[:2]...)
		party[0].Request(next)
		party[2] = w.reload(party[2])
		party[2].loader.ticks = 1000
		for i := range 10 {
			w.Advance(300 * time.Millisecond)
			party[0].client.SetBots(i % 2)
		}
		w.Advance(20 * time.Second)
		require.Len(t, party[2].bank.paid, 1)
		assert.Equal(t, party[0].bank.paid[0].Run, party[2].bank.paid[0].Run)
		assert.Equal(t, party[0].State(), party[2].State())
	}
}

func TestALobbyWithoutMigrationOutlastsItsHostsOutage(t *testing.T) {
	w := newWorld(t, testgame.Rules{Netcode: rules.Resilient &^ rules.Migration})
	party := w.party(2, flow.Options{})
	setCut(true, party[0])
	w.Advance(90 * time.Second)
	setCut(false, party[0])
	w.Advance(15 * time.Second)
	requireNoFaults(t, party...)
	w.requireTogether(party...)
}
