package flow_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/testing/cooptest"
)

func hostOf(players []*player) *player {
	for _, p := range players {
		if p.Snapshot().Hosting {
			return p
		}
	}
	return nil
}

func TestAMigrationResumesEveryStateAndAMatchStartsOnce(t *testing.T) {
	for state, resumes := range map[flow.State]string{
		"party": "resumeLobby:lobby", "lobby": "resumeLobby:lobby",
		"loading": "resumeLoading:loading", "preMatch": "resumeLoading:loading",
		"live": "resumeLive:live", "postMatch": "resumePostMatch:postMatch",
	} {
		for way, lose := range map[string]func(*player){
			"killed":  func(p *player) { p.client.Kill() },
			"leaving": func(p *player) { p.WalkAway() },
		} {
			t.Run(string(state)+"/"+way, func(t *testing.T) {
				w := newWorld(t, resilient)
				party := w.party(3, flow.Options{})
				w.bring(state, party)
				rest := party[1:]
				for _, p := range rest {
					p.trail()
				}
				lose(party[0])
				w.Until("a new host", func() bool { return hostOf(rest) != nil })
				switch state {
				case flow.StateParty, flow.StateLobby:
					w.requireTogether(rest...)
					hostOf(rest).Deploy()
					fallthrough
				case flow.StateLoading, flow.StatePreMatch, flow.StateLive:
					w.finish(rest...)
					fallthrough
				case flow.StatePostMatch:
					w.reach(flow.StateAfterAction, rest...)
					hostOf(rest).Request(flow.EventToLobby)
				}
				w.requireTogether(rest...)
				for _, p := range rest {
					assert.Equal(t, []string{"hostLost:migrating", resumes}, p.trail()[:2])
					assert.Equal(t, 1, p.starts())
					assert.Len(t, newsOf[flow.Report](&p.screens), 1)
					require.Len(t, p.bank.paid, 1)
					assert.Equal(t, rest[0].bank.paid[0].Run, p.bank.paid[0].Run)
					assert.Empty(t, p.faults())
				}
			})
		}
	}
}

func TestAHostKilledAroundTheStartStillGivesOneMatch(t *testing.T) {
	for frames := range 6 {
		w := newWorld(t, resilient)
		party := w.party(3, flow.Options{})
		w.bring(flow.StatePreMatch, party)
		w.Network.SetPartitioned(party[0].client.Endpoint, party[1+frames%2].client.Endpoint, true)
		party[0].Request(flow.EventGo)
		w.Advance(time.Duration(frames) * cooptest.FrameInterval)
		party[0].client.Kill()
		w.Until("a new host", func() bool { return hostOf(party[1:]) != nil })
		w.finish(party[1:]...)
		for _, p := range party[1:] {
			assert.Equal(t, 1, p.starts(), frames)
			assert.Len(t, newsOf[flow.Report](&p.screens), 1)
			assert.Len(t, p.bank.paid, 1)
		}
	}
}

func TestAHostThatSleptComesBackAsAGuest(t *testing.T) {
	w := newWorld(t, resilient)
	party := w.party(3, flow.Options{})
	w.bring(flow.StateLive, party)
	party[0].trail()
	party[0].client.Frozen = true
	w.Advance(6 * time.Second)
	party[0].client.Frozen = false
	w.Advance(5 * time.Second)
	w.finish(party...)
	assert.Equal(t, []string{"hostLost:migrating", "resumeLive:live", "finished:postMatch", "report:afterAction"}, party[0].trail())
	assert.False(t, party[0].Snapshot().Hosting)
	assert.Len(t, party[0].bank.paid, 1)
}

func TestAFailedMigrationGivesOneAbandonedReport(t *testing.T) {
	// The flow gives up, or else the client, which knows that the new host is not to blame.
	for limit, kind := range map[time.Duration]flow.FaultKind{2 * time.Second: flow.FaultMigration, 0: flow.FaultNetwork} {
		w := newWorld(t, resilient)
		party := w.party(3, flow.Options{MigrationTimeout: limit})
		w.bring(flow.StateLive, party)
		party[0].client.Kill()
		w.reach(flow.StateMigrating, party[1:]...)
		guest := party[1]
		if guest.Snapshot().Hosting {
			guest = party[2]
		}
		guest.trail()
		guest.client.Endpoint.SetCut(true)
		w.Advance(time.Minute)
		w.requireAlone(guest)
		assert.Equal(t, []string{"migrateFailed:lobby"}, guest.trail())
		assert.Equal(t, []flow.FaultKind{kind}, guest.faults())
		guest.requireOneAbandonedReport(t)
	}
}

func TestAGuestThatSleepsThroughAMigrationInTheLobbyKeepsItsSeat(t *testing.T) {
	w := newWorld(t, resilient)
	party := w.party(3, flow.Options{})
	heir, guest := party[1].client, party[2].client
	w.Network.SetPartitioned(heir.Endpoint, guest.Endpoint, true)
	party[0].client.Leave()
	w.reach(flow.StateMigrating, party[2])
	w.Advance(9 * time.Second)
	guest.Frozen = true
	w.Advance(13 * time.Second)
	guest.Frozen = false
	w.Network.SetPartitioned(heir.Endpoint, guest.Endpoint, false)
	w.Advance(10 * time.Second)
	requireNoFaults(t, party[2])
	w.requireTogether(party[1:]...)
}

func TestARestartedProgramTakesUpItsJourneyByItsToken(t *testing.T) {
	for _, state := range []flow.State{flow.StateLobby, flow.StatePreMatch, flow.StateLive} {
		for who, name := range []string{"host", "guest"} {
			t.Run(string(state)+"/"+name, func(t *testing.T) {
				w := newWorld(t, resilient)
				party := w.party(2, flow.Options{})
				w.bring(flow.StateParty, party)
				party[0].Request(flow.EventPlay)
				w.bring(state, party)
				party[who].client.Kill()
				token := party[who].client.Token()
				party[who] = w.addAs(party[who].identity, flow.Options{})
				party[who].Join("", coop.JoinOptions{Token: token})
				if w.Advance(10 * time.Second); state == flow.StateLobby {
					hostOf(party).Request(flow.EventParty)
					w.reach(flow.StateParty, party...)
					hostOf(party).Deploy()
				}
				w.finish(party...)
				for _, p := range party {
					require.Len(t, p.bank.paid, 1)
					assert.Equal(t, party[0].bank.paid[0].Run, p.bank.paid[0].Run)
					assert.Empty(t, p.faults())
				}
			})
		}
	}
}

// newMigratingGuest returns a guest in mid-run, and a way to give it its new host's states.
func newMigratingGuest(t *testing.T) (k *fake, hear func(...flow.State) []string) {
	k = newFakeGuest(t)
	k.run.Run = 1
	k.hear(wire{1: 1, 2: "live"})
	k.seat.Term, k.seat.Host, k.sender = 1, 3, 3
	require.Equal(t, []string{"hostLost:migrating"}, k.trail())
	seq := uint64(1) << 32
	return k, func(states ...flow.State) (trail []string) {
		for _, state := range states {
			seq++
			trail = append(trail, k.hear(wire{1: seq, 2: state})...)
		}
		return trail
	}
}

func TestAGuestPlaysOnUnderAHostThatComesToItsRunThroughTheLobby(t *testing.T) {
	k, hear := newMigratingGuest(t)
	assert.Equal(t, []string{"resumeLive:live"}, hear("lobby", "matchmaking", "loading", "preMatch", "live"))
	k.pass(time.Minute)
	k.run.Last.Run = 1
	assert.Equal(t, []string{"finished:postMatch", "report:afterAction"}, hear("postMatch", "afterAction"))
	assert.Empty(t, k.faults())
}

func TestAGuestThatIsFarBehindPlaysOnUnderAHostThatHasFinished(t *testing.T) {
	for _, states := range [][]flow.State{
		{"postMatch", "afterAction"},
		{"lobby", "matchmaking", "loading", "preMatch", "live", "postMatch", "afterAction"},
	} {
		k, hear := newMigratingGuest(t)
		assert.Equal(t, []string{"resumeLive:live"}, hear(states...))
		k.pass(time.Minute)
		k.run.Last.Run = 1
		assert.Equal(t, []string{"finished:postMatch", "report:afterAction"}, k.trail())
		assert.Len(t, k.paid, 1)
		assert.Empty(t, k.faults())
	}
}

func TestAGuestIsPaidForARunThatOneHostLostAndTheNextFound(t *testing.T) {
	k, hear := newMigratingGuest(t)
	k.run.Run = 0
	require.Equal(t, []string{":afterAction"}, hear("afterAction"))
	k.run.Run = 1
	hear("live")
	require.Equal(t, flow.StateLive, k.State())
	k.run.Last.Run = 1
	assert.Equal(t, []string{"finished:postMatch"}, hear("postMatch"))
	assert.Len(t, k.paid, 1)
}
